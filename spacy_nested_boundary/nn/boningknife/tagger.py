"""Section 3.3, MentionTagger, and its loss from section 3.5."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .. import spans as ops
from ..device import to_host
from ..head import Gold
from ..losses import summed_cross_entropy
from .settings import BoningKnifeSettings

_PAIR_HIDDEN_WIDTH = 32


class Detections(NamedTuple):
    """Log odds, each None if its sub-task is switched off. A two-way softmax is their sigmoid."""

    start: Tensor | None  # (B, T)
    end: Tensor | None  # (B, T)
    entity: Tensor | None  # (B, T)
    mention: Tensor | None  # (B, T, T) first token, last token


def mlp(input_width: int, hidden_width: int, output_width: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(input_width, hidden_width), nn.GELU(), nn.Linear(hidden_width, output_width)
    )


class MentionDetector(nn.Module):
    """Equations 5 and 10."""

    def __init__(self, low_width: int, span_width: int) -> None:
        super().__init__()
        # U_span, with u_start, u_end and b_span as its last column, last row and corner.
        self.biaffine = nn.Parameter(
            torch.randn(low_width + 1, low_width + 1, span_width) / low_width
        )
        self.hidden = nn.Linear(span_width, _PAIR_HIDDEN_WIDTH)
        self.output = nn.Linear(_PAIR_HIDDEN_WIDTH, 1)
        nn.init.constant_(self.output.bias, -4.0)

    def forward(self, h_start: Tensor, h_end: Tensor, entity: Tensor | None) -> Tensor:
        h_start, h_end = (F.pad(h, (0, 1), value=1.0) for h in (h_start, h_end))
        # The MLP's first weights commute with the product, so they are applied to U_span, and
        # S_e (B, T, T, span_width) is never built.
        weights = self.biaffine @ self.hidden.weight.T  # (low + 1, low + 1, hidden)
        by_start = torch.einsum("bsi,ijh->bsjh", h_start, weights)
        pairs = torch.einsum("bsjh,bej->bseh", by_start, h_end)  # (B, T, T, hidden)
        if entity is not None:
            pairs = pairs * entity_products(entity)[..., None]
        return self.output(F.gelu(pairs + self.hidden.bias))[..., 0]


def entity_products(entity: Tensor) -> Tensor:
    """(B, T, T) the product of the entity probabilities from a first to a last token."""
    logs = F.logsigmoid(entity)
    through = logs.cumsum(1)
    # Below -30 the product is as good as 0, and smaller floats slow a CPU down.
    return (through[:, None, :] - (through - logs)[:, :, None]).clamp(-30.0, 0.0).exp()


class MentionTagger(nn.Module):
    def __init__(self, width: int, settings: BoningKnifeSettings) -> None:
        super().__init__()
        self.settings = settings
        low = settings.boundary_width
        self.start = nn.Sequential(nn.Linear(width, low), nn.GELU())
        self.end = nn.Sequential(nn.Linear(width, low), nn.GELU())
        has_points = settings.start_end_detection
        self.start_point = mlp(low, low, 1) if has_points else None
        self.end_point = mlp(low, low, 1) if has_points else None
        has_entity = settings.mention_tagger and settings.entity_detection
        self.entity = mlp(width, low, 1) if has_entity else None
        self.mention = (
            MentionDetector(low, settings.span_width) if settings.mention_tagger else None
        )

    def forward(self, r: Tensor) -> Detections:
        h_start, h_end = self.start(r), self.end(r)  # equation 4
        entity = _log_odds(self.entity, r)  # equation 8
        return Detections(
            start=_log_odds(self.start_point, h_start),  # equation 6
            end=_log_odds(self.end_point, h_end),
            entity=entity,
            mention=None if self.mention is None else self.mention(h_start, h_end, entity),
        )

    def propose(self, found: Detections, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The candidates (S, 3), and each one's probability of being a mention (S,)."""
        threshold = self.settings.candidate_threshold
        if found.mention is not None:
            scores = to_host(found.mention.sigmoid())
            likely = scores >= threshold
        else:
            # The paper's comparison: any likely start with any likely end.
            assert found.start is not None and found.end is not None
            start, end = to_host(torch.stack([found.start, found.end]).sigmoid())
            scores = start[:, :, None] * end[:, None, :]
            likely = (start >= threshold)[:, :, None] & (end >= threshold)[:, None, :]
        spans = np.argwhere(likely & _real_pairs(lengths, scores.shape[1]))
        limit = self.settings.candidates_per_token
        window, first, last = ops.keep_best(spans, lambda: scores[*spans.T], lengths, limit).T
        return ops.span_rows(window, first, last + 1), scores[window, first, last]

    def loss(self, found: Detections, lengths: np.ndarray, gold: Gold) -> Tensor:
        shape = (len(lengths), next(part for part in found if part is not None).shape[1])
        settled = ops.settled_tokens(gold, shape) & ops.token_mask(lengths, shape[1])
        roles = ops.untyped_roles(gold.mentions, shape).transpose(2, 0, 1)
        losses = [  # equations 7 and 9
            summed_cross_entropy(logits, role, role | settled) / int(lengths.sum())
            for logits, role in zip(found[:3], roles, strict=True)
            if logits is not None
        ]
        if found.mention is not None:  # equation 11
            is_mention = _mark_pairs(gold.mentions, shape)
            known = _real_pairs(lengths, shape[1]) & gold.annotated.all(1).reshape(-1, 1, 1)
            known = (known & ~_mark_pairs(gold.ignored, shape)) | is_mention
            # Mentions grow with N, so a mean over N² pairs gives this task almost no gradient.
            size = int((lengths**2 if self.settings.literal_equations else lengths).sum())
            losses.append(summed_cross_entropy(found.mention, is_mention, known) / size)
        return self_adjusted(torch.stack(losses), self.settings.beta)


def self_adjusted(losses: Tensor, beta: float) -> Tensor:
    """Equations 21 and 22: the sub-tasks that are least learned weigh most."""
    learn_scores = (-torch.expm1(-losses.detach())) ** beta
    return (learn_scores / learn_scores.sum().clamp(min=1e-12) * losses).sum()


def _log_odds(layer: nn.Module | None, states: Tensor) -> Tensor | None:
    return None if layer is None else layer(states)[..., 0]


def _real_pairs(lengths: np.ndarray, n_tokens: int) -> np.ndarray:
    return ops.token_mask(lengths, n_tokens)[:, None, :] & np.tri(n_tokens, dtype=bool).T


def _mark_pairs(spans: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    marks = np.zeros((*shape, shape[1]), dtype=bool)
    marks[spans[:, 0], spans[:, 1], spans[:, 2] - 1] = True
    return marks
