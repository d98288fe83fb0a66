"""CoNLL-U, with mentions in the MISC column: CorefUD's `Entity=` brackets, or tags."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_id_value, parse_pair_value

from ...errors import InputError, Location, shorten
from ...records import Record
from ..brackets import BracketDecoder
from ..checks.claims import Claim, Stretch
from ..checks.mentions import clean_mentions
from ..io.source import Source, check_text_length
from ..options import ReadOptions
from ..sentences import DOCUMENT_KEY
from ..tags import OUTSIDE, parse_tag, tag_claims

_BRACKETS = "Entity"
_USUAL_KEY = re.compile(r"(?i)(name|ner?(_?tags?)?[_\d]*|(named_?)?entity|nametag|bio|iob)$")
_ANNOTATION = re.compile(r"(?:^|\|)([^=|]+)=(O(?=\||$)|[BIUS][-_]|\(|(?<=NE=))")
_ROW_ID = re.compile(r"\d+([-.]\d+)?")


@dataclass
class _Word:
    id: int | tuple[int, str, int]
    form: str
    misc: dict[str, str]
    location: Location
    place: Stretch = (0, 0)


@dataclass
class _Sentence:
    comments: list[str] = field(default_factory=list)
    rows: list[_Word] = field(default_factory=list)


def looks_like_conllu(source: Source) -> bool:
    rows = [_cells(line) for line in islice(_row_lines(source), 20)]
    fitting = sum(len(r) == len(DEFAULT_FIELDS) and bool(_ROW_ID.fullmatch(r[0])) for r in rows)
    # With tags in place of MISC, or in a column of their own, it is a file of columns.
    tagged = sum(any(parse_tag(cell) is not None for cell in row[2:]) for row in rows)
    return 2 * fitting > len(rows) > 2 * tagged - 1


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    keys = _annotation_keys(source, options)
    options.report.note("skipped", "lemmas, syntax and links of a CoNLL-U file", source.at())
    decoder = BracketDecoder(fields=())
    document = source.key if source.is_one_of_many else None
    documents = 0
    record: Record | None = None
    texts: list[str] = []
    claims: list[Claim] = []
    starts = [0]
    for sentence in _sentences(source):
        values = dict(parse_pair_value(comment) for comment in sentence.comments)
        if "newdoc" in values or "newdoc id" in values or "newdoc_id" in values:
            decoder.finish()
            documents += 1
            name = values.get("newdoc id") or values.get("newdoc_id")
            document = name or f"{source.key}#{documents}"
        if fields := values.get("global.Entity"):
            decoder.fields = fields.split("-")
        if record is None:
            record = Record("", id=values.get("sent_id"), location=sentence.rows[0].location)
            record.meta = {} if document is None else {DOCUMENT_KEY: document}
        if comments := [comment for comment in sentence.comments if not _is_used(comment)]:
            record.meta.setdefault("comments", []).extend(comments)
        text, words = _place_words(sentence.rows, values.get("text"), starts[-1], keys, options)
        spoken = [word for word in words if isinstance(word.id, int)]
        record.tokens = record.tokens or []
        record.tokens += dict.fromkeys(word.place for word in spoken)
        for key, has_brackets in keys.items():
            if has_brackets:
                for word in (word for word in words if key in word.misc):
                    decoder.add(word.misc[key], word.place, word.location)
            else:
                tags = [word.misc.get(key, OUTSIDE) for word in spoken]
                claims += tag_claims(tags, [w.place for w in spoken], [w.location for w in spoken])
        texts.append(text)
        # A mention may run on into the next sentence, which then joins the record.
        if decoder.is_inside_mention:
            starts.append(starts[-1] + len(text) + 1)
            check_text_length(starts[-1], record.location)
            continue
        record.text = " ".join(texts)
        record.sentence_starts = starts if len(starts) > 1 else None
        if keys:
            record.mentions = clean_mentions(record.text, claims + decoder.finish(), options)
        yield record
        record, texts, claims, starts = None, [], [], [0]
    decoder.finish()


def _is_used(comment: str) -> bool:
    return bool(re.match(r"(sent_id|text|newdoc([ _]id)?|global\.\w+)\s*(=|$)", comment))


def _cells(line: str) -> list[str]:
    cells = line.strip().split("\t") if "\t" in line else line.split()
    return [cell.strip(" ") for cell in cells]


def _row_lines(source: Source) -> Iterator[str]:
    return (line for _, line in source.lines() if line.strip() and line.lstrip()[0] != "#")


def _annotation_keys(source: Source, options: ReadOptions) -> dict[str, bool]:
    """The keys of MISC that hold mentions anywhere in the file, and whether as brackets."""
    beginnings = defaultdict(set)
    if "global.Entity" in source.head():
        beginnings[_BRACKETS].add("(")
    for line in _row_lines(source):
        for key, beginning in _ANNOTATION.findall(line.rsplit(None, 1)[-1]):
            beginnings[key].add(beginning[:1])
    if options.layer is not None and options.layer not in beginnings:
        found = ", ".join(beginnings) or "none"
        raise InputError(
            f"MISC has no mentions under {options.layer!r}. Choose with --layer from those found: "
            f"{found}.",
            source.at(),
        )
    # Another key may hold a word such as B-52, but then it never holds O as well.
    usual = [key for key, found in beginnings.items() if _USUAL_KEY.match(key) or found >= {*"BO"}]
    return {key: "(" in beginnings[key] for key in ([options.layer] if options.layer else usual)}


def _sentences(source: Source) -> Iterator[_Sentence]:
    sentence = _Sentence()
    last_word = 0
    follows_blank = False
    for number, line in source.lines():
        if not line.strip():
            follows_blank = True
            continue
        word = None if line.lstrip()[0] == "#" else _parse_row(line, source.at(number))
        first = 0 if word is None else word.id if isinstance(word.id, int) else word.id[0]
        is_empty_node = word is not None and isinstance(word.id, tuple) and word.id[1] == "."
        # The numbers show where a sentence starts, even if a blank line is missing or stray.
        is_next = follows_blank if word is None else first + is_empty_node <= last_word
        if sentence.rows and is_next:
            yield sentence
            sentence, last_word = _Sentence(), 0
        follows_blank = False
        if word is None:
            sentence.comments.append(line.partition("#")[2].strip())
        else:
            sentence.rows.append(word)
            last_word = first if isinstance(word.id, int) else last_word
    if sentence.rows:
        yield sentence


def _parse_row(line: str, location: Location) -> _Word:
    cells = _cells(line)
    try:
        id = parse_id_value(cells[0])
    except (ParseException, ValueError):
        id = None
    if id is None or len(cells) != len(DEFAULT_FIELDS):
        raise InputError(
            f"{shorten(line)!r} is not a CoNLL-U row. It needs an id such as 1, 1-2 or 1.1, and "
            f"{len(DEFAULT_FIELDS)} columns with tabs between them; it has {len(cells)}.",
            location,
        )
    # The library's own parser of MISC cuts a value at a second "=", and a bracket with it.
    misc = dict(part.partition("=")[::2] for part in cells[-1].split("|"))
    return _Word(id, cells[1], misc, location)


def _place_words(
    rows: list[_Word], stated: str | None, shift: int, keys: Collection[str], options: ReadOptions
) -> tuple[str, list[_Word]]:
    """The sentence as it was written, and its words and empty nodes with their places in it."""
    tokens = _surface_tokens(rows)
    written = [token for token, parts in tokens if parts is not None]
    text = "".join(t.form + " " * (t.misc.get("SpaceAfter") != "No") for t in written).rstrip(" ")
    pattern = stated and stated != text and r"\s*".join(re.escape(t.form) for t in written)
    if stated and pattern and re.fullmatch(pattern, stated):
        text = stated
    elif pattern:
        options.report.note("assumed", "the words where # text differs from them", rows[0].location)
    words = []
    end = shift
    for token, parts in tokens:
        if parts is None:
            token.place = (end, end)
            words.append(token)
            continue
        start = shift + text.index(token.form, end - shift)
        end = start + len(token.form)
        # Stanza tags the multiword token, and not its words.
        if token.misc.keys() & keys and not any(part.misc.keys() & keys for part in parts):
            parts = [_Word(0, token.form, token.misc, token.location)]
        forms = [part.form if isinstance(part.id, int) else "" for part in parts]
        # Words such as "we" and "'ll" divide their token; "zu" and "dem" share "zum".
        is_divisible = "".join(forms).lower() == token.form.lower()
        for part, form in zip(parts, forms, strict=True):
            part.place = (start, start + len(form)) if is_divisible else (start, end)
            start += len(form) * is_divisible
        marks = {tuple(part.misc.get(key) for key in keys) for part in parts}
        if not is_divisible and len(marks) > 1:
            reason = "that a mention covers all of a contraction"
            options.report.note("assumed", reason, token.location, token.form)
        words += parts
    return text, words


def _surface_tokens(rows: list[_Word]) -> list[tuple[_Word, list[_Word] | None]]:
    """Each token with the words that it holds; an empty node is written nowhere, and has None."""
    tokens: list[tuple[_Word, list[_Word] | None]] = []
    # The words of the latest multiword token, and the number of its last one.
    parts: list[_Word] = []
    last = -1
    for row in rows:
        if isinstance(row.id, tuple) and row.id[1] == "-":
            parts, last = [], row.id[2]
            tokens.append((row, parts))
        elif row.id <= last if isinstance(row.id, int) else row.id[0] < last:
            parts.append(row)
        else:
            tokens.append((row, [row] if isinstance(row.id, int) else None))
    return tokens
