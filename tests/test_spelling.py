import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nested_boundary.formats.docs import blank_pipeline
from spacy_nested_boundary.spelling import plain_words

FINE = blank_pipeline("xx", fine=True).tokenizer


@pytest.mark.parametrize(
    ("token", "words"),
    [
        ("IL\u20102", "IL - 2"),
        ("NF-κB", "NF - kappaB"),
        ("Δ", "Delta"),
        ("λ", "lambda"),
        ("Αθήνα", "Αθήνα"),
        ("n’t", "n ' t"),
        ("—", "- -"),
        ("„ﬁn…“", '" fin . . . "'),
        ("Mu\u0308nchen", "München"),
        ("Ber\u00adlin", "Berlin"),
        ("\u200b", ""),
    ],
)
def test_plain_words(token, words):
    assert plain_words(token) == tuple(words.split())


@given(st.text("aB2-'.,_()語", min_size=1, max_size=12))
def test_any_tokenizer_leads_to_the_fine_one_s_words(token):
    assert list(plain_words(token)) == [word.text for word in FINE(token)]
