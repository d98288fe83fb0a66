"""The one shape that every format is read into and written from."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .errors import Location

DEFAULT_SPANS_KEY = "nested"


class Mention(NamedTuple):
    """A labelled stretch of text, in code points, with an exclusive end."""

    start: int
    end: int
    label: str
    score: float | None = None


@dataclass(slots=True)
class Record:
    """One document. All offsets count code points of `text`."""

    text: str
    # None is an unannotated document; an empty list says that it has no mentions.
    mentions: list[Mention] | None = None
    tokens: list[tuple[int, int]] | None = None
    sentence_starts: list[int] | None = None
    # The labels that the annotators looked for; None is all of them.
    annotated_labels: list[str] | None = None
    id: str | int | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    location: Location | None = field(default=None, compare=False)
