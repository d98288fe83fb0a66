"""BoningKnife's shortcuts against the equations, written out one token or span at a time."""

import math
from itertools import combinations, product

import numpy as np
import pytest
import torch
from torch.nn import functional as F
from torch.testing import assert_close

from spacy_nested_boundary.nn.boningknife import BoningKnifeSettings
from spacy_nested_boundary.nn.boningknife.attention import DualInfoAttention
from spacy_nested_boundary.nn.boningknife.classifier import TypeClassifier
from spacy_nested_boundary.nn.boningknife.tagger import MentionDetector, self_adjusted

WIDTH = 8


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def attend(block, states, query, visible):
    """Equation 2 for the token `query` of one sentence, which sees the tokens `visible`."""
    normed = block.norm(states)
    keys, values = block.key_value(normed[list(visible)]).chunk(2, dim=1)
    parts = (part.chunk(block.n_heads, -1) for part in (block.query(normed[query]), keys, values))
    heads = [(k @ q / math.sqrt(len(q))).softmax(0) @ v for q, k, v in zip(*parts, strict=True)]
    return block.output(torch.cat(heads)) + states[query]


def test_dual_info_attention():
    layer = DualInfoAttention(WIDTH, 2, focus_window=1)
    b = torch.randn(3, 7, WIDTH)
    lengths, entities = [7, 4, 1], [{0, 5}, set(), {0}]
    real = torch.arange(7) < torch.tensor(lengths)[:, None]
    is_entity = torch.tensor([[i in row for i in range(7)] for row in entities])
    r = layer(b, layer.attend_globally(b, real), real, is_entity)
    for row, length in enumerate(lengths):
        for i in range(length):
            if i in entities[row]:
                focus = [j for j in range(length) if j != i]
            else:
                focus = [j for j in range(length) if j in entities[row] or abs(i - j) <= 1]
            halves = [
                attend(layer.global_block, b[row], i, range(length)),
                attend(layer.focus_block, b[row], i, focus),
            ]
            assert_close(r[row, i], layer.merge(torch.cat(halves)))


def test_type_classifier():
    settings = BoningKnifeSettings(6, 2, 4, 4, 1, 2, 0.5, 0.1, 2.0, *[True] * 6)
    layer = TypeClassifier(WIDTH, 3, settings)
    r, lengths = torch.randn(3, 8, WIDTH), [6, 2, 3]
    spans = [(row, *ends) for row in (0, 2) for ends in combinations(range(lengths[row] + 1), 2)]
    logits = layer(r, np.array(lengths), np.array(spans))
    for found, (row, start, end) in zip(logits, spans, strict=True):
        h = layer.with_position(torch.cat([r[row], layer.positions], 1))
        first, last, sep = start + 1, end, lengths[row] + 1
        inside = range(first, last + 1)
        around = [j for j in range(sep + 1) if j not in inside and first - 2 <= j <= last + 2]
        mention = [attend(layer.mention.block, h, i, inside) for i in (first, last)]
        neighbor = [attend(layer.neighbor.block, h, i, around) for i in (first - 1, last + 1)]
        levels = [
            layer.sentence(torch.cat([r[row, 0], r[row, sep]])),
            layer.edges(torch.cat([h[first], h[last]])),
            layer.mention.merge(torch.cat(mention)),
            layer.neighbor.merge(torch.cat(neighbor)),
        ]
        assert_close(found, layer.types(layer.merge(torch.cat(levels))))


def test_mention_detector():
    layer = MentionDetector(3, 5)
    h_start, h_end, entity = torch.randn(1, 4, 3), torch.randn(1, 4, 3), torch.randn(1, 4)
    logits = layer(h_start, h_end, entity)[0]
    u = layer.biaffine
    for i, j in product(range(4), repeat=2):
        if i <= j:
            start, end = h_start[0, i], h_end[0, j]
            span = torch.einsum("i,ijh,j->h", start, u[:3, :3], end)
            span = span + start @ u[:3, 3] + end @ u[3, :3] + u[3, 3]
            span = span * entity[0, i : j + 1].sigmoid().prod()
            assert_close(logits[i, j], layer.output(F.gelu(layer.hidden(span)))[0])


def test_self_adjusting_weights_favour_what_is_least_learned():
    losses = torch.tensor([0.1, 2.0], requires_grad=True)
    self_adjusted(losses, beta=0.5).backward()
    scores = torch.tensor([1 - math.exp(-0.1), 1 - math.exp(-2.0)]).sqrt()
    assert_close(losses.grad, scores / scores.sum())
