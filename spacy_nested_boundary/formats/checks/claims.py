"""A mention as a file states it, before it has been checked."""

from typing import NamedTuple

from ...errors import Location

Stretch = tuple[int, int]


class Claim(NamedTuple):
    # More than one stretch makes a discontinuous mention.
    fragments: tuple[Stretch, ...]
    label: str
    location: Location | None
    # The mention's text, where the file repeats it.
    quote: str | None = None
    score: float | None = None
    annotator: str | None = None

    def describe(self, text: str) -> str:
        shown = " ... ".join(text[start:end] for start, end in self.fragments)
        return f"{self.label} {shorten(shown)!r}"


def shorten(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
