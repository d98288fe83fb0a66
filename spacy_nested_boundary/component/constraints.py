"""Optional limits on how predicted mentions may overlap."""

from collections import defaultdict

import numpy as np


def constrain(
    mentions: np.ndarray, scores: np.ndarray, *, allow_crossing: bool, multi_label: bool
) -> np.ndarray:
    """Which (start, end, label) rows to keep; of two that conflict, the more confident wins."""
    keep = np.zeros(len(mentions), dtype=bool)
    extents: set[tuple[int, int]] = set()
    furthest_end: dict[int, int] = defaultdict(int)
    earliest_start: dict[int, int] = {}
    for index in np.argsort(-scores, kind="stable").tolist():
        start, end, _ = mentions[index].tolist()
        if not multi_label and (start, end) in extents:
            continue
        if not allow_crossing and any(
            furthest_end[inner] > end or earliest_start.get(inner, start) < start
            for inner in range(start + 1, end)
        ):
            continue
        keep[index] = True
        extents.add((start, end))
        furthest_end[start] = max(furthest_end[start], end)
        earliest_start[end] = min(earliest_start.get(end, start), start)
    return keep
