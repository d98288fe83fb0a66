"""A Thinc shim for a PyTorch module whose sizes are known only after initialization."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import numpy as np
import srsly
import torch
from thinc.api import Optimizer, Shim, get_torch_default_device
from torch import Tensor, nn

from ..nn.device import to_device
from ..nn.dropout import Dropout
from .optimizer import FusedSteps
from .weights import weights_from_bytes, weights_to_bytes

_SILENT_BIAS = -6.0

if hasattr(os, "register_at_fork"):
    # OpenMP's threads do not survive a fork, and a child that waits for them hangs.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class LazyShim(FusedSteps, Shim):
    """Holds a builder from the start, and saves the builder's arguments with the weights."""

    saves_rounded = False
    _derived: Any = None

    def __init__(self, builder: Callable[..., nn.Module], learn_rate_factor: float = 1.0) -> None:
        super().__init__(None)
        self._builder = builder
        self._learn_rate_factor = learn_rate_factor
        self.device = torch.device("cpu")

    @property
    def is_built(self) -> bool:
        return self._model is not None

    def build(self, **sizes: Any) -> None:
        self.cfg = sizes
        # A rebuild stays where it is, even in a thread that has not asked for the GPU.
        if self.device.type == "cpu":
            self.device = get_torch_default_device()
        self._model = self._builder(**sizes).to(self.device).eval()
        self._stepper = self._derived = None

    def grow(self, **sizes: int) -> None:
        """Rebuild with larger sizes, keeping each old tensor in the corner of its successor."""
        old = self._model.state_dict()
        self.build(**{**self.cfg, **sizes})
        for name, tensor in self._model.state_dict().items():
            # A new label starts out silent: no weights, and a low bias.
            tensor.fill_(_SILENT_BIAS if tensor.dim() == 1 else 0.0)
            if name in old:
                tensor[tuple(map(slice, old[name].shape))] = old[name]

    def select_labels(self, labels: Sequence[int | None]) -> None:
        """Rebuild a head with copies of the old `labels`, where None gives their mean."""
        n_old, old = self.cfg["n_labels"], self._model.state_dict()
        one_more = self._builder(**{**self.cfg, "n_labels": n_old + 1}).state_dict()
        self.build(**{**self.cfg, "n_labels": len(labels)})
        for name, tensor in old.items():
            if tensor.shape != one_more[name].shape:
                n_rows = len(one_more[name]) - len(tensor)  # for each label
                shared, own = tensor.tensor_split([len(tensor) - n_rows * n_old])
                own = own.unflatten(0, (n_old, n_rows))
                old[name] = torch.cat(
                    [shared, *(own.mean(0) if i is None else own[i] for i in labels)]
                )
        self._model.load_state_dict(old)

    def module(self, is_train: bool, dropout_rate: float = 0.0) -> Any:
        """The module, in the mode asked for. Its caller may change its weights."""
        self._derived = None
        if self._model.training != is_train:
            self._model.train(is_train)
        if is_train:
            for layer in self._model.modules():
                if isinstance(layer, Dropout):
                    layer.p = dropout_rate
        return self._model

    def derived(self, derive: Callable[[Any], Any]) -> Any:
        """`derive(module)`, which is kept until the weights may have changed."""
        derived = self._derived
        if derived is None:
            derived = self._derived = derive(self.module(False))
        return derived

    def finish_update(self, optimizer: Optimizer) -> None:
        super().finish_update(optimizer)
        self._derived = None

    @contextmanager
    def use_params(self, params: dict) -> Iterator[None]:
        try:
            with super().use_params(params):
                self._derived = None
                yield
        finally:
            self._derived = None

    def tensor(self, array: np.ndarray) -> Tensor:
        return to_device(array, self.device)

    def to_device(self, device_type: str, device_id: int) -> None:
        if self.is_built:
            self.device = torch.device("cpu" if device_type == "cpu" else f"cuda:{device_id}")
            self._model.to(self.device)
            self._stepper = self._derived = None

    def copy(self) -> "LazyShim":
        # A new id, or the two would share their entries in the optimizer.
        twin = LazyShim(self._builder, self._learn_rate_factor)
        twin.cfg, twin._model, twin.device = dict(self.cfg), deepcopy(self._model), self.device
        return twin

    def to_bytes(self) -> bytes:
        weights = None
        if self.is_built:
            weights = weights_to_bytes(self._model.state_dict(), rounded=self.saves_rounded)
        return srsly.msgpack_dumps({"sizes": self.cfg, "weights": weights})

    def from_bytes(self, data: bytes) -> "LazyShim":
        saved = srsly.msgpack_loads(data)
        if saved["weights"] is not None:
            self.build(**saved["sizes"])
            self._model.load_state_dict(weights_from_bytes(saved["weights"]))
        return self

    def __reduce__(self) -> tuple:
        # As bytes: multiprocessing would move tensors to shared memory, one descriptor each.
        return LazyShim, (self._builder, self._learn_rate_factor), self.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self.from_bytes(state)
