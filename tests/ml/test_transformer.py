import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sentencepiece
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModel, XLMRobertaConfig

from spacy_nested_boundary.ml.transformer import _TransformerShim, bounded_spans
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


both_versions = pytest.mark.parametrize("version", [1, 2])


def changed_bert(tiny_bert, folder, dtype=torch.float32, **settings):
    shutil.copytree(tiny_bert, folder)
    config = AutoConfig.from_pretrained(tiny_bert, **settings)
    AutoModel.from_config(config).to(dtype).save_pretrained(folder)
    return str(folder)


def initialized(name, version=1, **settings):
    nlp = blank(encoder=architecture("Transformer", version, name=str(name)), **settings)
    nlp.initialize(lambda: [example(nlp, MAYOR, MAYOR_MENTIONS)])
    return nlp


def states_of(nlp, text):
    return nlp.get_pipe(NAME).model.get_ref("tok2vec").predict([nlp.make_doc(text)])[0]


@both_versions
def test_threads_predict_without_dropout(version, tiny_bert, tmp_path):
    nlp = initialized(changed_bert(tiny_bert, tmp_path / "bert", hidden_dropout_prob=0.5), version)
    nlp.update([example(nlp, MAYOR, MAYOR_MENTIONS)], drop=0.5)
    expected = states_of(nlp, MAYOR)
    with ThreadPoolExecutor(4) as pool:
        for states in pool.map(lambda text: states_of(nlp, text), [MAYOR] * 100):
            np.testing.assert_array_equal(states, expected)


def test_sub_batches_add_their_gradients_under_mixed_precision(tiny_bert):
    nlp = initialized(tiny_bert)
    pipe = nlp.get_pipe(NAME)
    shims = (shim for layer in pipe.model.walk() for shim in layer.shims)
    (shim,) = (shim for shim in shims if isinstance(shim, _TransformerShim))
    shim._mixed_precision = True  # As on a GPU.
    weight = shim._model.encoder.layer[0].output.dense.weight
    pipe.update([example(nlp, MAYOR, MAYOR_MENTIONS)])
    once = weight.grad.clone()
    pipe.update([example(nlp, MAYOR, MAYOR_MENTIONS)])
    assert once.any()
    torch.testing.assert_close(weight.grad, 2 * once)


@both_versions
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_checkpoint_in_16_bits_learns_and_reloads(version, dtype, tiny_bert, tmp_path):
    name = changed_bert(tiny_bert, tmp_path / "bert", dtype)
    nlp = learn(blank(encoder=architecture("Transformer", version, name=name)))
    nlp.to_disk(tmp_path / "model")
    np.testing.assert_array_equal(
        states_of(spacy.load(tmp_path / "model"), MAYOR), states_of(nlp, MAYOR)
    )
    assert mentions(nlp(MAYOR)) == MAYOR_MENTIONS


@both_versions
def test_an_encoder_with_few_positions_loses_no_token(version, tiny_bert, tmp_path):
    name = changed_bert(tiny_bert, tmp_path / "bert", max_position_embeddings=40)
    initialized(name, version).to_disk(tmp_path / "model")
    states = states_of(spacy.load(tmp_path / "model"), "mayor " * 400 + "y" * 90 + " end")
    assert np.abs(states).sum(1).min() > 0


@both_versions
def test_an_encoder_with_only_a_sentencepiece_model(version, tmp_path):
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
    config = XLMRobertaConfig(vocab_size=40, num_hidden_layers=1, **sizes)
    AutoModel.from_config(config).save_pretrained(tmp_path / "encoder")
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([MAYOR] * 10),
        model_prefix=str(tmp_path / "encoder/sentencepiece.bpe"),
        vocab_size=30,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    name = str(tmp_path / "encoder")
    learn(blank(encoder=architecture("Transformer", version, name=name))).to_disk(tmp_path / "nlp")
    shutil.rmtree(name)
    assert mentions(spacy.load(tmp_path / "nlp")(MAYOR)) == MAYOR_MENTIONS


@pytest.mark.parametrize(
    ("head", "model"), [("default", {"members": 2}), ("boundary_aware", {"multitask": False})]
)
def test_two_transformers_side_by_side(head, model, tiny_bert, tmp_path):
    nlp = learn(blank(head, encoder=architecture("Transformer", name=tiny_bert), model=model))
    nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert mentions(nlp(MAYOR)) == MAYOR_MENTIONS
    assert not np.allclose(*np.hsplit(states_of(nlp, MAYOR), 2), atol=0.01)
    theirs = {
        "@architectures": "spacy-transformers.Tok2VecTransformer.v3",
        "name": tiny_bert,
        "get_spans": {"@span_getters": "spacy-transformers.doc_spans.v1"},
        "tokenizer_config": {},
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    with pytest.raises(ValueError, match=r"Use spacy-nested-boundary\.Transformer"):
        blank(head, encoder=theirs, model=model)
