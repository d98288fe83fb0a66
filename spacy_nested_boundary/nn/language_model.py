"""A second task for the encoder, which learns from every token and not only from mentions."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .device import to_device
from .spans import token_mask

_WIDTH = 64


class NeighbourWords(nn.Module):
    """Each direction of a BiLSTM guesses the word that it will read next (Rei, 2017).

    The choice is among the batch's own words, which needs no table of outputs and costs little.
    """

    def __init__(self, word_width: int, width: int, weight: float) -> None:
        super().__init__()
        self.weight = weight
        self.words = nn.Linear(word_width, _WIDTH)
        self.following = nn.Linear(width // 2, _WIDTH)
        self.preceding = nn.Linear(width // 2, _WIDTH)

    def forward(
        self, x: Tensor, embedded: Tensor, word_ids: np.ndarray, lengths: np.ndarray
    ) -> Tensor:
        """The summed loss for states `x` (T, B, W), which have read `embedded[word_ids]`."""
        left = np.flatnonzero(token_mask(lengths - 1, len(x)).T)
        right = left + len(lengths)
        distinct, inverse = np.unique(word_ids.ravel()[np.r_[right, left]], return_inverse=True)
        before, after, choices, answers = (
            to_device(array, x.device) for array in (left, right, distinct, inverse)
        )
        rightward, leftward = x.flatten(0, 1).chunk(2, dim=1)
        guesses = torch.cat(  # (2 * pairs, _WIDTH)
            [
                self.following(rightward.index_select(0, before)),
                self.preceding(leftward.index_select(0, after)),
            ]
        )
        keys = 0.25 * self.words(embedded.index_select(0, choices))  # (U, _WIDTH)
        return self.weight / 2 * F.cross_entropy(guesses @ keys.T, answers, reduction="sum")
