"""The error that stands for a fault in what the user supplied."""

from pathlib import Path
from typing import NamedTuple


class Location(NamedTuple):
    """A place in a user's file; `line` counts from 1."""

    path: Path | str
    line: int | None = None

    def __str__(self) -> str:
        return str(self.path) if self.line is None else f"{self.path}:{self.line}"


class InputError(ValueError):
    """Bad input. The message gives the cause and the fix; the CLI prints it without a traceback."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message if location is None else f"{location}: {message}")
        self.location = location


def shorten(text: str, width: int = 60) -> str:
    """As much of a user's text as a message should quote."""
    return text if len(text) <= width else text[: width - 3] + "..."
