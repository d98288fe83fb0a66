"""A student's second task: to hold, in its states, what its teacher's states hold."""

import torch
from torch import Tensor

_WEIGHT = 4.0
_MEMORY = 0.95
_RIDGE = 1e-3
_STEPS_BETWEEN_FITS = 4


class Imitation:
    """A linear map from the student's states to the teacher's, fitted by running least squares.

    So it has no weights for the optimizer to learn, or for the saved model to carry.
    """

    def __init__(self) -> None:
        self._steps = 0
        self._moments = self._map = torch.zeros(())

    def gradient(self, states: Tensor, targets: Tensor) -> Tensor:
        """Of the summed squared error, for `states` (tokens, W) and `targets` (tokens, K)."""
        width = states.shape[1]
        if self._steps % _STEPS_BETWEEN_FITS == 0:
            self._moments = _MEMORY * self._moments + states.T @ torch.cat([states, targets], 1)
            gram, cross = self._moments[:, :width], self._moments[:, width:]
            ridge = (_RIDGE * gram.diagonal().mean() + 1e-6) * torch.eye(width, device=gram.device)
            # Unlike `solve`, this does not wait for a GPU to say that all went well.
            self._map = torch.linalg.solve_ex(gram + ridge, cross).result  # (W, K)
        self._steps += 1
        return 2 * _WEIGHT * (states @ self._map - targets) @ self._map.T
