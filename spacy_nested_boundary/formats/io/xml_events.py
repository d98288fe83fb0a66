"""XML as a stream of events. No DTD is fetched and no entity is expanded."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, NoReturn
from xml.parsers import expat

from ...errors import InputError
from . import limits
from .source import Source


class Event(NamedTuple):
    kind: Literal["start", "end", "text"]
    # The element's name, or the text.
    value: str
    attributes: dict[str, str]
    line: int


def read_events(source: Source) -> Iterator[Event]:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    events: list[Event] = []
    depth = 0
    skipped_lines = 0

    def line() -> int:
        return parser.CurrentLineNumber + skipped_lines

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.MAX_DEPTH:
            raise InputError(
                f"elements are nested deeper than the limit of {limits.MAX_DEPTH} levels. "
                "Check that each is closed.",
                source.at(line()),
            )
        events.append(Event("start", name, attributes, line()))

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        events.append(Event("end", name, {}, line()))

    def refuse_entity(name: str, *_: object) -> NoReturn:
        raise InputError(
            f"the entity &{name}; is not one of XML's own, and no other is expanded. "
            "Write its characters out.",
            source.at(line()),
        )

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = lambda text: events.append(Event("text", text, {}, line()))
    parser.EntityDeclHandler = refuse_entity
    parser.SkippedEntityHandler = refuse_entity
    try:
        for index, chunk in enumerate(source.text_chunks()):
            if index == 0:
                # XML allows nothing before its declaration, not even a blank line.
                skipped_lines = chunk.count("\n") - chunk.lstrip().count("\n")
                chunk = chunk.lstrip()
            parser.Parse(chunk, False)
            yield from events
            events.clear()
        parser.Parse("", True)
        yield from events
    except expat.ExpatError as error:
        raise InputError(
            f"this is not well-formed XML: {expat.ErrorString(error.code)} at column "
            f"{error.offset + 1}. Close every tag, and write & as &amp; and < as &lt;.",
            source.at(error.lineno + skipped_lines),
        ) from None
