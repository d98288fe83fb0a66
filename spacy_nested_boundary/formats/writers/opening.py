"""Open a file to write, compressed if its name says so."""

import gzip
import io
from pathlib import Path
from typing import BinaryIO, TextIO, cast


def open_binary(path: Path) -> BinaryIO:
    if path.suffix.lower() == ".gz":
        return cast(BinaryIO, gzip.GzipFile(path, "wb", compresslevel=6, mtime=0))
    return path.open("wb")


def open_text(path: Path) -> TextIO:
    # In JSON, the backslash form of half a character is the right escape.
    return io.TextIOWrapper(open_binary(path), "utf-8", errors="backslashreplace", newline="\n")
