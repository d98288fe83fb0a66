import numpy as np
import pytest
import spacy
import torch
from transformers import AutoModel, AutoTokenizer

from tests.helpers import MAYOR, MAYOR_MENTIONS, NAME, architecture, blank, example, mentions, train


def pipeline(name, *, model=None, **settings):
    encoder = architecture("Transformer", 2, name=str(name), mixed_precision=False, **settings)
    nlp = blank(encoder=encoder, model=model)
    examples = [example(nlp, MAYOR, MAYOR_MENTIONS), example(nlp, "", []), example(nlp, " ", [])]
    nlp.initialize(lambda: examples)
    return nlp, examples, nlp.get_pipe(NAME).model.get_ref("tok2vec")


@pytest.mark.parametrize("members", [1, 2])
def test_learns_and_reloads(members, tiny_bert, tmp_path):
    nlp, examples, _ = pipeline(tiny_bert, model={"members": members})
    train(nlp, examples, learn_rate=0.005)
    nlp.to_disk(tmp_path)
    docs = spacy.load(tmp_path).pipe(["", MAYOR, "\n"])
    assert [mentions(doc) for doc in docs] == [[], MAYOR_MENTIONS, []]


def test_a_token_gets_the_mean_of_the_model_s_own_states(tiny_bert):
    nlp, _, encoder = pipeline(tiny_bert)
    pieces = AutoTokenizer.from_pretrained(tiny_bert)("ab cde", return_tensors="pt")
    states = AutoModel.from_pretrained(tiny_bert)(**pieces).last_hidden_state[0].detach()
    expected = torch.stack([states[1:3].mean(0), torch.zeros(32), states[3:6].mean(0)])
    found, _ = encoder.predict([nlp.make_doc("ab\ncde"), nlp.make_doc(MAYOR)])
    np.testing.assert_allclose(found, expected, atol=5e-3)


def test_a_half_precision_model_with_few_positions_reads_every_token(tiny_bert, tmp_path):
    config = AutoModel.from_pretrained(tiny_bert).config
    config.max_position_embeddings = 24
    AutoModel.from_config(config).half().save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(tiny_bert).save_pretrained(tmp_path)
    nlp, _, encoder = pipeline(tmp_path)
    (states,) = encoder.predict([nlp.make_doc("word " * 100 + "x" * 90)])
    assert len(states) == 101 and np.abs(states).sum(1).min() > 0


def test_lower_layers_are_frozen_and_upper_ones_dropped(tiny_bert, tmp_path):
    config = AutoModel.from_pretrained(tiny_bert).config
    config.num_hidden_layers = 3
    AutoModel.from_config(config).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(tiny_bert).save_pretrained(tmp_path)
    nlp, examples, encoder = pipeline(tmp_path, layers=2, frozen_layers=1)
    weights = [
        layer.output.dense.weight for layer in encoder.shims[0].module(False).body.encoder.layer
    ]
    before = [weight.clone() for weight in weights]
    train(nlp, examples, steps=1)
    assert list(map(torch.equal, weights, before)) == [True, False]
