"""Cut documents into overlapping windows, and group the windows into padded batches.

All positions index the tokens of a whole batch of documents, laid end to end.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

SENTENCE_ENDS = frozenset(".!?。！？।؟")


@dataclass(frozen=True)
class Windows:
    """Window `i` sees `start[i]:end[i]` and answers for `own_start[i]:own_end[i]`."""

    start: Ints
    end: Ints
    own_start: Ints
    own_end: Ints

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, index: NDArray) -> "Windows":
        return Windows(
            self.start[index], self.end[index], self.own_start[index], self.own_end[index]
        )

    @property
    def lengths(self) -> Ints:
        return self.end - self.start

    def positions(self) -> Ints:
        """(windows, longest) token positions; padding repeats a window's last token."""
        return np.minimum(self._grid(), self.end[:, None] - 1)

    def owned(self) -> NDArray[np.bool_]:
        """(windows, longest), true exactly once for each token."""
        grid = self._grid()
        return (grid >= self.own_start[:, None]) & (grid < self.own_end[:, None])

    def batches(self, max_tokens: int) -> Iterator["Windows"]:
        """Groups of similar length, each within `max_tokens` once padded or a single window."""
        if len(self) == 1:
            yield self
            return
        lengths = self.lengths
        order = np.argsort(-lengths, kind="stable")
        first = 0
        while first < len(order):
            size = max(1, max_tokens // int(lengths[order[first]]))
            yield self[order[first : first + size]]
            first += size

    def _grid(self) -> Ints:
        return self.start[:, None] + np.arange(self.lengths.max())


@dataclass(frozen=True)
class Windowing:
    """Each window owns `stride` tokens and also sees `left` before and `right` after them."""

    stride: int
    left: int
    right: int

    def __post_init__(self) -> None:
        if self.stride < 1 or self.left < 0 or self.right < 0:
            raise ValueError(f"Windows need a positive stride and no negative context: {self}")

    @property
    def size(self) -> int:
        return self.left + self.stride + self.right

    def cut(self, doc_lengths: Sequence[int]) -> Windows:
        """Windows in text order. An empty document has none, and none crosses documents."""
        lengths = np.asarray(doc_lengths, dtype=np.int64)
        doc_ends = lengths.cumsum()
        if all(0 < length <= self.stride + self.right for length in doc_lengths):
            doc_starts = doc_ends - lengths
            return Windows(doc_starts, doc_ends, doc_starts, doc_ends)
        # The first window that sees the end of its document owns the rest of it.
        counts = np.maximum(-(-(lengths - self.right) // self.stride), lengths > 0)
        doc = np.repeat(np.arange(len(lengths)), counts)
        nth = np.arange(len(doc)) - (np.cumsum(counts) - counts)[doc]
        doc_start, doc_end = (doc_ends - lengths)[doc], doc_ends[doc]
        own_start = doc_start + nth * self.stride
        own_end = np.where(nth == counts[doc] - 1, doc_end, own_start + self.stride)
        return Windows(
            start=np.maximum(own_start - self.left, doc_start),
            end=np.minimum(own_end + self.right, doc_end),
            own_start=own_start,
            own_end=own_end,
        )


def default_head_windowing(max_mention_length: int) -> Windowing:
    return Windowing(stride=3 * max_mention_length, left=0, right=max_mention_length - 1)


def join_runs(lengths: Sequence[int], may_continue: Sequence[bool], limit: int) -> list[int]:
    """Sum neighbouring lengths up to `limit`; a run ends wherever `may_continue` is false."""
    runs: list[int] = []
    is_open = False
    for length, continues in zip(lengths, may_continue, strict=True):
        if is_open and runs[-1] + length <= limit:
            runs[-1] += length
        else:
            runs.append(length)
        is_open = continues
    return runs
