"""One input file, whatever its compression, encoding and line ends."""

import codecs
import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePath
from typing import IO, cast

from ...errors import InputError, Location
from ..options import ReadOptions
from . import limits
from .encodings import (
    WESTERN,
    check_encoding,
    decode,
    detect_encoding,
    find_undecodable,
    is_wide,
    spoil_if_not_western,
)

_CHUNK = 1 << 18
_HEAD_CHARACTERS = 1 << 16
_CONTROL = re.compile("[\x00-\x08]")
# A file that was converted twice ends its lines in CR CR LF.
_LINE_END = re.compile(r"\r{0,3}\n|\r")
_XML_DECLARATION = re.compile(
    rb"""\s*<\?xml[^>]*encoding=["'](?!utf)([\w.-]+)["']""", re.IGNORECASE
)


def without_gz(name: str) -> str:
    return name[:-3] if name.lower().endswith(".gz") else name


class Source:
    """`name` is what messages show; `key` is the path below the folder or archive being read."""

    def __init__(self, path: Path, name: str, key: str, options: ReadOptions) -> None:
        self.path = path
        self.name = name
        self.key = without_gz(key)
        self.suffix = PurePath(self.key).suffix.lower()
        # Every file of the same input, by its key in lower case, for formats that come in pairs.
        self.neighbours: dict[str, Source] = {}
        self.is_one_of_many = False
        # Texts that are streamed line by line may be of any size.
        self.has_size_limit = True
        self.options = options
        self._detected: str | None = None

    def at(self, line: int | None = None) -> Location:
        return Location(self.name, line)

    def partner(self, own_ending: str, ending: str) -> "Source | None":
        """The file of the same name that ends in `ending` where this one ends in `own_ending`."""
        key = self.key.lower()
        if not key.endswith(own_ending):
            return None
        return self.neighbours.get(key.removesuffix(own_ending) + ending)

    def open(self) -> IO[bytes]:
        with self.path.open("rb") as file:
            is_gzip = file.read(2) == b"\x1f\x8b"
        return cast(IO[bytes], gzip.open(self.path)) if is_gzip else self.path.open("rb")

    def chunks(self) -> Iterator[bytes]:
        size = 0
        try:
            with self.open() as file:
                while chunk := read_chunk(file):
                    size += len(chunk)
                    if self.has_size_limit:
                        check_size(max(size, self.path.stat().st_size), self.at())
                    yield chunk
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(
                f"the gzip file is damaged ({error}). Download or compress it again.", self.at()
            ) from None

    def is_binary(self) -> bool:
        start = next(self.chunks(), b"")
        if start.startswith((b"%PDF", b"PK\3\4", b"PAR1\x15", b"\xd0\xcf\x11\xe0", b"\x89PNG")):
            return True
        text = self.head() if is_wide(start) else start[:4096].decode("latin-1")
        return len(_CONTROL.findall(text, 0, 4096)) >= 8

    def head(self) -> str:
        """The start of the text, for a look at what it is. Undecodable bytes raise no error."""
        return next(self.unchecked_text())[:_HEAD_CHARACTERS]

    def unchecked_text(self) -> Iterator[str]:
        """The text in pieces, less a byte order mark, with `HALF_CHARACTER` for each bad byte."""
        chunks = (
            spoil_if_not_western(c) if self._detected == WESTERN else c for c in self.chunks()
        )
        pieces = decode(chunks, self._encoding_of)
        yield next(pieces).removeprefix("\ufeff")
        yield from pieces

    def text_chunks(self) -> Iterator[str]:
        """The text in pieces, its line ends as they are."""
        line = 1
        for piece in self.unchecked_text():
            if (index := find_undecodable(piece)) is not None:
                raise self.undecodable(line + piece.count("\n", 0, index))
            line += piece.count("\n")
            yield piece

    def text(self, check: Callable[[int, Location], None] | None = None) -> str:
        """The whole file, for those that hold one document. `check` refuses a length."""
        pieces = []
        length = 0
        for piece in self.text_chunks():
            pieces.append(piece)
            length += len(piece)
            (check or check_text_length)(length, self.at())
        return "".join(pieces)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines without their ends."""
        return chain.from_iterable(self._numbered(self.text_chunks(), check=True))

    def lines_or_errors(self) -> Iterator[tuple[int, str] | InputError]:
        """As `lines`, for those who go on after a line that is too long or does not decode."""
        for number, line in chain.from_iterable(self._numbered(self.unchecked_text(), check=False)):
            if len(line) > limits.MAX_RECORD_CHARACTERS:
                yield _too_long(self.at(number))
            else:
                yield (number, line) if find_undecodable(line) is None else self.undecodable(number)

    def undecodable(self, line: int) -> InputError:
        return InputError(
            f"this line is not {self.options.encoding or 'UTF-8'}, nor is the file Western text "
            "in Windows-1252. Save it as UTF-8, or name its encoding with --encoding.",
            self.at(line),
        )

    def _numbered(
        self, pieces: Iterator[str], *, check: bool
    ) -> Iterator[Iterator[tuple[int, str]]]:
        number = 1
        for piece in whole_lines(pieces):
            lines = _LINE_END.split(piece) if "\r" in piece else piece.split("\n")
            if not lines[-1]:
                lines.pop()
            if "\ufeff" in piece:
                # Files joined with `cat` have marks inside; one before a tab is a token.
                lines = [ln if ln[1:2] == "\t" else ln.removeprefix("\ufeff") for ln in lines]
            if check and len(piece) > limits.MAX_RECORD_CHARACTERS:
                for offset, line in enumerate(lines):
                    check_length(len(line), self.at(number + offset))
            yield enumerate(lines, number)
            number += len(lines)

    @cached_property
    def _known_encoding(self) -> str | None:
        """What the file's first bytes or the user say. Editors leave a stale UTF in XML."""
        start = next(self.chunks(), b"")
        if is_wide(start):
            return detect_encoding(start, wide=True)
        if start.startswith(codecs.BOM_UTF8):
            return "utf-8"
        declared = _XML_DECLARATION.match(start)
        known = self.options.encoding or (declared[1].decode() if declared else None)
        try:
            check_encoding(known or "utf-8")
        except InputError as error:
            raise InputError(str(error), self.at()) from None
        return known

    def _encoding_of(self, chunk: bytes) -> str | None:
        if self._known_encoding or self._detected or chunk.isascii():
            return self._known_encoding or self._detected
        self._detected = detect_encoding(chunk, wide=False)
        if self._detected == WESTERN:
            reason = "Windows-1252 for a file that is not UTF-8 (see --encoding)"
            self.options.report.note("assumed", reason, self.at())
        return self._detected


