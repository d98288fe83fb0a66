"""Zheng et al. (2019), "A Boundary-aware Neural Model for Nested Named Entity Recognition".

Sections 3.3 to 3.5. Equations 1 to 6 are `ZhengEncoder`.
"""

import torch
from torch import Tensor, nn

from . import spans as ops
from .crf import CRF
from .head import Decoded, Gold, Head
from .one_label import best_labels, label_loss, softmax_loss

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

    def loss(self, x: Tensor, lengths: Tensor, gold: Gold) -> Tensor:
        shape = (x.shape[0], x.shape[1])
        for_tags, for_regions = self._split(x)
        tags = gold_tags(gold.mentions, shape)
        # Where the gold is incomplete, a missing mention may give a token any tag that wins.
        rank = torch.arange(len(TAGS), device=x.device)
        unsure = ~ops.settled_tokens(gold, shape)[..., None]
        allowed = (rank == tags[..., None]) | (unsure & (rank > tags[..., None]))
        logits = self.tagger(for_tags)  # (B, T, 4)
        if self.crf is None:  # equations 8 and 9
            tag_losses = softmax_loss(logits, allowed)[ops.token_mask(lengths, shape[1])]
        else:
            tag_losses = self.crf.loss(logits, lengths, allowed)

        # Section 3.5: in training, the regions come from the gold boundaries.
        regions, labels, known = ops.training_candidates(pair_tags(tags, lengths), gold, shape[1])
        region_logits = self.classifier(ops.span_means(for_regions, regions))  # equation 10
        region_loss = label_loss(region_logits, labels, known)  # equation 12
        tag_loss = tag_losses.sum() / lengths.sum()
        return self.alpha * tag_loss + (1 - self.alpha) * region_loss  # equation 13

    def decode(self, x: Tensor, lengths: Tensor, threshold: float) -> Decoded:
        regions = pair_tags(self.tags(x, lengths), lengths)
        states = self._split(x)[1]
        logits = [
            self.classifier(ops.span_means(states, part))
            for part in regions.split(_REGIONS_AT_ONCE)
        ]
        return best_labels(regions, torch.cat(logits).softmax(1), threshold)

    def tags(self, x: Tensor, lengths: Tensor) -> Tensor:
        """(B, T) predicted indices into `TAGS`."""
        logits = self.tagger(self._split(x)[0])
        return logits.argmax(2) if self.crf is None else self.crf.decode(logits, lengths)

    def _split(self, x: Tensor) -> tuple[Tensor, ...]:
        return (x, x) if self.multitask else x.chunk(2, dim=2)


class ExhaustiveHead(Head):
    """The paper's baseline: no tagger, and every region up to `max_length` is classified."""

    def __init__(self, width: int, n_labels: int, *, max_length: int) -> None:
        super().__init__()
        self.max_length = max_length
        # With no tagger to place a region's edges, the classifier has to see them.
        self.classifier = nn.Sequential(nn.ReLU(), nn.Linear(3 * width, 1 + n_labels))

    def loss(self, x: Tensor, lengths: Tensor, gold: Gold) -> Tensor:
        regions, labels, known = ops.training_candidates(
            self._regions(x, lengths), gold, x.shape[1]
        )
        return label_loss(self.classifier(ops.edges_and_mean(x, regions)), labels, known)

    def decode(self, x: Tensor, lengths: Tensor, threshold: float) -> Decoded:
        regions = self._regions(x, lengths)
        logits = [
            self.classifier(ops.edges_and_mean(x, part)) for part in regions.split(_REGIONS_AT_ONCE)
        ]
        return best_labels(regions, torch.cat(logits).softmax(1), threshold)

    def _regions(self, x: Tensor, lengths: Tensor) -> Tensor:
        starts = torch.arange(x.shape[1], device=x.device)
        ends = starts[:, None] + torch.arange(1, self.max_length + 1, device=x.device)
        window, start, extra = (ends <= lengths[:, None, None]).nonzero().unbind(1)
        return torch.stack([window, start, start + extra + 1], dim=1)


def gold_tags(mentions: Tensor, shape: tuple[int, int]) -> Tensor:
    """(B, T) one tag for each token; B wins over E, and E over I."""
    starts, ends, inside = ops.untyped_roles(mentions, shape).unbind(2)
    return torch.where(starts, BEGIN, torch.where(ends, END, inside * INSIDE))


def pair_tags(tags: Tensor, lengths: Tensor) -> Tensor:
    """Section 3.4: (S, 3) each B with itself and with each later E."""
    real = ops.token_mask(lengths, tags.shape[1])
    begins = (tags == BEGIN) & real
    single = begins.nonzero()
    single = torch.cat([single, single[:, 1:] + 1], dim=1)
    return torch.cat([single, ops.pair_up(begins, tags == END, real)])
