"""A bidirectional LSTM for padded input."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .device import to_device


class BiLSTM(nn.Module):
    """Two one-way LSTMs, the second over each sequence reversed within its own length.

    On a CPU this is several times as fast as packed sequences, and padding still comes last
    in both directions, where it cannot reach a real token.
    """

    def __init__(self, input_width: int, output_width: int) -> None:
        super().__init__()
        if output_width % 2:
            raise ValueError(f"A BiLSTM's width must be even, not {output_width}.")
        self.rightward = nn.LSTM(input_width, output_width // 2)
        self.leftward = nn.LSTM(input_width, output_width // 2)

    def forward(self, x: Tensor, lengths: np.ndarray) -> Tensor:
        """(T, B, input) to (T, B, output), the rightward states first."""
        if not (self.training and x.is_cpu):
            return self._both_ways(x, lengths)
        # oneDNN compiles and keeps megabytes of kernels for each shape, so few are used.
        more_steps, more_rows = -len(x) % 8, -len(lengths) % 4
        padded = F.pad(x, (0, 0, 0, more_rows, 0, more_steps))
        return self._both_ways(padded, np.pad(lengths, (0, more_rows)))[: len(x), : len(lengths)]

    def _both_ways(self, x: Tensor, lengths: np.ndarray) -> Tensor:
        order = to_device(reversal(lengths, len(x)).ravel(), x.device)

        def reverse(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, order).view_as(states)

        return torch.cat([self.rightward(x)[0], reverse(self.leftward(reverse(x))[0])], dim=2)


def reversal(lengths: np.ndarray, n_steps: int) -> np.ndarray:
    """(T, B) flat indices that reverse each sequence and leave its padding in place."""
    step = np.arange(n_steps)[:, None]
    source = np.where(step < lengths, lengths - 1 - step, step)
    return source * len(lengths) + np.arange(len(lengths))
