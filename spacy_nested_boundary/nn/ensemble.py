"""Several default heads that learn apart and decide together."""

from collections.abc import Callable, Iterator
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from .default_head import DefaultHead, confident_mentions
from .head import Decoded, Gold, Head


class Ensemble(Head):
    """Each member reads its own equal part of the states, and their probabilities are averaged."""

    def __init__(
        self, width: int, n_labels: int, *, member: Callable[[int, int], DefaultHead], size: int
    ) -> None:
        super().__init__()
        self.members = nn.ModuleList(member(width // size, n_labels) for _ in range(size))

    def loss(self, x: Tensor, lengths: np.ndarray, gold: Gold) -> Tensor:
        # A loss on the average would let the members lean on each other, like one wide model.
        return torch.stack([head.loss(own, lengths, gold) for head, own in self._parts(x)]).sum()

    def decode(self, x: Tensor, lengths: np.ndarray, threshold: float) -> Decoded:
        parts = list(self._parts(x))
        roles = _mean_probability([head.role_logits(own) for head, own in parts])  # (B, T, L, 3)
        spans = parts[0][0].propose(roles, lengths)
        scores = _mean_probability([head.label_logits(own, lengths, spans) for head, own in parts])
        return confident_mentions(spans, scores, threshold)

    def _parts(self, x: Tensor) -> Iterator[tuple[DefaultHead, Tensor]]:
        for head, own in zip(self.members, x.chunk(len(self.members), dim=2), strict=True):
            yield cast(DefaultHead, head), own.contiguous()


def _mean_probability(logits: list[Tensor]) -> Tensor:
    return torch.stack(logits).sigmoid().mean(0)
