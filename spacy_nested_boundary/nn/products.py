"""The switch for the fast path, and its 32-bit matrix products.

The BLAS libraries under PyTorch and NumPy leave AVX-512 unused on some processors that have it.
oneDNN, which PyTorch also ships, uses it, but compiles and keeps a kernel for each shape.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F

HAS_WIDE_PRODUCTS = (
    torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
)
_BLOCK_ROWS = 64

_is_allowed = ContextVar("fast_path", default=True)


@contextmanager
def allowing_fast_path(is_allowed: bool) -> Iterator[None]:
    token = _is_allowed.set(is_allowed)
    try:
        yield
    finally:
        _is_allowed.reset(token)


def is_fast_path_allowed() -> bool:
    return _is_allowed.get()


def wide_product(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear` by oneDNN, without a gradient. Call it with few different shapes."""
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear`, which in prediction gives oneDNN most rows, in blocks of a few sizes."""
    n_rows = x.numel() // x.shape[-1]
    is_wide = n_rows >= _BLOCK_ROWS and HAS_WIDE_PRODUCTS and x.is_cpu
    if not (is_wide and is_fast_path_allowed() and torch.is_inference_mode_enabled()):
        return F.linear(x, weight, bias)
    rows, blocks = x.flatten(0, -2), []
    # The largest power of two that fits, then the largest in the rest, and so on.
    while len(rows) >= _BLOCK_ROWS:
        size = 2 ** (len(rows).bit_length() - 1)
        blocks.append(wide_product(rows[:size], weight, bias))
        rows = rows[size:]
    return torch.cat([*blocks, F.linear(rows, weight, bias)]).unflatten(0, x.shape[:-1])


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)