def read_chunk(file: IO[bytes]) -> bytes:
    return finish_chunk(file.read(_CHUNK), file)


def finish_chunk(chunk: bytes, file: IO[bytes]) -> bytes:
    """Read on to a place that lies inside no character, so that the chunk shows its encoding."""
    if not is_wide(chunk):
        return chunk if chunk.endswith(b"\n") else chunk + file.readline(_CHUNK)
    chunk += file.read(-len(chunk) % 4)
    while (
        re.search(b"[\xd8-\xdb]", chunk[-2:]) and len(chunk) < 2 * _CHUNK and (more := file.read(2))
    ):
        chunk += more
    return chunk


def whole_lines(pieces: Iterator[str]) -> Iterator[str]:
    """The text, cut only at line ends. Of a line past the limit, only the start is given."""
    held: list[str] = []
    length = 0
    for piece in pieces:
        if length > limits.MAX_RECORD_CHARACTERS:
            if not (end := _LINE_END.search(piece)):
                continue
            piece, length = piece[end.end() :], 0
        # A last CR may be the start of a CR LF.
        cut = max(piece.rfind("\n"), piece.rstrip("\r").rfind("\r")) + 1
        if cut:
            yield "".join([*held, piece[:cut]])
            held, length = [], 0
        held.append(piece[cut:])
        length += len(piece) - cut
        if length > limits.MAX_RECORD_CHARACTERS:
            yield "".join(held)
            held = []
    if rest := "".join(held):
        yield rest


def check_size(size: int, location: Location) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise InputError(
            f"more than the limit of {limits.MAX_FILE_BYTES:,} bytes, unpacked. "
            "Split it into a folder of smaller files.",
            location,
        )


def check_length(characters: int, location: Location) -> None:
    if characters > limits.MAX_RECORD_CHARACTERS:
        raise _too_long(location)


def _too_long(location: Location) -> InputError:
    return InputError(
        f"one line or record has more than the limit of {limits.MAX_RECORD_CHARACTERS:,} "
        "characters. Split it into smaller documents.",
        location,
    )


def check_text_length(characters: int, location: Location | None) -> None:
    if characters > limits.MAX_TEXT_CHARACTERS:
        raise InputError(
            f"the document has more than the limit of {limits.MAX_TEXT_CHARACTERS:,} characters. "
            "Split it into smaller ones.",
            location,
        )
