"""A module's weights as bytes, in full or rounded to 8 bits."""

import safetensors.torch
import torch
from torch import Tensor

_SCALE = ":scale"


def weights_to_bytes(state: dict[str, Tensor], *, rounded: bool = False) -> bytes:
    # Copies, as safetensors refuses the views that cuDNN makes of an LSTM's weights.
    tensors = {name: tensor.to("cpu", copy=True) for name, tensor in state.items()}
    for name, tensor in list(tensors.items()):
        if rounded and tensor.dim() == 2 and tensor.dtype == torch.float32:
            scale = (tensor.abs().amax(1, keepdim=True) / 127).clamp(min=1e-4).half()
            tensors[name] = (tensor / scale).round().clamp(-127, 127).to(torch.int8)
            tensors[name + _SCALE] = scale
    return safetensors.torch.save(tensors)


def weights_from_bytes(data: bytes) -> dict[str, Tensor]:
    tensors = safetensors.torch.load(data)
    for name in [name for name in tensors if name + _SCALE in tensors]:
        tensors[name] = tensors[name] * tensors.pop(name + _SCALE).float()
    return tensors
