"""The contract that every head, under every switch, keeps with the pipe."""

import math
import pickle
from functools import cache

import numpy as np
import pytest
import spacy
import torch
from thinc.api import Adam

from spacy_nested_boundary.nn.head import Gold
from tests.helpers import (
    HEADS,
    MAYOR,
    MAYOR_MENTIONS,
    NAME,
    architecture,
    blank,
    example,
    mentions,
    scores,
    train,
    trained,
)

ABLATIONS = (
    "entity_detection",
    "start_end_detection",
    "neighbor_attention",
    "two_level_attention",
    "focus_attention",
    "mention_tagger",
)
VARIANTS = {
    **{head: (head, {}) for head in HEADS},
    "default_v1": ("default", architecture("DefaultHead")),
    "boningknife_v2": ("boningknife", architecture("BoningKnife", 2, mixed_precision=False)),
    "ensemble": ("default", {"members": 2}),
    "crf": ("boundary_aware", {"crf": True}),
    "pipeline": ("boundary_aware", {"multitask": False}),
    "exhaustive": ("boundary_aware", {"exhaustive_length": 5}),
    **{f"no_{switch}": ("boningknife", {switch: False}) for switch in ABLATIONS},
}
TEXTS = [MAYOR, "", "York", " ", f"Then {MAYOR} {MAYOR} They left.", "the mayor of New York"]


@cache
def learned(variant):
    head, model = VARIANTS[variant]
    return trained([(MAYOR, MAYOR_MENTIONS)], head, model=model, threshold=0.3)


def assert_same(docs, others):
    for doc, other in zip(docs, others, strict=True):
        assert mentions(doc) == mentions(other)
        assert scores(doc) == pytest.approx(scores(other), abs=1e-4)


every_variant = pytest.mark.parametrize("variant", VARIANTS)
every_head = pytest.mark.parametrize("head", HEADS)


@every_variant
def test_learns(variant):
    doc = learned(variant)(MAYOR)
    assert mentions(doc) == MAYOR_MENTIONS
    assert all(0.3 <= score <= 1 for score in scores(doc))


@every_variant
def test_reloads_from_disk(variant, tmp_path):
    nlp = learned(variant)
    nlp.to_disk(tmp_path)
    assert_same(spacy.load(tmp_path).pipe(TEXTS), nlp.pipe(TEXTS))


@every_head
def test_reloads_from_bytes_and_pickle(head):
    nlp = learned(head)
    assert_same(blank(head, threshold=0.3).from_bytes(nlp.to_bytes()).pipe(TEXTS), nlp.pipe(TEXTS))
    assert_same(pickle.loads(pickle.dumps(nlp)).pipe(TEXTS), nlp.pipe(TEXTS))


@every_variant
def test_ignores_padding_and_batch_size(variant):
    nlp = learned(variant)
    for batch_size in (2, 100):
        assert_same(nlp.pipe(TEXTS, batch_size=batch_size), map(nlp, TEXTS))


@every_variant
def test_padding_does_not_change_the_loss(variant):
    nlp = learned(variant)
    head = nlp.get_pipe(NAME).model.shims[0].module(False)
    rows = np.array([[0, 1, 3, 0], [1, 0, 2, 1]])
    gold = Gold(rows, rows[:0, :3], np.ones((2, 2), bool))
    x = torch.randn(2, 7, nlp.get_pipe(NAME).model.shims[0].cfg["width"])
    lengths = np.array([5, 2])
    noisy = x.clone()
    noisy[0, 5:] = noisy[1, 2:] = 9.0
    assert head.loss(noisy, lengths, gold).item() == pytest.approx(
        head.loss(x[:, :5], lengths, gold).item(), rel=1e-4
    )


