"""Rank passages by what annotating them would teach, for each word that has to be read.

A word's *doubt* is its share of the entropy of the mentions proposed over it. A passage is worth
the doubt of its words, and more where those words are in doubt elsewhere in the collection too.
Once a chosen passage has a word, the word is worth little in the others, which keeps the choice
varied.
"""

import heapq
import math
import zlib
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..records import Record
from .known_texts import spelling

# Mentions should be proposed down to this confidence.
LOWEST_CONFIDENCE = 0.02
# Words share a table of this size, so that memory does not grow with the collection.
_BUCKETS = 1 << 20
# What it costs to turn to a new passage, in words. Without it, fragments would win.
_OVERHEAD = 8
_RECURRENCE_WEIGHT = 0.5
_SHARE_LEFT_WHEN_CHOSEN = 0.3


@dataclass(order=True)
class _Entry:
    density: float
    # Negative, so that of equals the earliest stays.
    number: int
    record: Record = field(compare=False)
    doubts: dict[int, float] = field(compare=False)


class Ranking:
    """Takes any number of predicted passages, and keeps the `size` most doubtful of them."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._shortlist: list[_Entry] = []
        self._spellings: set[str] = set()
        self._total_doubt = np.zeros(_BUCKETS, dtype="float32")
        self._added = 0

    def add(self, record: Record) -> None:
        """`record` has tokens, and mentions down to `LOWEST_CONFIDENCE`."""
        key = spelling(record.text)
        if not key or key in self._spellings:
            return
        doubts = _word_doubts(record)
        self._total_doubt[list(doubts)] += list(doubts.values())
        self._added += 1
        entry = _Entry(sum(doubts.values()) / _cost(record), -self._added, record, doubts)
        heapq.heappush(self._shortlist, entry)
        self._spellings.add(key)
        if len(self._shortlist) > self._size:
            self._spellings.remove(spelling(heapq.heappop(self._shortlist).record.text))

    def __iter__(self) -> Iterator[Record]:
        """The most valuable first, each one given those before it."""
        times_chosen: Counter[int] = Counter()

        def worth(entry: _Entry) -> float:
            return sum(
                self._worth(word, doubt) * _SHARE_LEFT_WHEN_CHOSEN ** times_chosen[word]
                for word, doubt in entry.doubts.items()
            ) / _cost(entry.record)

        # Worth only falls, so one that still leads when it is brought up to date is the best.
        queue = [(-worth(entry), -entry.number, entry) for entry in self._shortlist]
        heapq.heapify(queue)
        while queue:
            stale, number, entry = heapq.heappop(queue)
            if (current := -worth(entry)) > stale:
                heapq.heappush(queue, (current, number, entry))
            else:
                times_chosen.update(entry.doubts.keys())
                yield entry.record

    def _worth(self, word: int, doubt: float) -> float:
        elsewhere = max(float(self._total_doubt[word]) - doubt, 0.0)
        return doubt * (1 + _RECURRENCE_WEIGHT * math.log1p(elsewhere))


def _cost(record: Record) -> int:
    return len(record.tokens or ()) + _OVERHEAD


def _word_doubts(record: Record) -> dict[int, float]:
    tokens = record.tokens or []
    starts = [start for start, _ in tokens]
    by_token: defaultdict[int, float] = defaultdict(float)
    for start, end, _, score in record.mentions or ():
        if score is not None and 0 < score < 1:
            entropy = -score * math.log2(score) - (1 - score) * math.log2(1 - score)
            covered = range(bisect_left(starts, start), bisect_left(starts, end))
            for index in covered:
                by_token[index] += entropy / len(covered)
    doubts: dict[int, float] = {}
    for index, doubt in by_token.items():
        word = record.text[slice(*tokens[index])].casefold()
        bucket = zlib.crc32(word.encode()) % _BUCKETS
        # A second occurrence in one passage teaches nothing new.
        doubts[bucket] = max(doubt, doubts.get(bucket, 0.0))
    return doubts
