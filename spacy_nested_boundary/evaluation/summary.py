"""All that can be measured from gold and predictions alone, as one JSON-ready dict."""

from typing import Any

from .breakdowns import break_down
from .by_metadata import scores_by
from .confidence import calibration, count_unusable_confidences, threshold_curve
from .mistakes import count_mistakes
from .pairing import Pairing
from .significance import compare, f1_interval


def summarize(
    pairing: Pairing, *, against: Pairing | None = None, by: str | None = None, seed: int = 0
) -> dict[str, Any]:
    pairs = pairing.pairs
    adjustments = dict(pairing.adjustments)
    if unusable := count_unusable_confidences(pairs):
        adjustments["predictions_without_probability"] = unusable
    summary = {
        "documents": len(pairs),
        "adjustments": adjustments,
        "seed": seed,
        "f_interval": f1_interval(pairs, seed),
        **break_down(pairs),
        **count_mistakes(pairs),
        "calibration": calibration(pairs),
        "thresholds": threshold_curve(pairs),
    }
    if by is not None:
        summary["by"] = scores_by(pairs, by, seed)
    if against is not None:
        summary["comparison"] = {
            **compare(pairs, against.pairs, seed),
            "other": summarize(against, by=by, seed=seed),
        }
    return summary
