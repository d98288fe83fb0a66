"""ACE 2004 and 2005: mentions in an `.apf.xml` file, on the text of the `.sgm` file beside it."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ...records import Record
from ..checks.claims import Claim
from ..checks.mentions import clean_mentions
from ..checks.offsets import OffsetUnit, check_offsets, make_unit
from ..io.source import Source
from ..io.xml_events import Event, read_events
from ..options import ReadOptions

_TAG = re.compile(r"<[^<>]+>")
_CHARACTERS = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_ESCAPE = re.compile(f"&({'|'.join(_CHARACTERS)});", re.IGNORECASE | re.ASCII)
_NOT_ENTITIES = ("value", "timex2", "relation", "event")


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    source = source.partner(".sgm", ".apf.xml") or source
    text_source = source.partner(".apf.xml", ".sgm")
    if text_source is None:
        raise InputError(
            "ACE files come in pairs, NAME.apf.xml and NAME.sgm. Put both in one folder.",
            source.at(),
        )
    # Offsets count everything but the tags.
    escaped = _TAG.sub("", text_source.text())
    record = Record(_unescape(escaped), id=source.key[: -len(".apf.xml")], location=source.at())
    claims = list(_claims(source, options))
    claims = check_offsets(record.text, claims, options, also_try=[_escaped_unit(escaped)])
    record.mentions = clean_mentions(record.text, claims, options)
    yield record


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _CHARACTERS[match[1].lower()], text)


def _escaped_unit(escaped: str) -> OffsetUnit:
    widths = []
    removed = 0
    for match in _ESCAPE.finditer(escaped):
        widths.append((match.start() - removed, len(match[0]) - 1))
        removed += len(match[0]) - 1
    return make_unit("&amp; and its like in full", widths)


def _claims(source: Source, options: ReadOptions) -> Iterator[Claim]:
    wanted = ["entity", "entity_mention", options.ace_span, "charseq"]
    path: list[Event] = []
    quote: list[str] = []
    has_span = False
    for event in read_events(source):
        if event.kind == "text":
            quote.append(event.value)
        elif event.kind == "start":
            if event.value in _NOT_ENTITIES:
                options.report.note("skipped", f"ACE {event.value}", source.at(event.line))
            has_span = has_span and event.value != "entity_mention"
            path.append(event)
            quote = []
        else:
            if [step.value for step in path[-4:]] == wanted:
                has_span = True
                yield _claim(path[-4], path[-1], "".join(quote), source)
            elif event.value == "entity_mention" and not has_span:
                problem = f"the mention has no <{options.ace_span}> with a <charseq>"
                options.reject_mention(problem, source.at(path[-1].line))
            path.pop()


def _claim(entity: Event, charseq: Event, quote: str, source: Source) -> Claim:
    location = source.at(charseq.line)
    try:
        start, last = int(charseq.attributes["START"]), int(charseq.attributes["END"])
    except (KeyError, ValueError):
        raise InputError("give <charseq> a START and an END that are numbers.", location) from None
    label = entity.attributes.get("TYPE", "")
    return Claim(((start, last + 1),), label, location, _unescape(quote) or None)
