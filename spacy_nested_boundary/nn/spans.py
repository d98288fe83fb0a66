"""Operations on span rows: (window, start, exclusive end), then perhaps a label."""

from collections.abc import Callable

import numpy as np

from .head import Gold


def token_mask(lengths: np.ndarray, n_tokens: int) -> np.ndarray:
    """(B, T), false on padding."""
    return np.arange(n_tokens) < lengths[:, None]


def span_rows(*columns: np.ndarray) -> np.ndarray:
    return np.array(columns).T


def role_probabilities(gold: Gold, shape: tuple[int, int]) -> np.ndarray:
    """(B, T, L, 3): how surely a token starts, ends, and lies in a mention of each label."""
    size = (*shape, gold.annotated.shape[1])
    return _role_sums(gold.mentions, _probabilities(gold), size).clip(0.0, 1.0)


def untyped_roles(spans: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """(B, T, 3): whether a token starts, ends, and lies in one of `spans`."""
    unlabelled = span_rows(*spans.T[:3], np.zeros(len(spans), np.int64))
    return _role_sums(unlabelled, np.ones(len(spans), np.float32), (*shape, 1))[:, :, 0] > 0


def _role_sums(mentions: np.ndarray, weights: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    window, start, end, label = mentions.T
    starts, ends = np.zeros((2, *size))
    np.add.at(starts, (window, start, label), weights)
    np.add.at(ends, (window, end - 1, label), weights)
    inside = (starts - ends).cumsum(1) + ends
    return np.stack([starts, ends, inside], axis=-1, dtype=np.float32)


def label_probabilities(spans: np.ndarray, gold: Gold, n_tokens: int) -> np.ndarray:
    """(S, L) for `spans` as `training_candidates` gives them."""
    rows = np.searchsorted(_span_ids(spans, n_tokens), _span_ids(gold.mentions, n_tokens))
    labels = np.zeros((len(spans), gold.annotated.shape[1]), np.float32)
    labels[rows, gold.mentions[:, 3]] = _probabilities(gold)
    return labels


def _probabilities(gold: Gold) -> np.ndarray:
    if gold.probabilities is None:
        return np.ones(len(gold.mentions), np.float32)
    return gold.probabilities


def _span_ids(spans: np.ndarray, n_tokens: int) -> np.ndarray:
    return (spans[:, 0] * (n_tokens + 1) + spans[:, 1]) * (n_tokens + 1) + spans[:, 2]


def settled_tokens(gold: Gold, shape: tuple[int, int]) -> np.ndarray:
    """(B, T), true where the gold shows every mention that touches the token."""
    return gold.annotated.all(1, keepdims=True) & ~untyped_roles(gold.ignored, shape)[..., 2]


def pair_up(starts: np.ndarray, ends: np.ndarray, passable: np.ndarray) -> np.ndarray:
    """(S, 3) spans from each start to each end at or after it, over passable tokens only.

    All three are (B, T) masks; `passable` must be false on padding.
    """
    # One more column closes each row, so that the rows can be searched as one sequence.
    row_size = starts.shape[1] + 1
    masks = np.zeros((3, len(starts), row_size), dtype=bool)
    masks[0, :, :-1], masks[1, :, :-1], masks[2, :, :-1] = starts, ends, passable
    first, last, barriers = (mask.ravel().nonzero()[0] for mask in (*masks[:2], ~masks[2]))
    low = last.searchsorted(first)
    counts = last.searchsorted(barriers[barriers.searchsorted(first)]) - low
    window, first = np.divmod(first.repeat(counts), row_size)
    return span_rows(window, first, last[ranges(low, counts)] % row_size + 1)


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """`sizes[i]` numbers counting up from each `starts[i]`, end to end."""
    shifts = (starts - sizes.cumsum() + sizes).repeat(sizes)
    return shifts + np.arange(len(shifts))


def ranks(groups: np.ndarray) -> np.ndarray:
    """Each item's place within its group, given sorted group ids."""
    return np.arange(len(groups)) - groups.searchsorted(groups)


def keep_best(
    spans: np.ndarray, score: Callable[[], np.ndarray], lengths: np.ndarray, per_token: float
) -> np.ndarray:
    """Bound each window's candidates by its own length, so that batching changes nothing."""
    # The constant lets a short window hold all of its spans.
    limits = lengths * per_token + 16
    if (np.bincount(spans[:, 0], minlength=len(lengths)) <= limits).all():
        return spans
    spans = spans[np.lexsort((-score(), spans[:, 0]))]
    return spans[ranks(spans[:, 0]) < limits[spans[:, 0]]]


def training_candidates(
    proposed: np.ndarray, gold: Gold, n_tokens: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The proposed spans and the gold ones, sorted, less those that gold says to ignore.

    Returns spans (S, 3), their labels (S, L), and which of those entries are known (S, L).
    """
    base = n_tokens + 1
    proposed_ids, gold_ids = _span_ids(proposed, n_tokens), _span_ids(gold.mentions, n_tokens)
    proposed_ids = proposed_ids[~np.isin(proposed_ids, _span_ids(gold.ignored, n_tokens))]
    ids, index = np.unique(np.concatenate([gold_ids, proposed_ids]), return_inverse=True)
    spans = span_rows(ids // base**2, ids // base % base, ids % base)
    labels = np.zeros((len(ids), gold.annotated.shape[1]), dtype=bool)
    labels[index[: len(gold_ids)], gold.mentions[:, 3]] = True
    return spans, labels, labels | gold.annotated[spans[:, 0]]


def neighbours(spans: np.ndarray, n_tokens: int) -> np.ndarray:
    """(S, 4) the next shorter and next longer span with the same start, then with the same end.

    Each is an index into `spans`, which must be distinct, or S where there is none.
    """
    window, start, end = spans.T[:3]
    found = np.full((len(spans), 4), len(spans))
    for column, edge in (0, start), (2, end - 1):
        group = window * n_tokens + edge
        order = np.lexsort((end - start, group))
        group = group[order]
        (pairs,) = (group[:-1] == group[1:]).nonzero()
        shorter, longer = order[pairs], order[pairs + 1]
        found[longer, column], found[shorter, column + 1] = shorter, longer
    return found


def is_inner(spans: np.ndarray, mentions: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """(S,) whether a longer one of `mentions` contains the span."""
    reach = np.zeros(shape, np.int64)  # the furthest end from each start
    np.maximum.at(reach, (mentions[:, 0], mentions[:, 1]), mentions[:, 2])
    reach_from_earlier = np.pad(np.maximum.accumulate(reach, axis=1), ((0, 0), (1, 0)))
    window, start, end = spans.T[:3]
    return (reach[window, start] > end) | (reach_from_earlier[window, start] >= end)
