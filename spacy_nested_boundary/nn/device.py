"""Between the host's arrays and the device's tensors.

Which spans and words there are is worked out on the host, in NumPy. A GPU would have to stop and
report the size of each result, and a CPU takes longer over a small tensor than a small array.
"""

import numpy as np
import torch
from torch import Tensor

_CPU = torch.device("cpu")


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    """CUDA takes its own copy at once, so the host need not wait."""
    tensor = torch.from_numpy(array)
    return tensor if device == _CPU else tensor.to(device, non_blocking=device.type == "cuda")


def to_host(tensor: Tensor) -> np.ndarray:
    """Waits until the device has done all its work."""
    return tensor.numpy(force=True)
