"""Between Thinc's array for each document and one tensor for all their tokens."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from thinc.api import Ops, get_array_module, get_current_ops, set_current_ops
from thinc.types import Floats2d
from torch import Tensor

from ..nn.device import to_device, to_host
from ..nn.spans import ranges


def join_rows(arrays: Sequence[Floats2d], device: torch.device) -> Tensor:
    # A transformer gives an empty document the shape (0, 0), which cannot be concatenated.
    filled: list[Any] = [array for array in arrays if len(array)]
    joined = filled[0] if len(filled) == 1 else get_array_module(filled[0]).concatenate(filled)
    if isinstance(joined, np.ndarray):
        return to_device(joined, device).float()
    return torch.from_dlpack(joined).to(device).float()


def split_rows(tensor: Tensor, lengths: Sequence[int], ops: Ops) -> list[Floats2d]:
    if tensor.is_cuda and ops.xp is not np:
        return split_array(ops.xp.from_dlpack(tensor.detach()), lengths)
    return split_array(ops.xp.asarray(to_host(tensor)), lengths)


def split_array(array: Any, lengths: Sequence[int]) -> list[Floats2d]:
    return [array[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]


def select_runs(values: np.ndarray, counts: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """`values` is runs of `counts` items each; gives the `chosen` runs, end to end."""
    return values[ranges((counts.cumsum() - counts)[chosen], counts[chosen])]


@contextmanager
def on_own_backend(ops: Ops, device: torch.device) -> Iterator[None]:
    """A new thread starts with Thinc's CPU backend and the first GPU, whatever the model has."""
    before = get_current_ops()
    set_current_ops(ops)
    try:
        with torch.cuda.device(device if device.type == "cuda" else -1):
            yield
    finally:
        set_current_ops(before)
