"""The kernels that suit the hardware: bfloat16 products, and attention."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel


def bfloat16_products(device: torch.device, *, enabled: bool) -> torch.autocast:
    """A block whose products run in bfloat16. Weights and their gradients stay 32-bit."""
    kind = "cuda" if device.type == "cuda" else "cpu"
    return torch.autocast(kind, torch.bfloat16, enabled=enabled and has_bfloat16(device.type))


def attention_kernel(device: torch.device, *, is_train: bool) -> AbstractContextManager:
    """On a CPU, the fused kernel has much the slower backward pass."""
    return sdpa_kernel(SDPBackend.MATH) if is_train and device.type == "cpu" else nullcontext()


@cache
def has_bfloat16(device_type: str) -> bool:
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # Without these instructions PyTorch emulates the type, more slowly than 32 bits.
    return device_type == "cpu" and torch.cpu._is_avx512_bf16_supported()
