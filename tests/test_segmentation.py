"""Tokens, windows, and the cutting of long documents."""

from functools import cache

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

from spacy_nested_boundary.formats.docs import blank_pipeline
from spacy_nested_boundary.training.cutting import cut_doc
from spacy_nested_boundary.windows import Windowing

fine = cache(lambda: blank_pipeline("en", fine=True))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("IL-2/IL-4 (p50)", "IL - 2 / IL - 4 ( p50 )"),
        ("U.S.-based", "U . S . - based"),
        ("cafe\u0301, हिन्दी", "cafe\u0301 , हिन्दी"),
        ("北京abc", "北 京 abc"),
    ],
)
def test_fine_tokens(text, words):
    assert [token.text for token in fine()(text)] == words.split()


@given(st.text())
def test_fine_tokenizer_keeps_the_text(text):
    assert fine()(text).text == text


def test_fine_tokenizer_travels_with_the_pipeline(tmp_path):
    tokenizer = {"@tokenizers": "spacy-nested-boundary.FineTokenizer.v1"}
    spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}}).to_disk(tmp_path)
    assert [token.text for token in spacy.load(tmp_path)("don't IL-2")] == [
        "don",
        "'",
        "t",
        "IL",
        "-",
        "2",
    ]


@given(st.lists(st.integers(0, 30), max_size=5), *[st.integers(low, 6) for low in (1, 0, 0, 1)])
def test_each_token_has_one_owner_that_sees_its_context(lengths, stride, left, right, budget):
    windowing = Windowing(stride, left, right)
    edges = np.cumsum([0, *lengths])
    owned = []
    for batch in windowing.cut(lengths).batches(5 * budget):
        assert batch.lengths.max() <= windowing.size
        for row, tokens in enumerate(batch.positions()):
            for token in tokens[batch.owned()[row]]:
                doc = np.searchsorted(edges, token, side="right")
                assert edges[doc - 1] <= batch.start[row] <= max(token - left, edges[doc - 1])
                assert min(token + right + 1, edges[doc]) <= batch.end[row] <= edges[doc]
                owned.append(token)
    assert sorted(owned) == list(range(edges[-1]))


@given(
    st.lists(st.sampled_from(["word", "Word", ".", "\n"]), min_size=1, max_size=60),
    st.lists(st.tuples(st.integers(0, 59), st.integers(1, 12)), max_size=8),
    st.integers(1, 12),
)
def test_cutting_keeps_every_token_and_span(words, places, max_length):
    doc = Doc(fine().vocab, words=words)
    places = sorted((start, start + size) for start, size in places if start + size <= len(doc))
    doc.spans["nested"] = [Span(doc, *place, "X") for place in places]
    doc.spans["nested"].attrs["annotated_labels"] = ["X"]
    offset, found = 0, []
    for piece in cut_doc(doc, max_length):
        assert [token.text for token in piece] == words[offset : offset + len(piece)]
        assert piece.spans["nested"].attrs["annotated_labels"] == ["X"]
        assert places or len(piece) <= 2 * max_length
        found += [(offset + span.start, offset + span.end) for span in piece.spans["nested"]]
        offset += len(piece)
    assert (offset, found) == (len(doc), places)
