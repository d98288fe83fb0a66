"""XML whose elements mark mentions in the text, as in TEI: nested elements are nested mentions."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...errors import InputError, shorten
from ...records import Record
from ..checks.claims import Claim
from ..checks.mentions import clean_mentions
from ..io.source import Source, check_text_length
from ..io.xml_events import Event, read_events
from ..options import ReadOptions
from ..report import Report
from ..sentences import DOCUMENT_KEY

# Elements that say only "a mention", and leave its label to an attribute.
_GENERIC = {"name", "rs", "ne", "em", "entity", "enamex", "timex", "numex", "mention"}
_LABEL_ATTRIBUTES = ("type", "categ", "category", "label", "class", "tag")
_TEI_NAMES = {"name", "rs", "persName", "placeName", "orgName", "geogName", "objectName", "date"}
_TEI_NAMES |= {"eventName", "forename", "surname", "roleName", "addName", "genName", "nameLink"}
_TEI_NAMES |= {"settlement", "region", "country", "district", "bloc", "geogFeat", "time"}
_SURE = re.compile(r"(pers|place|org|geog)Name|ENAMEX|PER(SON)?|LOC(ATION)?|ORG(ANI[SZ]ATION)?|GPE")
_LAYOUT = {"a", "b", "i", "u", "p", "s", "w", "br", "hi", "sub", "sup", "alt", "omitido", "text"}
_LAYOUT |= {"span", "div", "font", "strong", "quote", "q", "doc", "title", "ref", "note", "head"}
_WORDS = ("w", "pc")
_BREAKS = ("lb", "pb", "cb", "br")
# What a reader of the text does not see, and the rejected half of an editor's choice.
_TEI_ASIDES = ("teiHeader", "standOff", "facsimile", "note", "fw", "del")
_ID_ATTRIBUTES = ("docid", "id", "xml:id", "name")


@dataclass
class _Survey:
    """What each name of an element stands for in one file."""

    is_tei: bool = False
    mentions: set[str] = field(default_factory=set)
    # Elements with words straight inside them, and those that such words surround.
    holders: set[str] = field(default_factory=set)
    inline: Counter[str] = field(default_factory=Counter)


def looks_like_inline_xml(source: Source) -> bool:
    try:
        return bool(_survey(source, source.options.layer).mentions)
    except InputError:
        # The reader will say what is wrong with a file that was meant to be read.
        return bool(re.search(rf"<(TEI|EM|{_SURE.pattern})[\s>]", source.head()))


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    survey = _survey(source, options.layer)
    if not survey.mentions:
        raise InputError(
            "no element here is known to mark a mention. Name those that do with --layer, as in "
            f"--layer gene,drug. Inside the text are: {', '.join(survey.inline) or 'none'}.",
            source.at(),
        )
    for name in sorted(survey.inline.keys() - survey.mentions - {*_WORDS, *_BREAKS}):
        options.report.note("skipped", f"<{name}> tags in the text (see --layer)", source.at())
    events = _events(source, survey, options.report)
    documents = [source.key if source.is_one_of_many else None]
    for event in events:
        if event.kind == "start" and event.value in survey.holders | survey.mentions:
            record = _passage(event, events, survey, source, options)
            record.id = _identifier(event)
            record.meta = {DOCUMENT_KEY: documents[-1]} if documents[-1] else {}
            if record.text:
                yield record
        elif event.kind == "start":
            is_document = event.value.lower() in ("doc", "document", "article", "tei")
            documents.append((_identifier(event) if is_document else None) or documents[-1])
        elif event.kind == "end":
            documents.pop()
        elif text := event.value.strip():
            reason = "text of an element that never holds a mention"
            options.report.note("skipped", reason, source.at(event.line), shorten(text))


def _identifier(event: Event) -> str | None:
    attributes = {name.lower(): value for name, value in event.attributes.items()}
    return next((attributes[name] for name in _ID_ATTRIBUTES if name in attributes), None)


def _events(source: Source, survey: _Survey, report: Report) -> Iterator[Event]:
    """The events of the running text, with names less their prefixes."""
    events = (
        event if event.kind == "text" else event._replace(value=event.value.rpartition(":")[2])
        for event in read_events(source)
    )
    path = [""]
    has_chosen = False
    for event in events:
        kind, value, _, line = event
        if kind == "start":
            survey.is_tei |= value in ("TEI", "TEI.2", "teiCorpus")
            is_second_choice = path[-1] == "choice" and has_chosen
            if survey.is_tei and (value in _TEI_ASIDES or is_second_choice):
                report.note("skipped", f"<{value}>, which is no running text", source.at(line))
                _skip_to_end(events)
                continue
            path.append(value)
        elif kind == "text" and path[-1] == "ALT" and "|" in value:
            # HAREM repeats a passage for each way of annotating it, with bars between.
            report.note("skipped", "later readings in <ALT>", source.at(line))
            yield event._replace(value=value.partition("|")[0].rstrip())
            event = _skip_to_end(events)
        if event.kind == "end":
            path.pop()
        has_chosen = event.kind == "end" or (has_chosen and event.kind == "text")
        yield event


def _skip_to_end(events: Iterator[Event]) -> Event:
    """Pass over the rest of the open element, and return its end."""
    depth = 1
    while depth:
        event = next(events)
        depth += (event.kind == "start") - (event.kind == "end")
    return event


def _survey(source: Source, chosen: str | None) -> _Survey:
    survey = _Survey()
    labelled: set[str] = set()
    parents: dict[str, set[str]] = {}
    path: list[tuple[str, Counter[str]]] = [("", Counter())]
    for event in _events(source, survey, Report()):
        if event.kind == "start":
            path[-1][1][event.value] += 1
            parents.setdefault(event.value, set()).add(path[-1][0])
            labelled.update([event.value] if _label_attribute(event) else [])
            path.append((event.value, Counter()))
        elif event.kind == "text":
            path[-1][1][""] += not event.value.isspace()
        else:
            name, children = path.pop()
            if children.pop("", 0) or children.keys() & _WORDS:
                survey.holders.add(name)
                survey.inline += children
    if chosen:
        survey.mentions = {name.strip() for name in chosen.split(",")} & parents.keys()
    elif survey.is_tei:
        survey.mentions = _TEI_NAMES & parents.keys()
    else:
        named = (name for name in survey.inline if name.isupper() or _SURE.fullmatch(name))
        survey.mentions = {name for name in named if name.lower() not in _LAYOUT}
        survey.mentions |= {name for name in labelled if name.lower() in _GENERIC}
        survey.mentions &= survey.holders | {p for name in survey.holders for p in parents[name]}
    # A passage is the outermost element with words, or with a mention, straight inside it.
    around = {parent for name in survey.mentions for parent in parents[name]}
    if not survey.is_tei:
        survey.holders &= {parent for name in around for parent in parents.get(name, ())}
    survey.holders |= around
    return survey


def _label_attribute(event: Event) -> str | None:
    attributes = {name.lower(): value.strip() for name, value in event.attributes.items()}
    return next((attributes[name] for name in _LABEL_ATTRIBUTES if attributes.get(name)), None)


def _labels(event: Event, survey: _Survey) -> list[str]:
    if event.value.lower() not in _GENERIC:
        return [event.value]
    return (_label_attribute(event) or event.value * survey.is_tei).split("|")


def _passage(
    first: Event, events: Iterator[Event], survey: _Survey, source: Source, options: ReadOptions
) -> Record:
    """Runs of space become one space, as XML is laid out freely."""
    pieces: list[str] = []
    length = 0
    # None after a line break inside a word, where space counts for nothing.
    has_space: bool | None = False
    opened = [first]
    # Where the open elements' first words are, for those that have had any.
    starts: list[int] = []
    claims = []
    follows_word = False
    while opened:
        event = next(events)
        if event.kind == "text":
            words = " ".join(event.value.split())
            if has_space is not None:
                has_space |= event.value[:1].isspace()
            if words:
                gap = " " * bool(has_space and length)
                starts += [length + len(gap)] * (len(opened) - len(starts))
                pieces += [gap, words]
                length += len(gap) + len(words)
                has_space = event.value[-1].isspace()
                check_text_length(length, source.at(first.line))
        elif event.kind == "start":
            if event.value in _BREAKS:
                has_space = None if event.attributes.get("break") == "no" else True
            elif event.value in ("p", "P", "l", "s") or (event.value == "w" and follows_word):
                has_space = True
            opened.append(event)
        else:
            start = starts.pop() if len(starts) == len(opened) else length
            opening = opened.pop()
            for label in _labels(opening, survey) if event.value in survey.mentions else ():
                claims.append(Claim(((start, length),), label, source.at(opening.line)))
        follows_word = event.kind != "text" and (follows_word or event[:2] == ("end", "w"))
    text = "".join(pieces)
    return Record(text, clean_mentions(text, claims, options), location=source.at(first.line))
