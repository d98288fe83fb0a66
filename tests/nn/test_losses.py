"""Losses against values worked out on paper."""

from math import exp, log, sqrt

import numpy as np
import pytest
import torch

from spacy_nested_boundary.nn.boningknife import BoningKnifeSettings
from spacy_nested_boundary.nn.boningknife.tagger import Detections, MentionTagger
from spacy_nested_boundary.nn.default_head import DefaultHead
from spacy_nested_boundary.nn.head import Gold
from spacy_nested_boundary.nn.imitation import Imitation


def gold(*mentions, probabilities=None):
    rows = np.array([[0, start, end, 0] for start, end in mentions])
    return Gold(rows, rows[:0, :3], np.ones((1, 1), bool), probabilities)


def log_odds(*probabilities):
    return torch.tensor([probabilities]).logit()


@pytest.mark.parametrize(("is_literal", "pair_divisor"), [(True, 4), (False, 2)])
def test_mention_tagger(is_literal, pair_divisor):
    switches = """entity_detection start_end_detection neighbor_attention two_level_attention
        focus_attention mention_tagger"""
    sizes = "max_tokens attention_heads boundary_width span_width focus_window neighbor_window"
    settings = BoningKnifeSettings(
        **dict.fromkeys(sizes.split(), 2),
        **dict.fromkeys(switches.split(), True),
        beta=0.5,
        candidate_threshold=0.05,
        candidates_per_token=2.0,
        literal_equations=is_literal,
    )
    # Two tokens, which are one mention. The pair that ends before it starts must not count.
    found = Detections(
        start=log_odds(0.8, 0.4),
        end=log_odds(0.1, 0.5),
        entity=log_odds(0.9, 0.7),
        mention=log_odds([0.2, 0.6], [0.99, 0.3]),
    )
    parts = [
        -log(0.8 * 0.6) / 2,
        -log(0.9 * 0.5) / 2,
        -log(0.9 * 0.7) / 2,
        -log(0.8 * 0.6 * 0.7) / pair_divisor,
    ]
    weights = [sqrt(1 - exp(-part)) for part in parts]
    expected = sum(weight * part for weight, part in zip(weights, parts, strict=True)) / sum(
        weights
    )
    loss = MentionTagger(4, settings).loss(found, np.array([2]), gold((0, 2)))
    assert loss.item() == pytest.approx(expected, rel=1e-5)


def constant_head(inner_weight):
    """Gives every role and every label the probability 1/4."""
    settings = {"hidden_width": 2, "boundary_threshold": 0.05, "candidates_per_token": 2.0}
    head = DefaultHead(2, 1, inner_weight=inner_weight, **settings)
    for layer in (head.roles, head.labels):
        torch.nn.init.zeros_(layer.weight)
        torch.nn.init.constant_(layer.bias, -log(3))
    return head


@pytest.mark.parametrize("weight", [1.0, 3.0])
def test_inner_weight_counts_for_inner_mentions_only(weight):
    # Five of the six roles hold. Of three candidates, one is outer, one inner and one no mention.
    expected = -((5 + 1 + weight) * log(1 / 4) + 2 * log(3 / 4)) / 2
    loss = constant_head(weight).loss(torch.zeros(1, 2, 2), np.array([2]), gold((0, 2), (0, 1)))
    assert loss.item() == pytest.approx(expected, rel=1e-5)


def test_a_teacher_s_mention_is_learned_as_its_probability():
    taught = gold((0, 1), probabilities=np.array([0.6]))
    loss = constant_head(3.0).loss(torch.zeros(1, 1, 2), np.array([1]), taught)
    assert loss.item() == pytest.approx(-4 * (0.6 * log(1 / 4) + 0.4 * log(3 / 4)), rel=1e-5)


def test_imitation_asks_only_for_what_the_states_lack():
    torch.manual_seed(0)
    states, unrelated = torch.randn(500, 8), torch.randn(500, 2)
    held = states @ torch.randn(8, 2)
    targets = held + unrelated
    satisfied, wanting = (Imitation().gradient(states, y).norm() for y in (held, targets))
    assert satisfied < 0.01 * wanting
    moved = states - 0.001 * Imitation().gradient(states, targets)
    before, after = (
        torch.linalg.lstsq(x, targets, driver="gels").residuals for x in (states, moved)
    )
    assert (after < before).all()
