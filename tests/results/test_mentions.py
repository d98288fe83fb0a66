import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_nested_boundary import (
    InputError,
    bracket,
    children,
    confidence,
    parent,
    set_ents,
    to_json,
)
from spacy_nested_boundary.component.constraints import constrain
from spacy_nested_boundary.formats.docs import doc_to_record
from spacy_nested_boundary.results.confidences import store_confidences

VOCAB = Vocab()
triples = st.lists(
    st.tuples(st.integers(0, 5), st.integers(1, 3), st.sampled_from("AB")).map(
        lambda t: (t[0], t[0] + t[1], t[2])
    ),
    unique=True,
    max_size=7,
)


def predicted(mentions):
    """A doc whose nth mention has the confidence 1 / (n + 1)."""
    doc = Doc(VOCAB, words=list("abcdefgh"))
    spans = [Span(doc, *mention) for mention in mentions]
    scores = [1 / (n + 1) for n in range(len(spans))]
    doc.spans["nested"] = spans
    doc.spans["nested"].attrs["scores"] = np.array(scores, "float32")
    store_confidences(doc, "nested", spans, scores)
    return doc


def key(span):
    return span.start, span.end, span.label_


def contains(outer, inner):
    return set(range(*inner[:2])) < set(range(*outer[:2]))


@given(triples)
def test_parent_and_children(mentions):
    doc = predicted(mentions)
    for span, mention in zip(doc.spans["nested"], mentions, strict=True):
        around = [end - start for start, end, _ in mentions if contains((start, end), mention)]
        found = parent(span)
        assert (len(found) if found else None) == min(around, default=None)
        assert found is None or contains(key(found), mention)
        within = [other for other in mentions if contains(mention, other)]
        direct = {a for a in within if not any(contains(b, a) for b in within)}
        assert set(map(key, children(span))) == direct


@given(triples, st.sampled_from(["outermost", "innermost"]))
def test_set_ents_takes_the_layer_by_confidence(mentions, layer):
    hides = contains if layer == "outermost" else lambda a, b: contains(b, a)
    expected = []
    for a in mentions:
        is_free = all(a[1] <= b[0] or b[1] <= a[0] for b in expected)
        if is_free and not any(hides(b, a) for b in mentions):
            expected.append(a)
    assert list(map(key, set_ents(predicted(mentions), layer).ents)) == sorted(expected)


@given(triples, st.booleans(), st.booleans())
def test_constraints_drop_only_what_a_more_confident_span_forbids(mentions, crossing, multi):
    def clash(a, b):
        is_crossing = a[0] < b[0] < a[1] < b[1] or b[0] < a[0] < b[1] < a[1]
        return (is_crossing and not crossing) or (a[:2] == b[:2] and not multi)

    expected = []
    for a in mentions:
        if not any(clash(a, b) for b in expected):
            expected.append(a)
    ordered = sorted(mentions, key=lambda m: (m[0], -m[1]))
    rows = np.array([(a, b, "AB".index(label)) for a, b, label in ordered], int).reshape(-1, 3)
    scores = np.array([-mentions.index(mention) for mention in ordered], float)
    keep = constrain(rows, scores, allow_crossing=crossing, multi_label=multi)
    assert {ordered[i] for i in np.arange(len(rows))[keep]} == set(expected)


def test_confidence_survives_editing_merging_and_saving():
    doc = predicted([(0, 3, "A"), (0, 3, "B"), (1, 2, "A"), (4, 5, "A")])
    (saved,) = DocBin(docs=[doc]).get_docs(VOCAB)
    assert confidence(saved.spans["nested"][3]) == 0.25
    merged = Doc.from_docs([doc, doc])
    assert [confidence(span) for span in merged.spans["nested"]] == [1, 1 / 2, 1 / 3, 1 / 4] * 2
    doc.spans["nested"] = [doc.spans["nested"][3], doc.spans["nested"][1]]
    assert [confidence(span) for span in doc.spans["nested"]] == [0.25, 0.5]
    assert to_json(doc)["spans"] == [
        {"start": 0, "end": 5, "label": "B", "text": "a b c", "score": 0.5},
        {"start": 8, "end": 9, "label": "A", "text": "e", "score": 0.25},
    ]
    with pytest.raises(InputError, match="no confidence"):
        confidence(Span(doc, 6, 7, "A"))


@given(triples, st.randoms(use_true_random=False), st.booleans())
def test_every_view_gives_a_span_its_own_confidence(mentions, random, keeps_attrs):
    doc = predicted(mentions)
    attrs = dict(doc.spans["nested"].attrs)
    kept = random.sample(mentions, random.randint(0, len(mentions)))
    # As a ruler leaves them: one of its own, and one again that the model found.
    doc.spans["nested"] = [Span(doc, *mention) for mention in [*kept, (7, 8, "RULE"), *kept[:1]]]
    doc.spans["nested"].attrs.update(attrs if keeps_attrs else {})
    wanted = {(2 * a, 2 * b - 1, c): 1 / (mentions.index((a, b, c)) + 1) for a, b, c in kept}
    wanted[14, 15, "RULE"] = None
    spans = to_json(doc)["spans"]
    assert len(spans) == len(wanted)
    assert {(s["start"], s["end"], s["label"]): s.get("score") for s in spans} == wanted
    assert {m[:3]: m.score for m in doc_to_record(doc).mentions} == pytest.approx(wanted)
    captions = [c if p is None else f"{c}:{p:.2f}" for (_, _, c), p in wanted.items()]
    assert sorted(re.findall(r"\[([\w:.]+)", bracket(doc, scores=True))) == sorted(captions)


def test_a_second_prediction_leaves_no_confidence_of_the_first():
    doc = predicted([(0, 1, "A")])
    store_confidences(doc, "nested", [], [])
    with pytest.raises(InputError, match="no confidence"):
        confidence(Span(doc, 0, 1, "A"))
