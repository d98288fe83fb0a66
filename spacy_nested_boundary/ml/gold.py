"""Gold mentions as the integer rows that a head learns from."""

from collections.abc import Sequence

import numpy as np

from ..training.gold import AlignedGold
from ..windows import Windows

_CUT = -1


class BatchGold:
    """The annotation of a batch of documents, whose tokens begin at `offsets`.

    Windows count only `words`, the positions of the tokens that are not whitespace.
    """

    def __init__(
        self,
        golds: Sequence[AlignedGold | None],
        offsets: np.ndarray,
        words: np.ndarray,
        labels: Sequence[str],
    ) -> None:
        ids = {label: i for i, label in enumerate(labels)}
        self._offsets = np.searchsorted(words, offsets)
        self._has_gold = np.array([gold is not None for gold in golds])
        self._annotated = np.ones((len(golds), len(labels)), dtype=bool)
        rows, probabilities = [], []
        for doc, (gold, offset) in enumerate(zip(golds, offsets.tolist(), strict=False)):
            if gold is None:
                continue
            if gold.annotated_labels is not None:
                self._annotated[doc] = [label in gold.annotated_labels for label in labels]
            rows += [(offset + i, offset + j, ids[label]) for i, j, label in gold.mentions]
            rows += [(offset + i, offset + j, _CUT) for i, j, _ in gold.cut]
            if gold.lesson is not None:
                probabilities += gold.lesson.probabilities.tolist()
            probabilities += [1.0] * (len(rows) - len(probabilities))
        spans = np.array(rows, dtype=np.int64).reshape(-1, 3)
        spans[:, :2] = np.searchsorted(words, spans[:, :2])
        has_words = spans[:, 0] < spans[:, 1]
        self._rows = spans[has_words]
        self._probabilities = np.array(probabilities, dtype=np.float32)[has_words]

    def covers(self, windows: Windows) -> np.ndarray:
        """Which windows lie in an annotated document."""
        return self._has_gold[self._documents(windows)]

    def in_windows(self, windows: Windows) -> tuple[np.ndarray, ...]:
        """The fields of `nn.head.Gold`."""
        start, end, label = self._rows.T
        window, row = np.nonzero((start < windows.end[:, None]) & (end > windows.start[:, None]))
        start, end = start[row] - windows.start[window], end[row] - windows.start[window]
        length = windows.lengths[window]
        whole = (start >= 0) & (end <= length) & (label[row] != _CUT)
        rows = np.stack([window, np.maximum(start, 0), np.minimum(end, length), label[row]], 1)
        annotated = self._annotated[self._documents(windows)]
        return rows[whole], rows[~whole, :3], annotated, self._probabilities[row[whole]]

    def _documents(self, windows: Windows) -> np.ndarray:
        return np.searchsorted(self._offsets, windows.start, side="right") - 1
