"""Softmax over "no mention" (class 0) and the labels, as both papers classify spans."""

import numpy as np
from torch import Tensor

from .head import Decoded
from .losses import softmax_loss


def label_loss(logits: Tensor, labels: np.ndarray, known: np.ndarray) -> Tensor:
    """The mean loss over (S, 1 + L) logits, and 0 if there are none.

    A gold span may take any of its labels. Another span may be no mention, or have a label
    that its document was not annotated for.
    """
    is_gold = labels.any(1, keepdims=True)
    allowed = np.hstack([~is_gold, np.where(is_gold, labels, ~known)])
    return softmax_loss(logits, allowed).sum() / max(len(logits), 1)


def best_labels(spans: np.ndarray, scores: np.ndarray, threshold: float) -> Decoded:
    """The spans whose best class in `scores` (S, 1 + L) is a label and reaches `threshold`."""
    score, best = scores.max(1), scores.argmax(1)
    keep = (best > 0) & (score >= threshold)
    return Decoded(np.column_stack([spans, best - 1])[keep], score[keep], spans)
