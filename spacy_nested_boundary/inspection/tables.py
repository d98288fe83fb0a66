"""Profiles side by side."""

from collections.abc import Callable, Iterator, Mapping
from math import inf

from ..evaluation.tables import Table
from .profile import FINE, OWN, STANDARD, Profile
from .reach import HEADS, MAX_MENTION_TOKENS, TOKENIZER

_LENGTH_BANDS = {
    "1": (1, 1),
    "2": (2, 2),
    "3-4": (3, 4),
    "5-8": (5, 8),
    "9-16": (9, 16),
    f"17-{MAX_MENTION_TOKENS}": (17, MAX_MENTION_TOKENS),
    f"over {MAX_MENTION_TOKENS}": (MAX_MENTION_TOKENS + 1, inf),
}
_TOTALS: dict[str, Callable[[Profile], int]] = {
    "documents": lambda profile: profile.documents,
    "unannotated": lambda profile: profile.unannotated,
    "without mentions": lambda profile: profile.without_mentions,
    "tokens": lambda profile: profile.tokens,
    "mentions": lambda profile: profile.mentions,
    "inner mentions": lambda profile: profile.inner,
    "inside the same label": lambda profile: profile.inside_same_label,
    "spans with several labels": lambda profile: profile.multi_label_spans,
    "crossing pairs": lambda profile: profile.crossing_pairs,
    "longest mention": lambda profile: max(profile.lengths, default=0),
}


def share(part: int, whole: int) -> str:
    """A percentage that reads 100.0 only if nothing is missing."""
    return f"{100 if part == whole else min(99.9, 100 * part / whole):.1f}%"


def tables(profiles: Mapping[str, Profile]) -> Iterator[Table]:
    def table(title: str, columns: list[Mapping[str, int]]) -> Table:
        names = dict.fromkeys(name for column in columns for name in column)
        rows = [[name, *(f"{column.get(name, 0):,}" for column in columns)] for name in names]
        return Table([title, *profiles], rows)

    each = profiles.values()
    yield table("Total", [{name: count(one) for name, count in _TOTALS.items()} for one in each])
    if not any(profile.mentions for profile in each):
        return
    yield table("Label", [dict(one.labels.most_common()) for one in each])
    yield table("Length in tokens", [_length_bands(one) for one in each])
    yield table("Depth", [{str(d): one.depths[d] for d in sorted(one.depths)} for one in each])
    for name, profile in profiles.items():
        if profile.mentions:
            yield _reach_table(name, profile)


def _length_bands(profile: Profile) -> dict[str, int]:
    return {
        name: sum(count for length, count in profile.lengths.items() if low <= length <= high)
        for name, (low, high) in _LENGTH_BANDS.items()
    }


def _reach_table(name: str, profile: Profile) -> Table:
    tokenizations = [FINE, STANDARD, *[OWN] * profile.has_own_tokens]
    rows = [
        [head, *(share(profile.reach[tokens][head], profile.mentions) for tokens in tokenizations)]
        for head in (TOKENIZER, *HEADS)
    ]
    return Table([f"Reach in {name}", *(f"{tokens} tokens" for tokens in tokenizations)], rows)
