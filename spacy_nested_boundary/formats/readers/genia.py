"""The GENIA term corpus: sentences with nested `cons` elements."""

from collections.abc import Iterator
from itertools import takewhile

from ...errors import Location, shorten
from ...records import Record
from ..checks.claims import Claim
from ..checks.mentions import clean_mentions
from ..io.source import Source
from ..io.xml_events import Event, read_events
from ..options import ReadOptions
from ..sentences import DOCUMENT_KEY

# Papers on nested NER fold the subclasses of these together, and leave out all other classes.
_FIVE_LABELS = ("DNA", "RNA", "protein", "cell_line", "cell_type")


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    events = read_events(source)
    articles = sentences = 0
    article = source.key
    for kind, name, _, line in events:
        if kind != "start":
            continue
        if name == "article":
            articles, sentences = articles + 1, 0
            article = f"{source.key}#{articles}"
        elif name == "bibliomisc":
            texts = [event.value for event in _inside(events, name) if event.kind == "text"]
            article = "".join(texts).strip() or article
        elif name == "sentence":
            record = _sentence(_inside(events, name), source.at(line), options)
            record.id = f"{article}-{sentences}"
            record.meta[DOCUMENT_KEY] = article
            sentences += 1
            yield record
        elif name == "cons":
            options.report.note("skipped", "term outside any sentence", source.at(line))


def _inside(events: Iterator[Event], name: str) -> Iterator[Event]:
    return takewhile(lambda event: (event.kind, event.value) != ("end", name), events)


def _sentence(events: Iterator[Event], location: Location, options: ReadOptions) -> Record:
    pieces: list[str] = []
    length = 0
    opened: list[tuple[int, Event]] = []
    terms: list[tuple[int, int, Event]] = []
    # The merged corpus wraps each token in a `w` element.
    tokens = []
    for event in events:
        if event.kind == "text":
            pieces.append(event.value)
            length += len(event.value)
        elif event.kind == "start":
            opened.append((length, event))
        elif opened:
            start, opening = opened.pop()
            if event.value == "cons":
                terms.append((start, length, opening))
            elif event.value == "w" and start < length:
                tokens.append((start, length))
    text = "".join(pieces)
    claims = []
    for start, end, opening in terms:
        place = location._replace(line=opening.line)
        meaning = opening.attributes.get("sem", "").strip()
        label = _label(meaning, options)
        if label:
            claims.append(Claim(((start, end),), label, place))
        else:
            detail = f"{meaning} {shorten(text[start:end])!r}".strip()
            options.report.note("skipped", _reason_to_skip(meaning), place, detail)
    return Record(text, clean_mentions(text, claims, options), tokens or None, location=location)


def _label(meaning: str, options: ReadOptions) -> str | None:
    name = meaning.removeprefix("G#")
    if options.genia_labels == "all":
        # A coordination such as (AND G#cell_type G#cell_type) keeps a class that its parts share.
        parts = {part.strip("()")[2:] for part in meaning.split() if part.startswith("G#")}
        if meaning.startswith("("):
            return parts.pop() if len(parts) == 1 else None
        return name
    return next((label for label in _FIVE_LABELS if f"{name}_".startswith(f"{label}_")), None)


def _reason_to_skip(meaning: str) -> str:
    if not meaning:
        return "term without a class, such as a part of a coordination"
    if meaning.startswith("("):
        return "coordination of terms (see --genia-labels)"
    return "term outside the five usual classes (see --genia-labels)"
