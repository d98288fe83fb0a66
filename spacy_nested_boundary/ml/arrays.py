"""Between Thinc's array for each document and one tensor for all their tokens."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from thinc.api import Ops, get_array_module, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor


def join_rows(arrays: Sequence[Floats2d], device: torch.device) -> Tensor:
    # A transformer gives an empty document the shape (0, 0), which cannot be concatenated.
    filled: list[Any] = [array for array in arrays if len(array)]
    joined = filled[0] if len(filled) == 1 else get_array_module(filled[0]).concatenate(filled)
    return xp2torch(joined, device=device).float()


def split_rows(tensor: Tensor, lengths: Sequence[int], ops: Ops) -> list[Floats2d]:
    array: Any = torch2xp(tensor.detach(), ops=ops)
    return [array[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]


def select_runs(values: np.ndarray, counts: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """`values` is runs of `counts` items each; gives the `chosen` runs, end to end."""
    sizes = counts[chosen]
    shifts = (np.cumsum(counts) - counts)[chosen] - (np.cumsum(sizes) - sizes)
    return values[np.repeat(shifts, sizes) + np.arange(sizes.sum())]
