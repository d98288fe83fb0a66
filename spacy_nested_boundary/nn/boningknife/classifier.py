"""Section 3.4, TypeClassifier. Its input holds [CLS] and [SEP] around the tokens."""

import torch
from torch import Tensor, nn

from .. import spans as ops
from ..dropout import Dropout
from .attention import AttentionBlock
from .settings import BoningKnifeSettings

_POSITION_WIDTH = 64


class SpanAttention(nn.Module):
    """Equation 13 for two positions of each span, merged as in equations 16 and 17."""

    def __init__(self, width: int, n_heads: int) -> None:
        super().__init__()
        self.block = AttentionBlock(width, n_heads)
        self.merge = nn.Linear(2 * width, width)

    def forward(self, h: Tensor, window: Tensor, positions: Tensor, visible: Tensor) -> Tensor:
        """(S, W), given sorted `window` (S,), `positions` (S, 2) and `visible` keys (S, T)."""
        # A window's spans share its keys and values, and add two queries each.
        slot = ops.ranks(window)
        n_slots = int(slot.max()) + 1 if len(slot) else 1
        grid = positions.new_zeros(len(h), n_slots, 2)
        grid[window, slot] = positions
        mask = visible.new_ones(len(h), n_slots, h.shape[1])
        mask[window, slot] = visible
        rows = torch.arange(len(h), device=h.device).repeat_interleave(2 * n_slots)
        queries = ops.states_at(h, rows, grid.flatten()).unflatten(0, (len(h), -1))
        attended = self.block(queries, h, mask.repeat_interleave(2, dim=1))  # (B, 2 * slots, W)
        return self.merge(ops.states_at(attended.reshape(len(h), n_slots, -1), window, slot))


class TypeClassifier(nn.Module):
    def __init__(self, width: int, n_labels: int, settings: BoningKnifeSettings) -> None:
        super().__init__()
        self.neighbor_window = settings.neighbor_window
        self.positions = nn.Parameter(0.02 * torch.randn(settings.max_tokens + 2, _POSITION_WIDTH))
        self.with_position = nn.Linear(width + _POSITION_WIDTH, width)
        self.sentence = nn.Linear(2 * width, width)
        self.edges = nn.Linear(2 * width, width)
        has_mention = settings.two_level_attention
        has_neighbor = has_mention and settings.neighbor_attention
        self.mention = SpanAttention(width, settings.attention_heads) if has_mention else None
        self.neighbor = SpanAttention(width, settings.attention_heads) if has_neighbor else None
        self.merge = nn.Linear((2 + has_mention + has_neighbor) * width, width)
        self.types = nn.Sequential(nn.GELU(), Dropout(), nn.Linear(width, 1 + n_labels))

    def forward(self, r: Tensor, lengths: Tensor, spans: Tensor) -> Tensor:
        """Logits (S, 1 + L) for spans sorted by window, from `r` (B, T + 2, W)."""
        positions = self.positions[: r.shape[1]].expand(len(r), -1, -1)
        h = self.with_position(torch.cat([r, positions], dim=2))  # equation 12
        window, first, last = spans[:, 0], spans[:, 1] + 1, spans[:, 2]  # [CLS] shifts them by 1
        sep = ops.states_at(r, torch.arange(len(r), device=r.device), lengths + 1)
        edges = [ops.states_at(h, window, first), ops.states_at(h, window, last)]
        levels = [
            self.sentence(torch.cat([r[:, 0], sep], dim=1))[window],  # equation 14
            self.edges(torch.cat(edges, dim=1)),  # equation 15
        ]
        key = torch.arange(r.shape[1], device=r.device)
        distance = torch.maximum(first[:, None] - key, key - last[:, None])  # (S, T + 2)
        if self.mention is not None:  # equation 16
            levels.append(self.mention(h, window, torch.stack([first, last], 1), distance <= 0))
        if self.neighbor is not None:  # equation 17
            around = (distance > 0) & (distance <= self.neighbor_window)
            around &= key <= lengths[window, None] + 1
            levels.append(self.neighbor(h, window, torch.stack([first - 1, last + 1], 1), around))
        return self.types(self.merge(torch.cat(levels, dim=1)))  # equations 18 and 19
