"""Operations on span rows: (window, start, exclusive end), then perhaps a label."""

import torch
from torch import Tensor
from torch.nn import functional as F

from .head import Gold


def token_mask(lengths: Tensor, n_tokens: int) -> Tensor:
    """(B, T), false on padding."""
    return torch.arange(n_tokens, device=lengths.device) < lengths[:, None]


def states_at(x: Tensor, window: Tensor, position: Tensor) -> Tensor:
    """`x[window, position]`, with a much faster backward pass."""
    return x.flatten(0, 1).index_select(0, window * x.shape[1] + position)


def span_means(x: Tensor, spans: Tensor) -> Tensor:
    """(S, W) mean state of each span, at a cost that does not depend on its length."""
    window, start, end = spans[:, :3].unbind(1)
    sums = x.cumsum(1)
    total = states_at(sums, window, end - 1) - states_at(sums, window, start)
    return (total + states_at(x, window, start)) / (end - start)[:, None]


def edges_and_mean(x: Tensor, spans: Tensor) -> Tensor:
    """(S, 3W) each span's first, last and mean state; quicker than `span_means` for few spans."""
    window, start, end = spans[:, :3].unbind(1)
    one = torch.ones_like(window)
    firsts = (window[:, None] * x.shape[1] + torch.stack([start, end - 1, start], 1)).flatten()
    sizes = torch.stack([one, one, end - start], 1).flatten()
    bag = torch.repeat_interleave(sizes)
    offsets = sizes.cumsum(0) - sizes
    tokens = (firsts - offsets)[bag] + torch.arange(len(bag), device=x.device)
    sums = F.embedding_bag(tokens, x.flatten(0, 1), offsets, mode="sum")
    return (sums / sizes[:, None]).view(len(spans), 3 * x.shape[2])


def token_roles(mentions: Tensor, shape: tuple[int, int], n_labels: int) -> Tensor:
    """(B, T, L, 3): whether a token starts, ends, and lies in a mention of each label."""
    window, start, end, label = mentions.unbind(1)
    one = torch.ones_like(window)
    starts = one.new_zeros(*shape, n_labels).index_put_((window, start, label), one, True)
    ends = one.new_zeros(*shape, n_labels).index_put_((window, end - 1, label), one, True)
    inside = (starts - ends).cumsum(1) + ends
    return torch.stack([starts, ends, inside], dim=-1) > 0


def role_probabilities(gold: Gold, shape: tuple[int, int]) -> Tensor:
    """(B, T, L, 3): `token_roles` as numbers, where mentions may be less than certain."""
    window, start, end, label = gold.mentions.unbind(1)
    weights = _probabilities(gold)
    zeros = weights.new_zeros(*shape, gold.annotated.shape[1])
    starts = zeros.index_put((window, start, label), weights, True)
    ends = zeros.index_put((window, end - 1, label), weights, True)
    inside = (starts - ends).cumsum(1) + ends
    return torch.stack([starts, ends, inside], dim=-1).clamp(0.0, 1.0)


def label_probabilities(spans: Tensor, gold: Gold, n_tokens: int) -> Tensor:
    """(S, L) for `spans` as `training_candidates` gives them."""
    weights = _probabilities(gold)
    rows = torch.searchsorted(_span_ids(spans, n_tokens), _span_ids(gold.mentions, n_tokens))
    zeros = weights.new_zeros(len(spans), gold.annotated.shape[1])
    return zeros.index_put_((rows, gold.mentions[:, 3]), weights)


def _probabilities(gold: Gold) -> Tensor:
    if gold.probabilities is None:
        return torch.ones(len(gold.mentions), device=gold.mentions.device)
    return gold.probabilities


def _span_ids(spans: Tensor, n_tokens: int) -> Tensor:
    return (spans[:, 0] * (n_tokens + 1) + spans[:, 1]) * (n_tokens + 1) + spans[:, 2]


def untyped_roles(spans: Tensor, shape: tuple[int, int]) -> Tensor:
    """(B, T, 3): `token_roles` without regard to labels."""
    return token_roles(F.pad(spans[:, :3], (0, 1)), shape, 1)[:, :, 0]


