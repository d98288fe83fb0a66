from functools import cache

import numpy as np
import pytest

from spacy_nested_boundary.nn.boundary_aware import END
from spacy_nested_boundary.tokenizer import create_fine_tokenizer
from tests.helpers import HEADS, MAYOR, MAYOR_MENTIONS, NAME, blank, example, mentions, train

pytestmark = pytest.mark.parametrize("head", HEADS)


def repeated(n):
    gold = [(9 * i + a, 9 * i + b, label) for i in range(n) for a, b, label in MAYOR_MENTIONS]
    return " ".join([MAYOR] * n), gold


@cache
def learned(head):
    """Trained on one document of several windows."""
    nlp = blank(head, model={"max_mention_length": 8}, threshold=0.3)
    nlp.tokenizer = create_fine_tokenizer()(nlp)
    examples = [example(nlp, *repeated(12))]
    nlp.initialize(lambda: examples)
    train(nlp, examples)
    return nlp


def test_nothing_is_lost_or_doubled_at_window_edges(head):
    text, gold = repeated(150)
    assert [span[:2] for span in mentions(learned(head)(text))] == [span[:2] for span in gold]


@pytest.mark.parametrize(
    "text",
    [
        " \n\t ",
        "x" * 100_000,
        "👩‍👩‍👧 🇩🇪🎉",
        "עברית العربية",
        "北京大学的校长",
        "\x00",
        "a\x00 \u200b",
    ],
    ids=["whitespace", "long token", "emoji", "right to left", "Chinese", "null", "invisible"],
)
def test_odd_text_trains_and_predicts(head, text):
    nlp = blank(head, threshold=0.0)
    nlp.tokenizer = create_fine_tokenizer()(nlp)
    nlp.initialize(lambda: [example(nlp, MAYOR, MAYOR_MENTIONS)])
    (losses,) = train(nlp, [example(nlp, text, [])], steps=1)
    assert 0 <= losses[NAME] < float("inf")
    doc = nlp(text)
    assert doc.text == text
    assert not any(span[0].is_space or span[-1].is_space for span in doc.spans["nested"])


def test_a_model_that_proposes_everything_stays_linear(head):
    nlp = blank(head, threshold=0.0)
    nlp.initialize(lambda: [example(nlp, MAYOR, MAYOR_MENTIONS)])
    pipe = nlp.get_pipe(NAME)
    module = pipe.model.shims[0].module(False)
    if head == "boundary_aware":
        module.tags = lambda x, _: np.tile(END + np.arange(x.shape[1]) % 2, (len(x), 1))
    else:
        bias = module.roles.bias if head == "default" else module.tagger.mention.output.bias
        bias.data.fill_(20.0)
    doc = nlp.make_doc(repeated(100)[0])
    (candidates,) = pipe.candidates([doc])
    # Zheng et al. pair every B with every later E, which only the window bounds.
    per_token = 70 if head == "boundary_aware" else 3
    assert len(doc) / 2 <= len(candidates) == len(set(candidates)) <= per_token * len(doc)


def test_memory_zone_frees_the_words_and_keeps_the_model(head):
    nlp = learned(head)
    text, gold = repeated(3)
    assert mentions(nlp(text)) == gold
    state = (len(nlp.vocab.strings), nlp.get_pipe(NAME).model.to_bytes())
    for i in range(3):
        with nlp.memory_zone():
            assert mentions(next(nlp.pipe([text, f"novel{i} words{i}"]))) == gold
    assert (len(nlp.vocab.strings), nlp.get_pipe(NAME).model.to_bytes()) == state
