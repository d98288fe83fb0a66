"""A mention as a file states it, before it has been checked."""

from typing import NamedTuple

from ...errors import Location, shorten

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

    def moved(self, shift: int) -> "Claim":
        return self._replace(fragments=tuple((a + shift, b + shift) for a, b in self.fragments))

    def describe(self, text: str) -> str:
        shown = " ... ".join(text[start:end] for start, end in self.fragments)
        return f"{self.label} {shorten(shown)!r}"
