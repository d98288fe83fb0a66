"""What the pipe asks of a head."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn


class Gold(NamedTuple):
    mentions: np.ndarray  # (S, 4) window, start, exclusive end, label
    # Mentions cut by a window's edge or by the tokenizer: neither positive nor negative.
    ignored: np.ndarray  # (S', 3) window, start, exclusive end
    annotated: np.ndarray  # (B, L) whether an unmarked span is known not to have the label
    # (S,) below 1 for a teacher's mention, which the default head learns as that probability.
    probabilities: np.ndarray | None = None


class Decoded(NamedTuple):
    mentions: np.ndarray  # (S, 4) window, start, exclusive end, label
    scores: np.ndarray  # (S,)
    candidates: np.ndarray  # (S', 3) every span that was classified


class Head(nn.Module, ABC):
    """Finds mentions in token states `x` (B, T, W), of which `lengths` (B,) are real.

    Only `x` and the loss are on the device. A head is built from `width` and `n_labels`.
    A parameter that grows with the labels keeps the earlier labels in its leading rows, so that
    a label can be added to a trained head.
    """

    @abstractmethod
    def loss(self, x: Tensor, lengths: np.ndarray, gold: Gold) -> Tensor: ...

    @abstractmethod
    def decode(self, x: Tensor, lengths: np.ndarray, threshold: float) -> Decoded: ...
