"""Section 3.4, TypeClassifier. Its input holds [CLS] and [SEP] around the tokens."""

import numpy as np
import torch
from torch import Tensor, nn

from .. import spans as ops
from ..device import to_device
from ..dropout import Dropout
from ..pooling import states_at
from .attention import AttentionBlock
from .settings import BoningKnifeSettings

_POSITION_WIDTH = 64


class SpanAttention(nn.Module):
    """Equation 13 for two positions of each span, merged as in equations 16 and 17."""

    def __init__(self, width: int, n_heads: int) -> None:
        super().__init__()
        self.block = AttentionBlock(width, n_heads)
        self.merge = nn.Linear(2 * width, width)

    def forward(
        self, h: Tensor, window: np.ndarray, positions: np.ndarray, visible: np.ndarray
    ) -> Tensor:
        """(S, W), given sorted `window` (S,), `positions` (S, 2) and `visible` keys (S, T)."""
        # A window's spans share its keys and values, and add two queries each.
        slot = ops.ranks(window)
        n_slots = int(slot.max()) + 1 if len(slot) else 1
        grid = np.zeros((len(h), n_slots, 2), np.int64)
        grid[window, slot] = positions
        mask = np.ones((len(h), n_slots, h.shape[1]), bool)
        mask[window, slot] = visible
        rows = np.arange(len(h)).repeat(2 * n_slots)
        queries = states_at(h, rows, grid.flatten()).unflatten(0, (len(h), -1))
        attended = self.block(queries, h, to_device(mask.repeat(2, axis=1), h.device))
        pairs = attended.reshape(len(h), n_slots, -1)  # (B, slots, 2W)
        return self.merge(states_at(pairs, window, slot))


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

    def forward(self, r: Tensor, lengths: np.ndarray, spans: np.ndarray) -> Tensor:
        """Logits (S, 1 + L) for spans sorted by window, from `r` (B, T + 2, W)."""
        positions = self.positions[: r.shape[1]].expand(len(r), -1, -1)
        h = self.with_position(torch.cat([r, positions], dim=2))  # equation 12
        window, first, last = spans[:, 0], spans[:, 1] + 1, spans[:, 2]  # [CLS] shifts them by 1
        sep = states_at(r, np.arange(len(r)), lengths + 1)
        sentences = self.sentence(torch.cat([r[:, 0], sep], dim=1))  # equation 14
        edges = [states_at(h, window, first), states_at(h, window, last)]
        levels = [
            sentences.index_select(0, to_device(window, r.device)),
            self.edges(torch.cat(edges, dim=1)),  # equation 15
        ]
        key = np.arange(r.shape[1])
        distance = np.maximum(first[:, None] - key, key - last[:, None])  # (S, T + 2)
        if self.mention is not None:  # equation 16
            levels.append(self.mention(h, window, np.stack([first, last], 1), distance <= 0))
        if self.neighbor is not None:  # equation 17
            around = (distance > 0) & (distance <= self.neighbor_window)
            around &= key <= lengths[window, None] + 1
            levels.append(self.neighbor(h, window, np.stack([first - 1, last + 1], 1), around))
        return self.types(self.merge(torch.cat(levels, dim=1)))  # equations 18 and 19
