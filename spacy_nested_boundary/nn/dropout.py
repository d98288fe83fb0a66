"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    """Spends one random byte on each element, so the rate is rounded to 256ths.

    PyTorch's own draws a whole number for each, which takes a tenth of a training step.
    The shim sets the rate from spaCy's `dropout`.
    """

    def __init__(self) -> None:
        super().__init__(0.0)

    def forward(self, input: Tensor) -> Tensor:
        dropped = min(round(self.p * 256), 255)
        if not self.training or not dropped:
            return input
        bits = input.new_empty(input.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        keep = bits.view(torch.uint8)[: input.numel()].view(input.shape) >= dropped
        return input * keep.to(input.dtype).mul_(256 / (256 - dropped))
