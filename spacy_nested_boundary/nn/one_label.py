"""Softmax over "no mention" (class 0) and the labels, as both papers classify spans."""

import torch
from torch import Tensor

from .head import Decoded


def softmax_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Cross-entropy for each row, where any of the `allowed` classes counts as right."""
    return logits.logsumexp(-1) - logits.masked_fill(~allowed, -torch.inf).logsumexp(-1)


def label_loss(logits: Tensor, labels: Tensor, known: Tensor) -> Tensor:
    """The mean loss over (S, 1 + L) logits, and 0 if there are none.

    A gold span may take any of its labels. Another span may be no mention, or have a label
    that its document was not annotated for.
    """
    is_gold = labels.any(1, keepdim=True)
    allowed = torch.cat([~is_gold, torch.where(is_gold, labels, ~known)], dim=1)
    return softmax_loss(logits, allowed).sum() / max(len(logits), 1)


def best_labels(spans: Tensor, scores: Tensor, threshold: float) -> Decoded:
    """The spans whose best class in `scores` (S, 1 + L) is a label and reaches `threshold`."""
    score, best = scores.max(1)
    keep = (best > 0) & (score >= threshold)
    return Decoded(torch.cat([spans, best[:, None] - 1], dim=1)[keep], score[keep], spans)
