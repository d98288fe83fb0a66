"""Section 3.2: the attention block, and dual-info attention."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..dropout import Dropout
from ..precision import attention_kernel


class AttentionBlock(nn.Module):
    """Equation 2: MultiHead(LayerNorm(s), MASK) + s."""

    def __init__(self, width: int, n_heads: int) -> None:
        super().__init__()
        if width % n_heads:
            raise ValueError(
                f"attention_heads is {n_heads}, which does not divide the encoder's width, {width}."
            )
        self.n_heads = n_heads
        self.norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)
        self.dropout = Dropout()

    def forward(self, queries: Tensor, states: Tensor, mask: Tensor) -> Tensor:
        """(B, Q, W) for some of the `states` (B, T, W) as queries; `mask` is (B, Q, T)."""
        keys, values = self.key_value(self.norm(states)).chunk(2, dim=2)
        heads = (
            part.unflatten(2, (self.n_heads, -1)).transpose(1, 2)  # (B, heads, Q or T, W / heads)
            for part in (self.query(self.norm(queries)), keys, values)
        )
        # A query that may see nothing gets zeros; nn.MultiheadAttention would give NaN.
        with attention_kernel(states.device, is_train=self.training):
            attended = F.scaled_dot_product_attention(
                next(heads), next(heads), next(heads), attn_mask=mask[:, None]
            )
        return self.dropout(self.output(attended.transpose(1, 2).flatten(2))) + queries


def focus_mask(real: Tensor, is_entity: Tensor, window: int) -> Tensor:
    """Figure 3, right, as (B, T, T) from two (B, T) masks.

    An entity token sees every token but itself. Any other sees the entity tokens and its
    neighbours within `window`.
    """
    position = torch.arange(real.shape[1], device=real.device)
    distance = (position[:, None] - position).abs()
    from_others = is_entity[:, None, :] | (distance <= window)
    return torch.where(is_entity[:, :, None], distance > 0, from_others) & real[:, None, :]


class DualInfoAttention(nn.Module):
    """Equation 3. The global half is apart, because both passes over a batch share it."""

    def __init__(self, width: int, n_heads: int, focus_window: int | None) -> None:
        super().__init__()
        self.focus_window = focus_window
        self.global_block = AttentionBlock(width, n_heads)
        self.focus_block = None if focus_window is None else AttentionBlock(width, n_heads)
        self.merge = nn.Linear(width if focus_window is None else 2 * width, width)

    def attend_globally(self, b: Tensor, real: Tensor) -> Tensor:
        return self.global_block(b, b, real[:, None, :])

    def forward(self, b: Tensor, global_half: Tensor, real: Tensor, is_entity: Tensor) -> Tensor:
        """R (B, T, W)"""
        if self.focus_block is None or self.focus_window is None:
            return self.merge(global_half)
        focused = self.focus_block(b, b, focus_mask(real, is_entity, self.focus_window))
        return self.merge(torch.cat([global_half, focused], dim=2))
