"""A linear-chain conditional random field (Lafferty et al., 2001)."""

import torch
from torch import Tensor, nn

IMPOSSIBLE = -1e4


class CRF(nn.Module):
    """All methods take `emissions` (B, T, K) for K tags, and `lengths` (B,)."""

    def __init__(self, n_tags: int) -> None:
        super().__init__()
        self.first = nn.Parameter(torch.zeros(n_tags))
        self.transitions = nn.Parameter(torch.zeros(n_tags, n_tags))  # from, to
        self.last = nn.Parameter(torch.zeros(n_tags))

    def loss(self, emissions: Tensor, lengths: Tensor, allowed: Tensor) -> Tensor:
        """(B,) negative log probability of the paths that keep to `allowed` (B, T, K)."""
        both = torch.cat([emissions, emissions.masked_fill(~allowed, IMPOSSIBLE)])
        every_path, allowed_paths = self._log_partition(both, lengths.repeat(2)).chunk(2)
        return every_path - allowed_paths

    def decode(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        """(B, T) the best path, by Viterbi's algorithm. Padding repeats the last tag."""
        scores = self.first + emissions[:, 0]  # (B, K)
        stay = torch.arange(scores.shape[1], device=scores.device)
        pointers = []
        for step in range(1, emissions.shape[1]):
            best, source = (scores[:, :, None] + self.transitions).max(1)
            real = (step < lengths)[:, None]
            scores = torch.where(real, best + emissions[:, step], scores)
            pointers.append(torch.where(real, source, stay))
        path = [(scores + self.last).argmax(1, keepdim=True)]
        for source in reversed(pointers):
            path.append(source.gather(1, path[-1]))
        return torch.cat(path[::-1], dim=1)

    def _log_partition(self, emissions: Tensor, lengths: Tensor) -> Tensor:
        steps = emissions.unbind(1)
        scores = self.first + steps[0]  # (B, K)
        for step in range(1, len(steps)):
            extended = (scores[:, :, None] + self.transitions).logsumexp(1) + steps[step]
            scores = torch.where((step < lengths)[:, None], extended, scores)
        return (scores + self.last).logsumexp(1)
