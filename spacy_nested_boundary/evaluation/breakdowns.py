"""Strict scores overall, and by label, nesting, depth and length."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..nesting import places
from ..records import Mention, Record
from .counts import Counts
from .pairing import Pair

NESTING_GROUPS = ("flat", "nested", "outer", "inner")
LENGTH_GROUPS = ("1", "2", "3", "4", "5-8", "9-16", "17+")
_LONGEST_IN_GROUP = (1, 2, 3, 4, 8, 16)

# A breakdown and one of its rows, such as ("depth", 2).
Group = tuple[str, Any]


def break_down(pairs: Iterable[Pair]) -> dict[str, Any]:
    counts: defaultdict[Group, Counts] = defaultdict(Counts)
    boundaries = Counts()
    for pair in pairs:
        length_of = _token_counter(pair.record)
        for mention, group in _memberships(pair.gold, length_of):
            counts[group].gold += 1
            counts[group].found += mention in pair.predicted
        for mention, group in _memberships(pair.predicted, length_of):
            counts[group].predicted += 1
            counts[group].correct += mention in pair.gold
        gold_spans = {(mention.start, mention.end) for mention in pair.gold}
        predicted_spans = {(mention.start, mention.end) for mention in pair.predicted}
        boundaries.gold += len(gold_spans)
        boundaries.predicted += len(predicted_spans)
        boundaries.found = boundaries.correct = boundaries.found + len(gold_spans & predicted_spans)

    def seen(breakdown: str) -> list[Any]:
        return sorted(row for name, row in counts if name == breakdown)

    return {
        "overall": counts["overall", None].to_json(),
        "boundaries": boundaries.to_json(),
        "labels": {label: counts["labels", label].to_json() for label in seen("labels")},
        "nesting": {name: counts["nesting", name].to_json() for name in NESTING_GROUPS},
        "depth": {str(depth): counts["depth", depth].to_json() for depth in seen("depth")},
        "length": {LENGTH_GROUPS[row]: counts["length", row].to_json() for row in seen("length")},
    }


def _memberships(
    mentions: frozenset[Mention], length_of: Callable[[Mention], int]
) -> Iterator[tuple[Mention, Group]]:
    place_of = places(mentions)
    for mention in mentions:
        place = place_of[mention.start, mention.end]
        yield mention, ("overall", None)
        yield mention, ("labels", mention.label)
        yield mention, ("depth", place.depth)
        yield mention, ("length", bisect_left(_LONGEST_IN_GROUP, length_of(mention)))
        yield mention, ("nesting", "nested" if place.overlaps else "flat")
        if place.depth > 1:
            yield mention, ("nesting", "inner")
        elif place.contains:
            yield mention, ("nesting", "outer")


def _token_counter(record: Record) -> Callable[[Mention], int]:
    """Count the gold tokens that a mention touches, so that all systems share one yardstick."""
    tokens = record.tokens or [word.span() for word in re.finditer(r"\S+", record.text)]
    words = [(start, end) for start, end in tokens if record.text[start:end].strip()]
    starts = [start for start, _ in words]
    ends = [end for _, end in words]
    return lambda mention: bisect_left(starts, mention.end) - bisect_right(ends, mention.start)
