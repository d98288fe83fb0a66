"""The values of a JSON array or of JSON lines, one at a time and with their line numbers."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from ...errors import InputError, Location, shorten
from . import limits
from .source import Source, check_length

JsonObject = dict[str, Any]

_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
# People paste text with raw tabs and line breaks into strings.
_DECODER = json.JSONDecoder(strict=False)
# A token that a chunk's edge cuts short is reported at most this far before the edge.
_LONGEST_TOKEN = 16


class _Scanner:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._chunks = source.text_chunks()
        self._buffer = ""
        self._position = 0
        self._line = 1

    def here(self) -> Location:
        return self._source.at(self._line)

    def peek(self) -> str:
        """The next character that is not space, or nothing at the end of the file."""
        while True:
            space = _SPACE.match(self._buffer, self._position)
            self._advance(space.end() if space else self._position)
            if self._position < len(self._buffer) or not self._read_more():
                return self._buffer[self._position : self._position + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._position += found
        return found

    def value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                is_at_edge = error.pos > len(self._buffer) - _LONGEST_TOKEN
                is_cut = is_at_edge or error.msg.startswith("Unterminated string")
                if not (is_cut and self._read_more()):
                    raise self._explain(error) from None
            except RecursionError:
                raise _too_deep(self.here()) from None
            except ValueError:
                raise InputError("a number is too long. Shorten it.", self.here()) from None
            else:
                check_length(end - self._position, self.here())
                self._advance(end)
                return value

    def _advance(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        pieces = [self._buffer[self._position :]]
        check_length(len(pieces[0]), self.here())
        # Doubling keeps the retries on one long record linear.
        added = 0
        while added <= len(pieces[0]) and (chunk := next(self._chunks, None)) is not None:
            pieces.append(chunk)
            added += len(chunk)
        if added:
            self._buffer, self._position = "".join(pieces), 0
        return added > 0

    def _explain(self, error: json.JSONDecodeError) -> InputError:
        line = self._line + self._buffer.count("\n", self._position, error.pos)
        near = self._buffer[max(self._position, error.pos - 30) : error.pos + 20]
        noticed = f" on line {line}" if line != self._line else ""
        return InputError(
            f"the record that starts here is not valid JSON: {error.msg.removesuffix(' at')}"
            f"{noticed}, near {near!r}. Check its quotes, commas and brackets.",
            self.here(),
        )


def read_values(source: Source) -> Iterator[tuple[Location, Any]]:
    scanner = _Scanner(source)
    array: Location | None = None
    while character := scanner.peek():
        location = scanner.here()
        if array is None and scanner.take("["):
            array = location
        elif array is not None and scanner.take("]"):
            array = None
        elif character == ",":
            scanner.take(",")
        else:
            yield location, scanner.value()
    if array is not None:
        raise InputError(
            "the file ends inside a JSON array, so it was cut short. Export it again.",
            scanner.here(),
        )


def parse_line(line: str, location: Location) -> Any:
    try:
        return json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large").removesuffix(" at")
        raise InputError(
            f"the line is not valid JSON: {cause}. Check its quotes, commas and brackets.", location
        ) from None


def show(value: Any) -> str:
    return shorten(json.dumps(value, ensure_ascii=False))


def first_key(item: JsonObject, keys: tuple[str, ...]) -> str | None:
    return next((key for key in keys if item.get(key) is not None), None)


def first_value(item: JsonObject, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if item.get(key) is not None:
            return item[key]
    return None


def expect_list(value: Any, what: str, location: Location) -> list[Any]:
    if not isinstance(value, list):
        raise InputError(f"{what} is {show(value)}. Make it a list.", location)
    return value


def expect_object(value: Any, what: str, location: Location) -> JsonObject:
    if not isinstance(value, dict):
        raise InputError(f"{what} is {show(value)}. Make it a JSON object.", location)
    return value


def expect_offset(value: Any, location: Location) -> int:
    """Data frames turn 3 into 3.0, and spreadsheets into "3"."""
    if type(value) is int:
        return value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and re.fullmatch(r"\s*\d{1,12}\s*", value):
        return int(value)
    raise InputError(f"the offset {show(value)} is not valid. Make it a whole number.", location)


def expect_label(value: Any, location: Location) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"the label {show(value)} is not valid. Make it a string.", location)
    return str(value).strip()


def expect_score(value: Any, location: Location) -> float | None:
    if value is None:
        return None
    try:
        score = float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"the score {show(value)} is not valid. Make it a number.", location
        ) from None
    return score if math.isfinite(score) else None


def check_depth(value: Any, location: Location, depth: int = 0) -> None:
    if depth > limits.MAX_DEPTH:
        raise _too_deep(location)
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            check_depth(child, location, depth + 1)


def _too_deep(location: Location) -> InputError:
    return InputError(
        f"the JSON is nested deeper than the limit of {limits.MAX_DEPTH} levels. Flatten it.",
        location,
    )
