from itertools import combinations

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from spacy_nested_boundary.nn import spans as ops
from spacy_nested_boundary.nn.boundary_aware import TAGS, gold_tags, pair_tags
from spacy_nested_boundary.nn.lstm import BiLSTM
from spacy_nested_boundary.nn.pooling import edges_and_mean, span_means

EVERY_SPAN = [(row, *ends) for row in range(2) for ends in combinations(range(6), 2)]
masks = st.lists(st.booleans(), min_size=10, max_size=10).map(lambda m: np.reshape(m, (2, 5)))


def rows(array):
    return sorted(map(tuple, array.tolist()))


@given(masks, masks, masks)
def test_pair_up(starts, ends, passable):
    assert rows(ops.pair_up(starts, ends, passable)) == [
        (row, i, j)
        for row, i, j in EVERY_SPAN
        if starts[row, i] and ends[row, j - 1] and passable[row, i:j].all()
    ]


@given(st.lists(st.sampled_from(EVERY_SPAN), max_size=6))
def test_roles_and_inner_spans(spans):
    array = np.array(spans, int).reshape(-1, 3)
    roles = ops.untyped_roles(array, (2, 5))
    for row in range(2):
        own = [(i, j) for window, i, j in spans if window == row]
        for token in range(5):
            found = [(i == token, j == token + 1, i <= token < j) for i, j in own]
            assert roles[row, token].tolist() == [any(f[k] for f in found) for k in range(3)]
    assert ops.is_inner(np.array(EVERY_SPAN), array, (2, 5)).tolist() == [
        any(w == row and a <= i and j <= b and b - a > j - i for w, a, b in spans)
        for row, i, j in EVERY_SPAN
    ]


@given(st.lists(st.sampled_from(EVERY_SPAN), unique=True))
def test_neighbours(spans):
    found = ops.neighbours(np.array(spans, int).reshape(-1, 3), 5)
    for (row, i, j), indices in zip(spans, found.tolist(), strict=True):
        nearest_first = [
            [(row, i, end) for end in range(j - 1, i, -1)],
            [(row, i, end) for end in range(j + 1, 6)],
            [(row, start, j) for start in range(i + 1, j)],
            [(row, start, j) for start in range(i - 1, -1, -1)],
        ]
        assert indices == [
            next((spans.index(span) for span in options if span in spans), len(spans))
            for options in nearest_first
        ]


def test_span_representations():
    x, spans = torch.randn(2, 5, 3), np.array(EVERY_SPAN)
    expected = torch.stack(
        [torch.cat([x[row, i], x[row, j - 1], x[row, i:j].mean(0)]) for row, i, j in EVERY_SPAN]
    )
    assert_close(edges_and_mean(x, spans), expected)
    assert_close(span_means(x, spans), expected[:, 6:])


def test_each_b_pairs_with_itself_and_each_later_e():
    tags = gold_tags(np.array([[0, 1, 5, 0], [0, 1, 3, 1], [0, 5, 6, 0]]), (1, 8))
    assert "".join(TAGS[tag] for tag in tags[0]) == "OBEIEBOO"
    tags[0, 7] = TAGS.index("E")  # In the padding.
    assert rows(pair_tags(tags, np.array([7]))) == [(0, 1, 2), (0, 1, 3), (0, 1, 5), (0, 5, 6)]


def test_bilstm_equals_running_each_sequence_alone():
    layer, x, lengths = BiLSTM(3, 4), torch.randn(5, 3, 3), [5, 1, 3]
    states = layer(x, np.array(lengths))
    for row, length in enumerate(lengths):
        own = x[:length, row]
        halves = [layer.rightward(own)[0], layer.leftward(own.flip(0))[0].flip(0)]
        assert_close(states[:length, row], torch.cat(halves, 1))


@given(st.lists(st.sampled_from(EVERY_SPAN), unique=True), st.randoms(use_true_random=False))
def test_each_window_keeps_its_own_best_candidates(spans, random):
    scores = random.sample(range(len(spans)), len(spans))
    array = np.array(spans, int).reshape(-1, 3)
    kept = ops.keep_best(array, lambda: np.array(scores), np.array([3, 2]), per_token=-4)
    ranked = [span for _, span in sorted(zip(scores, spans, strict=True), reverse=True)]
    best = [[span for span in ranked if span[0] == row][:limit] for row, limit in enumerate([4, 8])]
    assert rows(kept) == sorted(best[0] + best[1])
