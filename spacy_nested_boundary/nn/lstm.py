"""A bidirectional LSTM for padded input."""

import torch
from torch import Tensor, nn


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

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        """(T, B, input) to (T, B, output), the rightward states first."""
        order = reversal(lengths, len(x)).flatten()

        def reverse(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, order).view_as(states)

        return torch.cat([self.rightward(x)[0], reverse(self.leftward(reverse(x))[0])], dim=2)


def reversal(lengths: Tensor, n_steps: int) -> Tensor:
    """(T, B) flat indices that reverse each sequence and leave its padding in place."""
    step = torch.arange(n_steps, device=lengths.device)[:, None]
    source = torch.where(step < lengths, lengths - 1 - step, step)
    return source * len(lengths) + torch.arange(len(lengths), device=lengths.device)
