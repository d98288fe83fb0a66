"""Losses for logits on the device and targets on the host."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from .device import to_device


def summed_cross_entropy(logits: Tensor, targets: np.ndarray, weights: np.ndarray) -> Tensor:
    """Binary, with a weight of 0 wherever the target is not known."""
    both = to_device(np.array([targets, weights], dtype=np.float32), logits.device)
    return F.binary_cross_entropy_with_logits(logits, both[0], both[1], reduction="sum")


def softmax_loss(logits: Tensor, allowed: np.ndarray) -> Tensor:
    """Cross-entropy for each row, where any of the `allowed` classes counts as right."""
    ruled_out = to_device(~allowed, logits.device)
    return logits.logsumexp(-1) - logits.masked_fill(ruled_out, -torch.inf).logsumexp(-1)
