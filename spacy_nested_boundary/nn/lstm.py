"""A bidirectional LSTM for padded input."""

import torch
from torch import Tensor, nn

from .spans import token_mask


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
        # Index tensors are (T, 2, B): for each step and direction, where each sequence has got to.
        in_order = torch.arange(ids.numel(), device=ids.device).view_as(ids)
        tokens = torch.stack([in_order, reversal(lengths, len(ids))], dim=1)
        direction = torch.arange(2, device=ids.device)[:, None]
        real = token_mask(lengths, len(ids)).T[:, None].expand_as(tokens)
        sizes = real.sum((1, 2)).tolist()
        sources = (ids.take(tokens) + direction * projected.shape[1])[real].split(sizes)
        targets = (2 * tokens + direction)[real].split(sizes)

        recurrent = self._stacked("weight_hh_l0").mT.contiguous()  # (2, H, 4H)
        table, width = projected.flatten(0, 1), recurrent.shape[1]
        states = projected.new_zeros(2 * ids.numel(), width)
        hidden = cell = projected.new_zeros(2, len(lengths), width)
        for source, target in zip(sources, targets, strict=True):
            n = len(source) // 2
            gates = table.index_select(0, source).view(2, n, -1).baddbmm_(hidden[:, :n], recurrent)
            write, keep, new, read = gates.sigmoid_().chunk(4, dim=2)
            # The cell is kept doubled for its tanh too: PyTorch's sigmoid is much the faster.
            cell = (keep * cell[:, :n]).addcmul_(write, new, value=4).sub_(write, alpha=2)
            hidden = cell.sigmoid().mul_(2).sub_(1).mul_(read)
            states.index_copy_(0, target, hidden.view(-1, width))
        return states.view(*ids.shape, 2 * width)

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
