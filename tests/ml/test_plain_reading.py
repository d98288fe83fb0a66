"""`FastEncoder.v3` reads a text the same however it is typeset, wrapped or tokenized."""

import pytest
import spacy
from spacy.tokens import Doc

from spacy_nested_boundary.ml.plain import PlainReading
from tests.helpers import PLAIN_ENCODER, blank, example, mentions, scores, train

TEXT = "The IL - 2 gene binds NF - kappaB in Ada ' s cells"
MENTIONS = [(1, 5, "DNA"), (1, 4, "protein"), (6, 9, "protein")]


@pytest.fixture(scope="module")
def nlp():
    nlp = blank(encoder=PLAIN_ENCODER)
    examples = [example(nlp, TEXT, MENTIONS), example(nlp, "one\ntwo\n\nthree", [])]
    nlp.initialize(lambda: examples)
    train(nlp, examples)
    return nlp


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("The|IL-2|gene|binds|NF-kappaB|in|Ada|'s|cells", [(1, 3), (1, 2), (4, 5)]),
        ("The|IL|‐|2|gene|binds|NF|–|κB|in|Ada|’s|cells", [(1, 5), (1, 4), (6, 9)]),
        ("The|IL-2|\n|gene|\u200b|binds|NF-|\n\n|kappaB|in|Ada's|cells", [(1, 4), (1, 2), (6, 9)]),
    ],
)
def test_scores_do_not_change(nlp, words, expected):
    _, doc = nlp.pipe(["Before it.", Doc(nlp.vocab, words=words.split("|"))])
    assert [mention[:2] for mention in mentions(doc)] == expected
    assert scores(doc) == pytest.approx(scores(nlp(TEXT)), abs=1e-5)


def test_a_mention_within_a_token_is_not_given(nlp):
    words = ["The", "IL-2", "gene", "binds", "NF-kappaB in", "Ada's", "cells"]
    assert mentions(nlp(Doc(nlp.vocab, words=words))) == [(1, 3, "DNA"), (1, 2, "protein")]


def test_invisible_text_has_no_mentions(nlp):
    assert mentions(nlp("\u200b")) == []


def test_gold_on_coarse_tokens_is_learned():
    nlp = blank(encoder=PLAIN_ENCODER)
    examples = [example(nlp, "The IL-2 gene", [(1, 3, "DNA"), (1, 2, "protein")])]
    nlp.initialize(lambda: examples)
    train(nlp, examples)
    assert mentions(nlp("The IL - 2 gene")) == [(1, 5, "DNA"), (1, 4, "protein")]


def test_case_changes_in_training_only():
    docs = [spacy.blank("xx")("Ada Lovelace")] * 40
    read = PlainReading(case_noise=1.0)
    assert {doc.text.strip() for doc in read(docs, True).docs} == {"ADA LOVELACE", "ada lovelace"}
    assert read(docs, False).docs == docs
