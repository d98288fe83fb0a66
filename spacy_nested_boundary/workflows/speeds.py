"""How fast this hardware will train and label, judged from a moment of matrix products."""

import time
from typing import NamedTuple

import torch

from ..nn.precision import has_bfloat16

# The time of each job for one word, in GFLOP of a large product. Fitted to the benchmarks.
_TEACHER_TRAINING = 0.75
_TEACHER_LABELLING = 0.35
_FAST_TRAINING = 0.0065
_FAST_LABELLING = 0.003
# On a GPU, Python's share of each step sets the pace.
_MOST_GFLOPS = 4000
_MOST_FAST_GFLOPS = 130


class Speeds(NamedTuple):
    """Words a second."""

    teacher_training: float
    teacher_labelling: float
    fast_training: float
    fast_labelling: float


def measure_speeds(gpu_id: int) -> Speeds:
    device = torch.device("cpu" if gpu_id < 0 else f"cuda:{gpu_id}")
    plain = _gflops(device, torch.float32)
    narrow = _gflops(device, torch.bfloat16) if has_bfloat16(device.type) else plain
    narrow, plain = min(narrow, _MOST_GFLOPS), min(plain, _MOST_FAST_GFLOPS)
    return Speeds(
        teacher_training=narrow / _TEACHER_TRAINING,
        teacher_labelling=narrow / _TEACHER_LABELLING,
        fast_training=plain / _FAST_TRAINING,
        fast_labelling=plain / _FAST_LABELLING,
    )


def _gflops(device: torch.device, dtype: torch.dtype) -> float:
    matrix = torch.ones(768, 768, device=device, dtype=dtype)
    seconds = []
    for _ in range(8):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        seconds.append(time.perf_counter() - started)
    return 2 * 768**3 / min(seconds) / 1e9
