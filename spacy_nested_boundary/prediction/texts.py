"""The texts to predict on, one at a time. A bad record is yielded as its error, not raised."""

import io
import json
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any, Literal, cast

from ..errors import InputError, Location
from ..formats.detection import JSON_LINES_SUFFIXES, JSON_SUFFIXES, detect_format
from ..formats.io import limits
from ..formats.io.encodings import HALF_CHARACTER, marked_encoding
from ..formats.io.folders import open_sources
from ..formats.io.json_items import check_depth, show
from ..formats.io.source import Source
from ..formats.options import ReadOptions
from ..formats.readers.json_fields import text_key
from ..formats.reading import READERS
from ..records import Record

STANDARD_INPUT = Path("-")
FORMATS = ("text", *READERS)

DocumentUnit = Literal["line", "file"]
RecordOrError = Record | InputError
Lines = Iterator[tuple[Location, str] | InputError]

_TEXT_SUFFIXES = (".txt", ".text", ".md", ".rst")
_BRAT_SUFFIXES = (".ann", ".conf")
_REPLACED_KEYS = ("spans", "tokens", "sentence_starts", "annotated_labels")


@dataclass(frozen=True)
class Texts:
    path: Path
    options: ReadOptions
    format: str | None = None
    # What makes one document of plain text; by default a line, or in a folder a file.
    unit: DocumentUnit | None = None

    def __iter__(self) -> Iterator[RecordOrError]:
        if self.path == STANDARD_INPUT:
            yield from self._standard_input()
            return
        with open_sources(self.path, self.options) as sources:
            for source in sources:
                try:
                    yield from self._source(source)
                except InputError as error:
                    yield error
                except (OSError, EOFError, UnicodeError, zlib.error) as error:
                    yield InputError(
                        f"the rest cannot be read ({error}). Copy the file again.", source.at()
                    )

    def _standard_input(self) -> Iterator[RecordOrError]:
        if self.format not in (None, "text", "jsonl"):
            raise InputError(f"Standard input can be text or jsonl. Pass {self.format} as a file.")
        binary = io.BufferedReader(cast(io.RawIOBase, sys.stdin.buffer))
        encoding = marked_encoding(binary.peek()) or self.options.encoding or "utf-8"
        file = _decode(binary, encoding)
        if self.unit == "file" and self.format != "jsonl":
            yield _whole(file, Location("stdin"), "stdin")
            return
        lines = _lines(file, "stdin")
        if (first := next(lines, None)) is None:
            return
        is_json = isinstance(first, tuple) and re.match(r'\s*\{\s*"', first[1])
        format = self.format or ("jsonl" if is_json else "text")
        yield from _parse_lines(chain([first], lines), format, "stdin")

    def _source(self, source: Source) -> Iterator[RecordOrError]:
        is_partner = source.suffix in _BRAT_SUFFIXES or source.partner(".sgm", ".apf.xml")
        if source.is_one_of_many and is_partner:
            self.options.report.note("skipped", "file that accompanies another", source.at())
            return
        format = self.format or _detect(source)
        if format not in ("text", "jsonl") or (format == "jsonl" and _is_one_json_value(source)):
            for record in READERS[format](source, self.options):
                yield Record(record.text, id=record.id, meta=record.meta, location=record.location)
            return
        with _decode(source.open(), _encoding(source, self.options.encoding)) as file:
            unit = self.unit or ("file" if source.is_one_of_many else "line")
            if format == "text" and unit == "file":
                yield _whole(file, source.at(), source.key.removesuffix(".txt"))
            else:
                yield from _parse_lines(_lines(file, source.name), format, source.key)


def _detect(source: Source) -> str:
    if source.suffix in _TEXT_SUFFIXES:
        format = None
    else:
        try:
            format = detect_format(source)
        except InputError:
            # One bad line must not hide the others.
            format = "jsonl" if source.suffix in JSON_SUFFIXES else None
    if format is None and _is_binary(source):
        raise InputError("this is not a text file. Save its text as .txt or .jsonl.", source.at())
    return "jsonl" if format in ("prodigy", "doccano") else format or "text"


def _start(source: Source) -> bytes:
    with source.open() as file:
        return file.read(4096)


def _is_binary(source: Source) -> bool:
    start = _start(source)
    return start.startswith(b"%PDF") or (marked_encoding(start) is None and start.count(0) >= 8)


def _is_one_json_value(source: Source) -> bool:
    """An array, or an object laid out over several lines."""
    start = _start(source)
    text = start.decode(marked_encoding(start) or "utf-8", "ignore")
    is_laid_out = re.match(r"[\s\ufeff]*(\[|\{\s*\n)", text)
    return bool(is_laid_out) and source.suffix not in JSON_LINES_SUFFIXES


def _encoding(source: Source, stated: str | None) -> str:
    try:
        return source.encoding
    except InputError:
        # The lines that do not decode are then reported one by one.
        return marked_encoding(_start(source)) or stated or "utf-8"


def _decode(binary: IO[bytes], encoding: str) -> IO[str]:
    # Undecodable bytes become halves of characters, and line ends stay as they are.
    return io.TextIOWrapper(binary, encoding, errors="surrogateescape", newline="")


def _undecodable(location: Location) -> InputError:
    return InputError(
        "the text is not valid in its encoding. Save it as UTF-8, or pass --encoding.", location
    )


def _too_long(location: Location) -> InputError:
    limit = limits.MAX_RECORD_CHARACTERS
    return InputError(f"more than the limit of {limit:,} characters. Split the text.", location)


def _whole(file: IO[str], location: Location, name: str) -> RecordOrError:
    text = file.read(limits.MAX_RECORD_CHARACTERS).removeprefix("\ufeff")
    if file.read(1):
        return _too_long(location)
    if HALF_CHARACTER.search(text):
        return _undecodable(location)
    return Record(text, id=name, location=location)


def _lines(file: IO[str], name: str) -> Lines:
    """The lines that are not blank."""
    number = 0
    while line := file.readline(limits.MAX_RECORD_CHARACTERS):
        number += 1
        location = Location(name, number)
        if len(line) == limits.MAX_RECORD_CHARACTERS:
            while line and line[-1] not in "\r\n":
                line = file.readline(limits.MAX_RECORD_CHARACTERS)
            yield _too_long(location)
        elif HALF_CHARACTER.search(line):
            yield _undecodable(location)
        elif (line := line.removeprefix("\ufeff").rstrip("\r\n")).strip():
            yield location, line


def _parse_lines(lines: Lines, format: str, name: str) -> Iterator[RecordOrError]:
    for entry in lines:
        if isinstance(entry, InputError):
            yield entry
            continue
        location, line = entry
        if format == "text":
            yield Record(line, id=f"{name}:{location.line}", location=location)
            continue
        try:
            yield _parse_json(line, location)
        except InputError as error:
            yield error


def _parse_json(line: str, location: Location) -> Record:
    try:
        item: Any = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large").removesuffix(" at")
        raise InputError(
            f"the line is not valid JSON: {cause}. Check its quotes, commas and brackets.", location
        ) from None
    if not isinstance(item, dict):
        raise InputError(f'found {show(item)}. Write {{"text": ...}} on each line.', location)
    check_depth(item, location)
    record = Record(item.pop(text_key(item, location)), location=location)
    if type(item.get("id")) in (str, int):
        record.id = item.pop("id")
    if isinstance(item.get("meta"), dict):
        record.meta = item.pop("meta")
    for key, value in item.items():
        if key not in _REPLACED_KEYS:
            record.meta.setdefault(key, value)
    return record
