"""A bidirectional LSTM for padded input."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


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

    def project(self, table: Tensor) -> Tensor:
        """(2, U, 4H) what each row of `table` (U, input) adds to the gates of each direction."""
        biases = self._stacked("bias_ih_l0") + self._stacked("bias_hh_l0")
        return torch.baddbmm(
            biases[:, None], table.expand(2, -1, -1), self._stacked("weight_ih_l0").mT
        )

    def run_projected(self, projected: Tensor, ids: Tensor, lengths: Tensor) -> Tensor:
        """`forward(table[ids], lengths)` for inference, given `project(table)`.

        Over half of an LSTM's arithmetic is on its input, and words repeat. This also skips
        the padding, for which `lengths` must be sorted longest first.
        """
        order = reversal(lengths, len(ids)).flatten()
        rows = torch.stack([ids, ids.flatten()[order].view_as(ids) + projected.shape[1]], dim=1)
        recurrent = self._stacked("weight_hh_l0").mT.contiguous()  # (2, H, 4H)
        states = projected.new_zeros(len(ids), 2, len(lengths), recurrent.shape[1])
        hidden, cell = torch.zeros_like(states[0]), torch.zeros_like(states[0])  # (2, B, H)
        steps = torch.arange(len(ids), device=ids.device)
        for step, n in enumerate((steps[:, None] < lengths).sum(1).tolist()):
            gates = F.embedding(rows[step, :, :n], projected.flatten(0, 1))
            write, keep, new, read = gates.baddbmm_(hidden[:, :n], recurrent).sigmoid_().chunk(4, 2)
            cell = (keep * cell[:, :n]).addcmul_(write, new, value=2).sub_(write)
            hidden = torch.mul(read, cell.tanh(), out=states[step, :, :n])
        leftward = states[:, 1].flatten(0, 1).index_select(0, order).view_as(states[:, 0])
        return torch.cat([states[:, 0], leftward], dim=2)

    def _stacked(self, name: str) -> Tensor:
        """Both directions' parameter, its third gate doubled: tanh(x) is 2 sigmoid(2x) - 1."""
        both = torch.stack([getattr(self.rightward, name), getattr(self.leftward, name)])
        both.chunk(4, dim=1)[2].mul_(2)
        return both


def reversal(lengths: Tensor, n_steps: int) -> Tensor:
    """(T, B) flat indices that reverse each sequence and leave its padding in place."""
    step = torch.arange(n_steps, device=lengths.device)[:, None]
    source = torch.where(step < lengths, lengths - 1 - step, step)
    return source * len(lengths) + torch.arange(len(lengths), device=lengths.device)
