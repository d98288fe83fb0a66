import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_nested_boundary.ml.transformer import bounded_spans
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
)

TOKENIZER = spacy.blank("en").tokenizer


def learn(nlp):
    examples = [example(nlp, MAYOR, MAYOR_MENTIONS), example(nlp, "", []), example(nlp, " ", [])]
    nlp.initialize(lambda: examples)
    train(nlp, examples, learn_rate=0.005)
    return nlp


@pytest.mark.parametrize("head", HEADS)
def test_inline_transformer_learns_and_reloads(head, tiny_bert, tmp_path):
    nlp = learn(blank(head, encoder=architecture("Transformer", name=tiny_bert), threshold=0.3))
    nlp.to_disk(tmp_path)
    docs = list(spacy.load(tmp_path).pipe(["", MAYOR, " ", MAYOR * 30]))
    assert mentions(docs[1]) == MAYOR_MENTIONS
    assert scores(docs[1]) == pytest.approx(scores(nlp(MAYOR)), abs=1e-4)
    assert mentions(nlp("")) == mentions(nlp("\n")) == []


@pytest.mark.parametrize("head", HEADS)
def test_shared_transformer_learns_and_reloads(head, tiny_bert, tmp_path):
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    nlp = blank(head, encoder=listener, threshold=0.3)
    spans = {"@span_getters": "spacy-nested-boundary.bounded_spans.v1"}
    nlp.add_pipe(
        "transformer", first=True, config={"model": {"name": tiny_bert, "get_spans": spans}}
    )
    learn(nlp).to_disk(tmp_path)
    docs = list(spacy.load(tmp_path).pipe(["", MAYOR]))
    assert [mentions(doc) for doc in docs] == [[], MAYOR_MENTIONS]
    assert mentions(nlp("")) == []


def test_no_token_is_lost_past_512_pieces(tiny_bert):
    nlp = blank(encoder=architecture("Transformer", name=tiny_bert))
    nlp.initialize(lambda: [example(nlp, MAYOR, MAYOR_MENTIONS)])
    encoder = nlp.get_pipe(NAME).model.get_ref("tok2vec")
    doc = nlp.make_doc("antidisestablishmentarianism " * 100 + "x" * 2000 + " end")
    for is_train in (False, True):
        (states,), _ = encoder([doc], is_train)
        assert len(states) == len(doc)
        assert np.abs(states).sum(1).min() > 0


@given(st.lists(st.text("aé語", min_size=1, max_size=9), max_size=30), st.integers(1, 40))
def test_bounded_spans_cover_every_token(words, limit):
    doc = TOKENIZER(" ".join(words))
    (spans,) = bounded_spans(limit)([doc])
    assert {token.i for span in spans for token in span} == set(range(len(doc)))
    assert all(len(span) == 1 or len(span.text.encode()) < limit for span in spans)
