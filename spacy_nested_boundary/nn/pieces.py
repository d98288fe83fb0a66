"""A word's vector from a transformer's table of word pieces, which is frozen and has 4 bits."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_HIGHEST = 15


class PieceEmbedding(nn.Module):
    codes: Tensor  # (pieces, D / 2) two numbers in each byte
    row_scales: Tensor  # (pieces,)
    column_scales: Tensor  # (D,)

    def __init__(self, n_pieces: int, table_width: int, width: int) -> None:
        super().__init__()
        self.register_buffer("codes", torch.zeros(n_pieces, table_width // 2, dtype=torch.uint8))
        self.register_buffer("row_scales", torch.zeros(n_pieces, dtype=torch.float16))
        self.register_buffer("column_scales", torch.zeros(table_width))
        self.project = nn.Linear(table_width, width, bias=False)

    def fill(self, table: Tensor) -> None:
        """Keep the principal components of `table` (pieces, E)."""
        rows = F.normalize(table - table.mean(0))
        _, directions = torch.linalg.eigh(rows.T @ rows)
        rows = rows @ directions.flip(1)[:, : len(self.column_scales)]  # (pieces, D)
        spread = rows.std(0).clamp(min=1e-6)
        rows /= spread
        steps = rows.abs().amax(1).clamp(min=1e-3) / (_HIGHEST / 2)
        levels = (rows / steps[:, None] + _HIGHEST / 2).round().clamp(0, _HIGHEST).to(torch.uint8)
        high, low = levels.chunk(2, dim=1)
        self.codes.copy_(high << 4 | low)
        self.row_scales.copy_(steps)
        self.column_scales.copy_(spread / spread.square().mean().sqrt())

    def rows(self, pieces: Tensor) -> Tensor:
        """(pieces, D)"""
        codes = self.codes.index_select(0, pieces)
        levels = torch.cat([codes >> 4, codes & _HIGHEST], dim=1).float().sub_(_HIGHEST / 2)
        return levels.mul_(self.row_scales[pieces, None]).mul_(self.column_scales)

    def forward(self, pieces: Tensor, counts: Tensor) -> Tensor:
        """(U, width), given all the words' pieces end to end and each word's number (U,)."""
        order = torch.arange(len(pieces), device=pieces.device)
        means = F.embedding_bag(order, self.rows(pieces), counts.cumsum(0) - counts)
        return self.project(0.5 * means)
