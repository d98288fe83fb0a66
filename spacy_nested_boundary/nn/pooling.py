"""The states of tokens and spans, taken from those of windows, `x` (B, T, W)."""

import numpy as np
from torch import Tensor
from torch.nn import functional as F

from .device import to_device
from .spans import ranges


def states_at(x: Tensor, window: np.ndarray, position: np.ndarray) -> Tensor:
    """`x[window, position]`, with a much faster backward pass."""
    return x.flatten(0, 1).index_select(0, to_device(window * x.shape[1] + position, x.device))


def span_means(x: Tensor, spans: np.ndarray) -> Tensor:
    """(S, W) mean state of each span, at a cost that does not depend on its length."""
    window, start, end = spans.T[:3]
    sums = x.cumsum(1)
    total = states_at(sums, window, end - 1) - states_at(sums, window, start)
    return (total + states_at(x, window, start)) / to_device(end - start, x.device)[:, None]


def run_means(x: Tensor, window: np.ndarray, firsts: np.ndarray, sizes: np.ndarray) -> Tensor:
    """(S, K * W) the mean states of K runs of tokens for each span, or 0 for an empty run.

    `firsts` and `sizes` are (S, K). This is quicker than `span_means` for few spans.
    """
    flat_sizes = sizes.ravel()
    tokens = ranges((window[:, None] * x.shape[1] + firsts).ravel(), flat_sizes)
    offsets = flat_sizes.cumsum() - flat_sizes
    shares = 1 / flat_sizes.astype(np.float32).repeat(flat_sizes)
    means = F.embedding_bag(
        to_device(tokens, x.device),
        x.flatten(0, 1),
        to_device(offsets, x.device),
        mode="sum",
        per_sample_weights=to_device(shares, x.device),
    )
    return means.view(len(sizes), sizes.shape[1] * x.shape[2])


def edges_and_mean(x: Tensor, spans: np.ndarray) -> Tensor:
    """(S, 3W) each span's first, last and mean state."""
    window, start, end = spans.T[:3]
    sizes = np.ones((len(spans), 3), np.int64)
    sizes[:, 2] = end - start
    return run_means(x, window, np.array([start, end - 1, start]).T, sizes)