def settled_tokens(gold: Gold, shape: tuple[int, int]) -> Tensor:
    """(B, T), true where the gold shows every mention that touches the token."""
    return gold.annotated.all(1, keepdim=True) & ~untyped_roles(gold.ignored, shape)[..., 2]


def pair_up(starts: Tensor, ends: Tensor, passable: Tensor) -> Tensor:
    """(S, 3) spans from each start to each end at or after it, over passable tokens only.

    All three are (B, T) masks; `passable` must be false on padding.
    """
    # One more column closes each row, so that the rows can be searched as one sequence.
    row_size = starts.shape[1] + 1
    first, last, barriers = (
        F.pad(mask, (0, 1), value=closing).flatten().nonzero()[:, 0]
        for mask, closing in ((starts, False), (ends, False), (~passable, True))
    )
    low = torch.searchsorted(last, first)
    counts = torch.searchsorted(last, barriers[torch.searchsorted(barriers, first)]) - low
    owner = torch.repeat_interleave(counts)
    first, last = first[owner], last[low[owner] + ranks(owner)]
    return torch.stack([first // row_size, first % row_size, last % row_size + 1], dim=1)


def ranks(groups: Tensor) -> Tensor:
    """Each item's place within its group, given sorted group ids."""
    groups = groups.contiguous()
    return torch.arange(len(groups), device=groups.device) - torch.searchsorted(groups, groups)


def keep_best(spans: Tensor, scores: Tensor, lengths: Tensor, per_token: float) -> Tensor:
    """Bound each window's candidates by its own length, so that batching changes nothing."""
    # The constant lets a short window hold all of its spans.
    limits = lengths * per_token + 16
    order = scores.argsort(descending=True, stable=True)
    spans = spans[order[spans[order, 0].argsort(stable=True)]]
    return spans[ranks(spans[:, 0]) < limits[spans[:, 0]]]


def training_candidates(
    proposed: Tensor, gold: Gold, n_tokens: int
) -> tuple[Tensor, Tensor, Tensor]:
    """The proposed spans and the gold ones, sorted, less those that gold says to ignore.

    Returns spans (S, 3), their labels (S, L), and which of those entries are known (S, L).
    """
    base = n_tokens + 1
    proposed_ids, gold_ids = _span_ids(proposed, n_tokens), _span_ids(gold.mentions, n_tokens)
    proposed_ids = proposed_ids[~torch.isin(proposed_ids, _span_ids(gold.ignored, n_tokens))]
    ids, index = torch.cat([gold_ids, proposed_ids]).unique(return_inverse=True)
    spans = torch.stack([ids // base**2, ids // base % base, ids % base], dim=1)
    labels = gold.annotated.new_zeros(len(ids), gold.annotated.shape[1])
    labels[index[: len(gold_ids)], gold.mentions[:, 3]] = True
    return spans, labels, labels | gold.annotated[spans[:, 0]]


def neighbours(spans: Tensor, n_tokens: int) -> Tensor:
    """(S, 4) the next shorter and next longer span with the same start, then with the same end.

    Each is an index into `spans`, which must be distinct, or S where there is none.
    """
    window, start, end = spans[:, :3].unbind(1)
    found = spans.new_full((4, len(spans)), len(spans))
    for (shorter, longer), edge in zip(found.split(2), (start, end - 1), strict=True):
        group = window * n_tokens + edge
        order = (group * (n_tokens + 1) + end - start).argsort()
        first, second = order[:-1], order[1:]
        is_pair = group[first] == group[second]
        shorter[second] = torch.where(is_pair, first, len(spans))
        longer[first] = torch.where(is_pair, second, len(spans))
    return found.T


def is_inner(spans: Tensor, mentions: Tensor, shape: tuple[int, int]) -> Tensor:
    """(S,) whether a longer one of `mentions` contains the span."""
    reach = mentions.new_zeros(shape[0] * shape[1])  # the furthest end from each start
    reach.scatter_reduce_(0, mentions[:, 0] * shape[1] + mentions[:, 1], mentions[:, 2], "amax")
    reach = reach.view(shape)
    reach_from_earlier = F.pad(reach.cummax(1).values, (1, 0))
    window, start, end = spans[:, :3].unbind(1)
    return (reach[window, start] > end) | (reach_from_earlier[window, start] >= end)
