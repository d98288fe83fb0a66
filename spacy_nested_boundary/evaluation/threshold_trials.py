"""Whether another threshold would do better, judged on documents that did not choose it.

The best of a hundred thresholds always gains something on the data that chose it. So each fifth
of the documents is scored at the threshold that is best on the rest.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .confidence import THRESHOLDS
from .pairing import Pair
from .significance import f1_of_sums, lead_interval

FOLDS = 5


class Trial(NamedTuple):
    """One threshold against the best for it. Gains are in F1 over all labels, from 0 to 1."""

    label: str | None  # None for the threshold of all labels without their own.
    present: float
    best: float
    gain: float
    held_out_gain: float
    # The 95% confidence interval of the held-out gain; None with too few documents.
    interval: list[float] | None

    @property
    def is_real(self) -> bool:
        return self.interval is not None and self.interval[0] > 0 and self.best != self.present


class Outcomes:
    """Every prediction of a sweep: its document, label and confidence, and whether it is right."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        rows = [
            (number, mention.label, confidence, mention in pair.gold)
            for number, pair in enumerate(pairs)
            for mention, confidence in pair.confidences.items()
        ]
        self._gold = np.array([len(pair.gold) for pair in pairs])
        self._document = np.array([row[0] for row in rows], dtype=int)
        self._label = np.array([row[1] for row in rows], dtype=str)
        self._confidence = np.array([row[2] for row in rows], dtype=float)
        self.is_correct = np.array([row[3] for row in rows], dtype=bool)

    def counts(self, shared: float, by_label: Mapping[str, float]) -> tuple[int, int, int]:
        """The gold, predicted and correct mentions at these thresholds."""
        kept = self._kept(shared, by_label)
        return int(self._gold.sum()), int(kept.sum()), int((kept & self.is_correct).sum())

    def trial(
        self, label: str | None, shared: float, by_label: Mapping[str, float], seed: int = 0
    ) -> Trial:
        """Vary one label's threshold, or with None the shared one, and hold the others."""
        present = shared if label is None else by_label.get(label, shared)
        # Nearest first, so that of equals the smallest change wins.
        thresholds = sorted({present, *THRESHOLDS}, key=lambda value: abs(value - present))
        varies = ~self._has_label(by_label) if label is None else self._label == label
        held = self._kept(shared, by_label) & ~varies
        fractions = np.stack(  # (thresholds, documents, 2)
            [self._fractions(held | (varies & (self._confidence >= t))) for t in thresholds]
        )
        sums = fractions.sum(axis=1)
        scores = f1_of_sums(sums)
        held_out = np.zeros_like(fractions[0])
        # Unshuffled, as neighbouring sentences tend to come from one source.
        for fold in np.array_split(np.arange(len(self._gold)), FOLDS):
            choice = f1_of_sums(sums - fractions[:, fold].sum(axis=1)).argmax()
            held_out[fold] = fractions[choice, fold]
        return Trial(
            label=label,
            present=present,
            best=thresholds[scores.argmax()],
            gain=float(scores.max() - scores[0]),
            held_out_gain=float(f1_of_sums(held_out.sum(axis=0)) - scores[0]),
            interval=lead_interval(held_out, fractions[0], seed),
        )

    def _has_label(self, labels: Collection[str]) -> np.ndarray:
        return np.isin(self._label, list(labels))

    def _kept(self, shared: float, by_label: Mapping[str, float]) -> np.ndarray:
        thresholds = np.full(len(self._label), shared, dtype=float)
        for label, threshold in by_label.items():
            thresholds[self._label == label] = threshold
        return self._confidence >= thresholds

    def _fractions(self, kept: np.ndarray) -> np.ndarray:
        """Each document's share of F1's numerator and denominator: (documents, 2)."""
        predicted = np.bincount(self._document[kept], minlength=len(self._gold))
        correct = np.bincount(self._document[kept & self.is_correct], minlength=len(self._gold))
        return np.stack([2 * correct, self._gold + predicted], axis=1)
