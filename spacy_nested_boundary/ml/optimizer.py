"""Apply a Thinc optimizer's settings with PyTorch's fused kernels, which are much faster."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from thinc.api import Model, Optimizer
from torch import nn


class Stepper:
    """Steps one module. The Thinc optimizer still owns the schedules and the averages."""

    def __init__(
        self,
        parameters: dict[tuple[int, str], nn.Parameter],
        optimizer: Optimizer,
        learn_rate_factor: float,
    ) -> None:
        self.optimizer = optimizer
        self._parameters = parameters
        self._learn_rate_factor = learn_rate_factor
        self._steps = 0
        tensors = list(parameters.values())
        decoupled = optimizer.L2_is_weight_decay
        self._torch: torch.optim.Optimizer
        if optimizer.use_radam:
            self._torch = torch.optim.RAdam(tensors, decoupled_weight_decay=decoupled)
        elif optimizer.b1 > 0 and optimizer.b2 > 0:
            self._torch = (torch.optim.AdamW if decoupled else torch.optim.Adam)(
                tensors, fused=True
            )
        else:
            self._torch = torch.optim.SGD(tensors)

    def step(self) -> None:
        gradients = [p.grad for p in self._parameters.values() if p.grad is not None]
        if not gradients:
            return
        settings = self.optimizer
        # A dot product is several times as fast as `norm` on a CPU.
        norm = float(torch.stack([g.flatten() @ g.flatten() for g in gradients]).sum().sqrt())
        if norm < float("inf"):
            if 0 < settings.grad_clip < norm:
                for gradient in gradients:
                    gradient.mul_(settings.grad_clip / norm)
            self._torch.param_groups[0].update(
                lr=settings.learn_rate * self._learn_rate_factor,
                betas=(settings.b1, settings.b2),
                eps=settings.eps,
                weight_decay=settings.L2,
            )
            self._torch.step()
            self._steps += 1
            if settings.averages is not None:
                self._average(settings.averages)
        else:
            warnings.warn(
                "Skipped an update whose gradient was not finite. "
                "If the loss stops falling, lower the learning rate.",
                stacklevel=2,
            )
        self._torch.zero_grad()

    def _average(self, averages: dict[tuple[int, str], Any]) -> None:
        # Thinc's own schedule, which weighs about the last tenth of the steps so far.
        decay = min((1 + self._steps) / (10 + self._steps), 0.9999)
        for key, parameter in self._parameters.items():
            if self._steps == 1 or key not in averages:
                averages[key] = parameter.detach().clone()
            else:
                averages[key].lerp_(parameter.detach(), 1 - decay)


def optimizer_averages(nlp: Any) -> dict:
    """The averaged parameters of the optimizer that last updated one of our models in `nlp`."""
    models = (
        pipe.model for _, pipe in nlp.pipeline if isinstance(getattr(pipe, "model", 0), Model)
    )
    for shim in (shim for model in models for layer in model.walk() for shim in layer.shims):
        if isinstance(shim, FusedSteps) and shim._stepper is not None:
            return shim._stepper.optimizer.averages or {}
    return {}


class FusedSteps:
    """Gives a shim `Stepper`'s updates, and averages that `use_params` can find."""

    id: int
    _model: Any
    _learn_rate_factor = 1.0
    _stepper: Stepper | None = None

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._model is None:
            return
        if self._stepper is None or self._stepper.optimizer is not optimizer:
            self._stepper = Stepper(self._parameters(), optimizer, self._learn_rate_factor)
        self._stepper.step()

    @contextmanager
    def use_params(self, params: dict) -> Iterator[None]:
        swapped = [
            (parameter, parameter.detach().clone(), params[key])
            for key, parameter in self._parameters().items()
            if key in params and params[key].shape == parameter.shape
        ]
        # In place, because cuDNN keeps an LSTM's weights in one block of memory.
        try:
            for parameter, _, value in swapped:
                parameter.data.copy_(value)
            yield
        finally:
            for parameter, original, _ in swapped:
                parameter.data.copy_(original)

    def __getstate__(self) -> dict[str, Any]:
        # An optimizer's schedules are generators, which cannot be copied or pickled.
        return {**self.__dict__, "_stepper": None}

    def _parameters(self) -> dict[tuple[int, str], nn.Parameter]:
        named = self._model.named_parameters() if self._model is not None else ()
        # Thinc keys its own layers' parameters in the same way, with another counter's ids.
        return {(self.id, f"torch.{name}"): parameter for name, parameter in named}
