"""XML as a stream of events. No DTD is fetched and no entity is expanded."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Literal, NamedTuple, NoReturn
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


@contextmanager
def checked_copy(
    source: Source, is_wanted: Callable[[Event], bool]
) -> Iterator[tuple[IO[bytes], list[Event]]]:
    """For a library with its own parser: the XML in UTF-8, once it has passed our rules.

    The wanted start events come with it, because libraries do not tell lines.
    """
    starts = [event for event in read_events(source) if event.kind == "start" and is_wanted(event)]
    with tempfile.TemporaryFile() as copy:
        for index, chunk in enumerate(source.text_chunks()):
            copy.write(
                (
                    chunk if index else re.sub(r"^\s*(<\?xml\s.*?\?>)?", "", chunk, flags=re.S)
                ).encode()
            )
        copy.seek(0)
        yield copy, starts
