"""A trained `BiLSTM` in NumPy, for prediction on a CPU.

PyTorch's own lays its weights out anew at each call, which is most of the time for one sentence.
It also multiplies every token's input, though words repeat, and the padding.
"""

import numpy as np
import torch
from torch import Tensor

from .device import to_host
from .lstm import BiLSTM
from .products import HAS_WIDE_PRODUCTS, linear, wide_product

# Four gates in each of two directions.
_PARTS = np.arange(8).reshape(4, 2, 1)
# oneDNN is given multiples of this many sequences, and NumPy any fewer.
WIDE_ROWS = 32
# With AVX2 alone, NumPy's tanh takes over twice as long as PyTorch's sigmoid.
IS_SIGMOID_QUICKER = torch.backends.cpu.get_cpu_capability() == "AVX2"
# For fewer sequences, the calls cost more than they save.
_SIGMOID_ROWS = 8


class QuickBiLSTM:
    """All gates share one tanh, as 2 sigmoid(x) = tanh(x / 2) + 1. So its states are doubled."""

    def __init__(self, lstm: BiLSTM) -> None:
        self.width = lstm.rightward.hidden_size
        self._inputs = torch.from_numpy(_by_gate(lstm, "weight_ih_l0")).flatten(0, 2)  # (8H, input)
        bias = _by_gate(lstm, "bias_ih_l0") + _by_gate(lstm, "bias_hh_l0")
        self._bias = torch.from_numpy(bias.ravel())
        recurrent = _by_gate(lstm, "weight_hh_l0") / 2  # (4, 2, H, H)
        self._by_part = recurrent.swapaxes(2, 3).copy()
        self._by_direction = [torch.from_numpy(np.concatenate(recurrent[:, d])) for d in range(2)]

    @torch.inference_mode()
    def project(self, x: Tensor, *, with_bias: bool = True) -> np.ndarray:
        """(U, 8H) what each row of `x` (U, input) adds to the gates."""
        return to_host(linear(x, self._inputs, self._bias if with_bias else None))

    def run(
        self, projected: np.ndarray, ids: np.ndarray, lengths: np.ndarray, wanted: np.ndarray
    ) -> np.ndarray:
        """(tokens, 2H) states where `wanted` (B, T), for sequences of rows `ids` (B, T).

        `lengths` must be sorted longest first.
        """
        n_rows, n_steps = ids.shape
        # The step at which the leftward direction reads each token; negative on padding.
        backwards = lengths[:, None] - 1 - np.arange(n_steps)
        in_order = np.array([ids, ids[np.arange(n_rows)[:, None], backwards]])  # (2, B, T)
        parts = 8 * in_order.transpose(2, 0, 1)[:, None] + _PARTS  # (T, 4, 2, B)
        sizes = (backwards >= 0).sum(0).tolist() if n_rows > 1 else [1] * n_steps
        if HAS_WIDE_PRODUCTS and n_rows % WIDE_ROWS == 0:
            sizes = [n + -n % WIDE_ROWS if 2 * n > WIDE_ROWS else n for n in sizes]
        doubled = self._steps(projected.reshape(-1, self.width), parts, sizes)

        row, step = wanted.nonzero()
        sources = np.array([2 * step, 2 * backwards[row, step] + 1]) * n_rows + row
        states = doubled.reshape(-1, self.width).take(sources.T, axis=0)
        states *= 0.5
        return states.reshape(len(row), 2 * self.width)

    def _steps(self, table: np.ndarray, parts: np.ndarray, sizes: list[int]) -> np.ndarray:
        """(T, 2, B, H), given how many sequences still run at each step."""
        states = np.empty((len(parts), *parts.shape[2:], self.width), np.float32)
        hidden = cell = np.zeros(states.shape[1:], np.float32)
        one, half, n = np.ones((), np.float32), np.full((), 0.5, np.float32), 0
        for step, size in enumerate(sizes):
            if size != n:
                n = size
                hidden, cell = hidden[:, :n], cell[:, :n].copy()
                gates = np.empty((4, *cell.shape), np.float32)
                sigmoids, (write, keep, read, new) = gates[:3], gates
                running_parts, running_states = parts[..., :n], states[:, :, :n]
                tanh = _tanh_by_sigmoid if IS_SIGMOID_QUICKER and n >= _SIGMOID_ROWS else np.tanh
            table.take(running_parts[step], 0, gates, "clip")
            if HAS_WIDE_PRODUCTS and n % WIDE_ROWS == 0:
                for direction, weight in enumerate(self._by_direction):
                    product = wide_product(torch.from_numpy(hidden[direction]), weight).numpy()
                    gates[:, direction] += product.reshape(n, 4, -1).swapaxes(0, 1)
            else:
                gates += hidden @ self._by_part
            tanh(gates, gates)
            sigmoids += one
            cell *= keep
            new *= write
            cell += new
            cell *= half
            hidden = np.multiply(tanh(cell, new), read, running_states[step])
        return states


def _tanh_by_sigmoid(x: np.ndarray, out: np.ndarray) -> np.ndarray:
    torch.from_numpy(np.add(x, x, out)).sigmoid_()
    out += out
    out -= 1
    return out


def _by_gate(lstm: BiLSTM, name: str) -> np.ndarray:
    """(4, 2, H, ...) a parameter of both directions, with the sigmoid gates first and halved."""
    both = torch.stack([getattr(lstm.rightward, name), getattr(lstm.leftward, name)])
    write, keep, new, read = np.split(to_host(both), 4, axis=1)
    return np.array([write / 2, keep / 2, read / 2, new])
