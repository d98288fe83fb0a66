"""Standard input as a `Source`."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from ..options import ReadOptions
from .encodings import is_wide
from .source import Source, check_size, finish_chunk

STANDARD_INPUT = Path("-")
_PIPE_BYTES = 1 << 16


class StandardInput(Source):
    """At first a file of what has come so far, so that a look at it waits for no more."""

    def __init__(self, scratch: Path, options: ReadOptions) -> None:
        super().__init__(scratch, "stdin", "stdin", options)
        self._pipe = cast(io.BufferedReader, sys.stdin.buffer)
        self._is_followed = False
        scratch.write_bytes(self._arrived())

    def is_bare_text(self) -> bool:
        """Whether what has come can be judged by itself: it is not packed, binary or UTF-16."""
        start = self.path.read_bytes()
        return not (start.startswith(b"\x1f\x8b") or is_wide(start) or self.is_binary())

    def read_to_end(self) -> None:
        """Become the whole input, which can be read any number of times."""
        with self.path.open("ab") as file:
            while chunk := self._pipe.read(_PIPE_BYTES):
                file.write(chunk)
                check_size(file.tell(), self.at())

    def follow(self) -> None:
        """Let the next reading, which is the last, go on with each line as it comes."""
        self.head()
        self._is_followed = True

    def chunks(self) -> Iterator[bytes]:
        yield from super().chunks()
        while self._is_followed and (chunk := self._arrived()):
            yield chunk

    def _arrived(self) -> bytes:
        chunk = self._pipe.read1(_PIPE_BYTES)
        return chunk and finish_chunk(chunk, self._pipe)
