"""The default head: likely starts and ends propose spans, and a classifier labels them."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from . import spans as ops
from .device import to_device, to_host
from .dropout import Dropout
from .head import Decoded, Gold, Head
from .losses import summed_cross_entropy
from .pooling import edges_and_mean, run_means
from .products import Linear

# Widths up to 8 have their own embeddings; longer ones share.
_WIDTH_BUCKETS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 11, 15, 23, 31, 63])


class DefaultHead(Head):
    def __init__(
        self,
        width: int,
        n_labels: int,
        *,
        hidden_width: int,
        boundary_threshold: float,
        candidates_per_token: float,
        inner_weight: float,
    ) -> None:
        super().__init__()
        self.boundary_threshold = boundary_threshold
        self.candidates_per_token = candidates_per_token
        self.inner_weight = inner_weight
        # Start, end and inside for each label, so a partly annotated text can train its own.
        self.roles = Linear(width, n_labels * 3)
        self.hidden = Linear(3 * width, hidden_width)
        self.widths = nn.Embedding(len(_WIDTH_BUCKETS) + 1, hidden_width)
        self.dropout = Dropout()
        self.labels = Linear(hidden_width, n_labels)
        # Begin at the base rates: most tokens and most spans are not mentions.
        nn.init.constant_(self.roles.bias, -3.5 - math.log(n_labels))
        nn.init.constant_(self.labels.bias, -1.0 - math.log(n_labels))
        nn.init.zeros_(self.widths.weight)

    def loss(self, x: Tensor, lengths: np.ndarray, gold: Gold) -> Tensor:
        shape = (x.shape[0], x.shape[1])
        logits = self.role_logits(x)  # (B, T, L, 3)
        roles = ops.role_probabilities(gold, shape)
        clear = ops.token_mask(lengths, shape[1]) & ~ops.untyped_roles(gold.ignored, shape)[..., 2]
        known = (roles > 0) | (clear[:, :, None] & gold.annotated[:, None])[..., None]
        role_loss = summed_cross_entropy(logits, roles, known)

        # Gold boundaries and the model's own, so that the classifier meets its real errors.
        likely = torch.maximum(logits.detach().sigmoid(), to_device(roles, x.device))
        proposed = self.propose(likely, lengths)
        spans, _, known = ops.training_candidates(proposed, gold, shape[1])
        labels = ops.label_probabilities(spans, gold, shape[1])
        # A teacher's probabilities have had this weight already.
        inner = (labels == 1) & ops.is_inner(spans, gold.mentions, shape)[:, None]
        weights = np.where(inner, self.inner_weight, known)
        label_loss = summed_cross_entropy(self.label_logits(x, lengths, spans), labels, weights)
        return (role_loss + label_loss) / int(lengths.sum())

    def decode(self, x: Tensor, lengths: np.ndarray, threshold: float) -> Decoded:
        spans = self.propose(self.role_logits(x).sigmoid(), lengths)
        scores = self.label_logits(x, lengths, spans).sigmoid()  # (S, L)
        return confident_mentions(spans, scores, threshold)

    def role_logits(self, x: Tensor) -> Tensor:
        return self.roles(x).unflatten(2, (-1, 3))

    def propose(self, roles: Tensor, lengths: np.ndarray) -> np.ndarray:
        start, end, inside = np.minimum(to_host(roles.sum(2)), 1).transpose(2, 0, 1)  # (B, T) each
        # One token that is surely outside every mention rules out all the spans across it.
        passable = ops.token_mask(lengths, roles.shape[1]) & (inside >= self.boundary_threshold / 2)
        spans = ops.pair_up(
            start >= self.boundary_threshold, end >= self.boundary_threshold, passable
        )

        def score() -> np.ndarray:
            window, first, last = spans[:, 0], spans[:, 1], spans[:, 2] - 1
            sums = inside.cumsum(1, dtype=np.float64)
            total = sums[window, last] - sums[window, first] + inside[window, first]
            return start[window, first] * end[window, last] * total / (last - first + 1)

        return ops.keep_best(spans, score, lengths, self.candidates_per_token)

    def label_logits(self, x: Tensor, lengths: np.ndarray, spans: np.ndarray) -> Tensor:
        return self.labels(self.dropout(_gelu(self._span_states(x, lengths, spans))))

    def _span_states(self, x: Tensor, lengths: np.ndarray, spans: np.ndarray) -> Tensor:
        """(S, hidden)"""
        widths = to_device(_WIDTH_BUCKETS.searchsorted(spans[:, 2] - spans[:, 1]), x.device)
        return self.hidden(edges_and_mean(x, spans)) + self.widths(widths)


class ContextHead(DefaultHead):
    """A span also reads the token on each side, and the candidates that share an edge with it.

    Whether "IL-2" is a mention depends on whether "IL-2 gene" is one, and the other way round.
    """

    def __init__(self, width: int, n_labels: int, *, hidden_width: int, **settings: Any) -> None:
        super().__init__(width, n_labels, hidden_width=hidden_width, **settings)
        self.outside = Linear(2 * width, hidden_width, bias=False)
        self.neighbours = Linear(4 * hidden_width, hidden_width, bias=False)
        nn.init.zeros_(self.neighbours.weight)

    def _span_states(self, x: Tensor, lengths: np.ndarray, spans: np.ndarray) -> Tensor:
        window, start, end = spans.T
        beside = np.array([start - 1, end]).T  # (S, 2)
        exists = (beside >= 0) & (beside < lengths[window, None])
        outside = run_means(x, window, beside, exists.astype(np.int64))
        own = super()._span_states(x, lengths, spans) + self.outside(outside)
        table = F.pad(self.dropout(_gelu(own)), (0, 0, 0, 1))  # the last row stands for none
        neighbours = to_device(ops.neighbours(spans, x.shape[1]), x.device)
        return own + self.neighbours(F.embedding(neighbours, table).flatten(1))


def confident_mentions(spans: np.ndarray, scores: Tensor, threshold: float) -> Decoded:
    """Each of `spans` (S, 3), once for each label whose score (S, L) reaches the threshold."""
    found = to_host(scores)
    index, label = (found >= threshold).nonzero()
    return Decoded(ops.span_rows(*spans[index].T, label), found[index, label], spans)


def _gelu(states: Tensor) -> Tensor:
    # Transposed, it bypasses oneDNN, which compiles and keeps a kernel for each number of spans.
    # That is slower, and makes a long stream's memory creep up.
    return F.gelu(states.T).T