@every_variant
def test_edge_cases_train_without_nan(variant):
    head, model = VARIANTS[variant]
    nlp = blank(head, model=model, threshold=0.0)
    data = [
        ("", []),
        (" ", []),
        ("York", [(0, 1, "LOC")]),
        ("New York", [(0, 2, "LOC")]),
        ("no mention here", []),
        ("not annotated", None),
    ]
    examples = [example(nlp, text, gold) for text, gold in data]
    optimizer = nlp.initialize(lambda: examples)
    for batch in [examples, *([one] for one in examples)]:
        assert math.isfinite(nlp.update(batch, sgd=optimizer)[NAME])
    weights = nlp.get_pipe(NAME).model.shims[0].module(False).parameters()
    assert all(weight.isfinite().all() for weight in weights)
    for doc in nlp.pipe(text for text, _ in data):
        assert all(0 <= score <= 1 for score in scores(doc))


@every_variant
def test_makes_no_tensor_on_the_default_device(variant):
    """On a GPU, such a tensor would be on the CPU. The meta device stands in for that."""
    head, model = VARIANTS[variant]
    runs, weights = [], learned(variant).get_pipe(NAME).to_bytes()
    for device in ("cpu", "meta"):
        nlp = blank(head, model=model, threshold=0.0)
        nlp.get_pipe(NAME).from_bytes(weights)
        examples = [example(nlp, MAYOR, MAYOR_MENTIONS), example(nlp, "York", [(0, 1, "LOC")])]
        with torch.device(device):
            loss = nlp.update(examples, sgd=Adam(1e-3), drop=0.1)[NAME]
            runs.append((loss, list(nlp.pipe(TEXTS))))
    assert runs[1][0] == pytest.approx(runs[0][0])
    assert_same(runs[0][1], runs[1][1])


@every_head
def test_adding_a_label_keeps_the_old_weights(head):
    nlp = blank(head, threshold=0.3).from_bytes(learned(head).to_bytes())
    pipe = nlp.get_pipe(NAME)
    old = {k: v.clone() for k, v in pipe.model.shims[0].module(False).state_dict().items()}
    assert (pipe.add_label("DATE"), pipe.add_label("DATE")) == (1, 0)
    for name, weight in pipe.model.shims[0].module(False).state_dict().items():
        assert torch.equal(weight[: len(old[name])], old[name])
    assert mentions(nlp(MAYOR)) == MAYOR_MENTIONS
    gold = [*MAYOR_MENTIONS, (7, 8, "DATE")]
    train(nlp, [example(nlp, MAYOR, gold)])
    assert mentions(blank(head, threshold=0.3).from_bytes(nlp.to_bytes())(MAYOR)) == gold


@every_head
def test_partly_annotated_documents_leave_other_labels_alone(head):
    nlp = blank(head, threshold=0.6)
    examples = [example(nlp, MAYOR, MAYOR_MENTIONS)]
    examples += [example(nlp, MAYOR, MAYOR_MENTIONS[:1], annotated_labels=["PER"])] * 3
    examples += [example(nlp, MAYOR, None)] * 3
    nlp.initialize(lambda: examples)
    train(nlp, examples)
    assert mentions(nlp(MAYOR)) == MAYOR_MENTIONS


def test_default_head_memorises_every_kind_of_nesting():
    text = " ".join(f"w{i}" for i in range(130))
    gold = [
        (0, 120, "LONG"),
        (2, 9, "A"),
        (3, 8, "A"),  # Inside its own label.
        (4, 7, "B"),
        (5, 7, "A"),
        (5, 6, "B"),  # One token, at depth 6.
        (20, 23, "A"),
        (20, 23, "B"),  # A second label.
        (30, 34, "A"),
        (32, 36, "B"),  # Crossing.
        (129, 130, "A"),
    ]
    assert mentions(trained([(text, gold)])(text)) == gold


@pytest.mark.parametrize(
    ("head", "model", "message"),
    [
        ("default", {"members": 0}, "members must be 1 or more"),
        ("boundary_aware", {"alpha": 1.0}, "alpha"),
        ("boundary_aware", {"crf": True, "exhaustive_length": 3}, "no tagger"),
        ("boningknife", {"mention_tagger": False, "start_end_detection": False}, "candidates"),
        ("boningknife", {"attention_heads": 5}, "does not divide"),
    ],
)
def test_impossible_settings_are_refused(head, model, message):
    with pytest.raises(ValueError, match=message):
        trained([(MAYOR, MAYOR_MENTIONS)], head, model=model, steps=0)
