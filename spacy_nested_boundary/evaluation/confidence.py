"""What a system's confidences are worth: calibration, and scores at each threshold."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from operator import itemgetter
from typing import Any

from .counts import Counts
from .pairing import Pair

THRESHOLDS = [step / 100 for step in range(5, 100)]
CALIBRATION_BINS = 10


def count_unusable_confidences(pairs: Sequence[Pair]) -> int:
    """Count predictions that have no probability, in output where others have a score."""
    if not any(pair.confidences for pair in pairs):
        return 0
    usable = sum(0 <= value <= 1 for pair in pairs for value in pair.confidences.values())
    return sum(len(pair.predicted) for pair in pairs) - usable


def calibration(pairs: Sequence[Pair]) -> dict[str, Any] | None:
    """The expected calibration error and its bins."""
    outcomes = _outcomes(pairs)
    if not outcomes:
        return None
    members: dict[int, list[tuple[float, bool]]] = {}
    for confidence, correct in outcomes:
        index = min(int(confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1)
        members.setdefault(index, []).append((confidence, correct))
    bins = [
        {
            "low": index / CALIBRATION_BINS,
            "high": (index + 1) / CALIBRATION_BINS,
            "predicted": len(group),
            "confidence": sum(confidence for confidence, _ in group) / len(group),
            "p": sum(correct for _, correct in group) / len(group),
        }
        for index, group in members.items()
    ]
    gaps = sum(row["predicted"] * abs(row["confidence"] - row["p"]) for row in bins)
    return {"error": gaps / len(outcomes), "bins": bins}


def threshold_curve(
    pairs: Sequence[Pair], thresholds: Sequence[float] = THRESHOLDS
) -> list[dict[str, float]] | None:
    """Scores of the predictions at or above each threshold."""
    outcomes = _outcomes(pairs)
    if not outcomes:
        return None
    gold = sum(len(pair.gold) for pair in pairs)
    confidences = [confidence for confidence, _ in outcomes]
    correct_below = [0, *accumulate(int(correct) for _, correct in outcomes)]
    curve = []
    for threshold in thresholds:
        cut = bisect_left(confidences, threshold)
        correct = correct_below[-1] - correct_below[cut]
        counts = Counts(gold, len(outcomes) - cut, correct, correct)
        curve.append({"threshold": threshold, **counts.to_json()})
    return curve


def _outcomes(pairs: Sequence[Pair]) -> list[tuple[float, bool]]:
    """Each probability, ascending, and whether its prediction is correct; none if any lacks one."""
    if count_unusable_confidences(pairs):
        return []
    outcomes = [
        (confidence, mention in pair.gold)
        for pair in pairs
        for mention, confidence in pair.confidences.items()
    ]
    return sorted(outcomes, key=itemgetter(0))
