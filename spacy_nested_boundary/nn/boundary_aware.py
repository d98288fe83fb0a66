"""Zheng et al. (2019), "A Boundary-aware Neural Model for Nested Named Entity Recognition".

Sections 3.3 to 3.5. Equations 1 to 6 are `ZhengEncoder`.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from . import spans as ops
from .crf import CRF
from .device import to_device, to_host
from .head import Decoded, Gold, Head
from .losses import softmax_loss
from .one_label import best_labels, label_loss
from .pooling import edges_and_mean, span_means

# Where mentions disagree about a token, the later tag wins.
TAGS = "OIEB"
OUTSIDE, INSIDE, END, BEGIN = range(len(TAGS))

# Pairing is quadratic, so an untrained tagger can propose very many regions.
_REGIONS_AT_ONCE = 16384


class BoundaryAwareHead(Head):
    """With `multitask` off, `x` is the states of two encoders, one for each task."""

    def __init__(
        self, width: int, n_labels: int, *, alpha: float, crf: bool, multitask: bool
    ) -> None:
        super().__init__()
        self.alpha = alpha
        self.multitask = multitask
        width = width if multitask else width // 2
        self.tagger = nn.Sequential(nn.ReLU(), nn.Linear(width, len(TAGS)))  # equation 7
        self.crf = CRF(len(TAGS)) if crf else None
        self.classifier = nn.Sequential(nn.ReLU(), nn.Linear(width, 1 + n_labels))  # equation 11

    def loss(self, x: Tensor, lengths: np.ndarray, gold: Gold) -> Tensor:
        shape = (x.shape[0], x.shape[1])
        for_tags, for_regions = self._split(x)
        tags = gold_tags(gold.mentions, shape)
        # Where the gold is incomplete, a missing mention may give a token any tag that wins.
        rank = np.arange(len(TAGS))
        unsure = ~ops.settled_tokens(gold, shape)[..., None]
        allowed = (rank == tags[..., None]) | (unsure & (rank > tags[..., None]))
        logits = self.tagger(for_tags)  # (B, T, 4)
        if self.crf is None:  # equations 8 and 9
            real = to_device(ops.token_mask(lengths, shape[1]), x.device)
            tag_losses = softmax_loss(logits, allowed) * real
        else:
            tag_losses = self.crf.loss(
                logits, *(to_device(a, x.device) for a in (lengths, allowed))
            )

        # Section 3.5: in training, the regions come from the gold boundaries.
        regions, labels, known = ops.training_candidates(pair_tags(tags, lengths), gold, shape[1])
        region_logits = self.classifier(span_means(for_regions, regions))  # equation 10
        region_loss = label_loss(region_logits, labels, known)  # equation 12
        tag_loss = tag_losses.sum() / int(lengths.sum())
        return self.alpha * tag_loss + (1 - self.alpha) * region_loss  # equation 13

    def decode(self, x: Tensor, lengths: np.ndarray, threshold: float) -> Decoded:
        regions = pair_tags(self.tags(x, lengths), lengths)
        states = self._split(x)[1]
        return _classify(regions, lambda part: self.classifier(span_means(states, part)), threshold)

    def tags(self, x: Tensor, lengths: np.ndarray) -> np.ndarray:
        """(B, T) predicted indices into `TAGS`."""
        logits = self.tagger(self._split(x)[0])
        if self.crf is None:
            return to_host(logits.argmax(2))
        return to_host(self.crf.decode(logits, to_device(lengths, x.device)))

    def _split(self, x: Tensor) -> tuple[Tensor, ...]:
        return (x, x) if self.multitask else x.chunk(2, dim=2)


class ExhaustiveHead(Head):
    """The paper's baseline: no tagger, and every region up to `max_length` is classified."""

    def __init__(self, width: int, n_labels: int, *, max_length: int) -> None:
        super().__init__()
        self.max_length = max_length
        # With no tagger to place a region's edges, the classifier has to see them.
        self.classifier = nn.Sequential(nn.ReLU(), nn.Linear(3 * width, 1 + n_labels))

    def loss(self, x: Tensor, lengths: np.ndarray, gold: Gold) -> Tensor:
        regions, labels, known = ops.training_candidates(self._regions(lengths), gold, x.shape[1])
        return label_loss(self.classifier(edges_and_mean(x, regions)), labels, known)

    def decode(self, x: Tensor, lengths: np.ndarray, threshold: float) -> Decoded:
        return _classify(
            self._regions(lengths), lambda part: self.classifier(edges_and_mean(x, part)), threshold
        )

    def _regions(self, lengths: np.ndarray) -> np.ndarray:
        ends = np.arange(lengths.max())[:, None] + np.arange(1, self.max_length + 1)
        window, start, extra = (ends <= lengths[:, None, None]).nonzero()
        return ops.span_rows(window, start, start + extra + 1)


def _classify(
    regions: np.ndarray, logits_of: Callable[[np.ndarray], Tensor], threshold: float
) -> Decoded:
    parts = np.array_split(regions, 1 + len(regions) // _REGIONS_AT_ONCE)
    logits = torch.cat([logits_of(part) for part in parts])
    return best_labels(regions, to_host(logits.softmax(1)), threshold)


def gold_tags(mentions: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """(B, T) one tag for each token; B wins over E, and E over I."""
    starts, ends, inside = ops.untyped_roles(mentions, shape).transpose(2, 0, 1)
    return np.select([starts, ends, inside], [BEGIN, END, INSIDE], OUTSIDE)


def pair_tags(tags: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Section 3.4: (S, 3) each B with itself and with each later E."""
    real = ops.token_mask(lengths, tags.shape[1])
    begins = (tags == BEGIN) & real
    window, start = begins.nonzero()
    single = ops.span_rows(window, start, start + 1)
    return np.concatenate([single, ops.pair_up(begins, tags == END, real)])
