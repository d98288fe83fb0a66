"""Where each span of a document stands among the others."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from math import inf
from typing import NamedTuple

from .records import Mention


class Place(NamedTuple):
    depth: int  # 1 plus the longest chain of ever longer spans around this one.
    contains: bool  # A shorter span lies within this one.
    overlaps: bool  # Another mention shares a character with this one.


def places(mentions: Iterable[Mention]) -> dict[tuple[int, int], Place]:
    """Describe each distinct span of a set of mentions, in O(n log n) whatever the depth."""
    label_counts = Counter((mention.start, mention.end) for mention in mentions)
    # In this order, a span contains exactly those later spans that end no later than it does.
    spans = sorted(label_counts, key=lambda span: (span[0], -span[1]))
    ends = [end for _, end in spans]
    latest_end_before = [-inf, *accumulate(ends, max)]
    earliest_end_from = [*reversed(list(accumulate(reversed(ends), min))), inf]
    next_starts = [*(start for start, _ in spans[1:]), inf]

    found = {}
    # The latest end seen at each depth, negated so that the list ascends.
    reach: list[int] = []
    for index, (start, end) in enumerate(spans):
        level = bisect_right(reach, -end)
        reach[level : level + 1] = [-end]
        found[start, end] = Place(
            depth=level + 1,
            contains=earliest_end_from[index + 1] <= end,
            overlaps=label_counts[start, end] > 1
            or latest_end_before[index] > start
            or next_starts[index] < end,
        )
    return found


def parents(mentions: Iterable[Mention]) -> dict[tuple[int, int], tuple[int, int] | None]:
    """For each distinct span, the shortest longer one around it; of several, the first."""
    found = {}
    still_open: list[tuple[int, int]] = []
    for start, end in sorted({m[:2] for m in mentions}, key=lambda span: (span[0], -span[1])):
        still_open = [span for span in still_open if span[1] > start]
        around = (span for span in still_open if span[1] >= end)
        found[start, end] = min(around, key=lambda span: span[1] - span[0], default=None)
        still_open.append((start, end))
    return found
