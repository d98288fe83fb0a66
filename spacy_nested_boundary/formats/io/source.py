"""One input file, whatever its compression, encoding and line ends."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, cast

from ...errors import InputError, Location
from ..options import ReadOptions
from . import limits
from .encodings import find_encoding, marked_encoding

_CHUNK = 1 << 20
_HEAD_CHARACTERS = 1 << 16
_CONTROL_BYTE = re.compile(rb"[\x00-\x08]")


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
        self._options = options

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
                while chunk := file.read(_CHUNK):
                    size += len(chunk)
                    check_size(max(size, self.path.stat().st_size), self.at())
                    yield chunk
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(
                f"the gzip file is damaged ({error}). Download or compress it again.", self.at()
            ) from None

    def is_binary(self) -> bool:
        start = next(self.chunks(), b"")[:4096]
        if start.startswith(b"%PDF"):
            return True
        return marked_encoding(start) is None and len(_CONTROL_BYTE.findall(start)) >= 8

    @cached_property
    def encoding(self) -> str:
        encoding, is_guess = find_encoding(self.chunks, self.name, self._options.encoding)
        if is_guess:
            self._options.report.note(
                "assumed", "Windows-1252 for a file that is not UTF-8 (see --encoding)", self.at()
            )
        return encoding

    def text_chunks(self) -> Iterator[str]:
        """The decoded text without a byte order mark, its line ends as they are."""
        with io.TextIOWrapper(self.open(), self.encoding, newline="") as file:
            yield file.read(_CHUNK).removeprefix("\ufeff")
            while chunk := file.read(_CHUNK):
                yield chunk

    def text(self) -> str:
        """The whole file, for those that hold one document."""
        chunks = []
        for chunk in self.text_chunks():
            chunks.append(chunk)
            check_text_length((len(chunks) - 1) * _CHUNK + len(chunk), self.at())
        return "".join(chunks)

    def head(self) -> str:
        return next(self.text_chunks())[:_HEAD_CHARACTERS]

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines without their ends."""
        # Universal newlines would read the CR CR LF of a twice-converted file as two lines.
        head = self.head()
        newline = "\r" if "\r" in head and "\n" not in head else "\n"
        with io.TextIOWrapper(self.open(), self.encoding, newline=newline) as file:
            number = 0
            while line := file.readline(limits.MAX_RECORD_CHARACTERS + 1):
                check_length(len(line), self.at(number + 1))
                for part in line.rstrip("\r\n").split("\r"):
                    number += 1
                    # Files joined with `cat` have marks inside; one before a tab is a token.
                    has_mark = part[:1] == "\ufeff" and (number == 1 or part[1:2] != "\t")
                    yield number, part[has_mark:]


def check_size(size: int, location: Location) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise InputError(
            f"more than the limit of {limits.MAX_FILE_BYTES:,} bytes, unpacked. "
            "Split it into a folder of smaller files.",
            location,
        )


def check_length(characters: int, location: Location) -> None:
    if characters > limits.MAX_RECORD_CHARACTERS:
        raise InputError(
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
