import numpy as np
import pytest
import spacy
import torch
from spacy.vectors import Vectors

from tests.helpers import (
    ENCODER,
    MAYOR,
    MAYOR_MENTIONS,
    NAME,
    architecture,
    blank,
    example,
    mentions,
    train,
    trained,
)

ZHENG = architecture(
    "ZhengEncoder", word_dropout=0, width=32, word_rows=512, word_width=16, character_width=8
)
SPACY_CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 32,
    "depth": 2,
    "embed_size": 200,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": True,
    "pretrained_vectors": None,
}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32, "upstream": "*"}


@pytest.mark.parametrize("encoder", [ZHENG, SPACY_CNN])
def test_any_tok2vec_learns_and_reloads(encoder):
    nlp = trained([(MAYOR, MAYOR_MENTIONS)], encoder=encoder)
    assert mentions(blank(encoder=encoder).from_bytes(nlp.to_bytes())(MAYOR)) == MAYOR_MENTIONS


@pytest.mark.parametrize(
    "encoder",
    [{**ENCODER, "depth": 2, "language_model_weight": 0}, ZHENG, {**ZHENG, "character_width": 0}],
)
def test_gradient_equals_a_finite_difference(encoder):
    """Through the head, the bridge to Thinc and overlapping windows, into the encoder."""
    nlp = blank("boundary_aware", encoder=encoder, model={"max_mention_length": 8})
    examples = [example(nlp, " ".join([MAYOR] * 25), MAYOR_MENTIONS), example(nlp, "York", [])]
    nlp.initialize(lambda: examples)
    train(nlp, examples, steps=3)
    pipe = nlp.get_pipe(NAME)
    weights = dict(pipe.model.get_ref("tok2vec").shims[0].module(True).named_parameters())
    pipe.update(examples)
    gradients = {name: weight.grad.clone() for name, weight in weights.items()}
    for name, gradient in gradients.items():
        step = 0.01 * gradient / gradient.norm()
        losses = []
        for change in (step, -2 * step):
            weights[name].data += change
            losses.append(pipe.update(examples)[NAME])
        weights[name].data += step
        slope = (losses[0] - losses[1]) / 0.02
        assert slope == pytest.approx(float(gradient.norm()), rel=0.05, abs=2e-5), name


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
def test_bulk_prediction_compiles_no_kernels_that_would_pile_up_over_a_stream(capfd):
    nlp = trained([(MAYOR, MAYOR_MENTIONS)])
    with torch.backends.mkldnn.verbose(torch.backends.mkldnn.VERBOSE_ON):
        torch.nn.functional.gelu(torch.ones(7, 32))
        if "eltwise" not in capfd.readouterr().out:
            pytest.skip("this build does not log its GELU kernels")
        docs = list(nlp.pipe([MAYOR] * 100))
    assert docs[0].spans["nested"]
    assert "eltwise" not in capfd.readouterr().out


@pytest.mark.parametrize(("weight", "learns"), [(0.15, True), (0, False)])
def test_the_encoder_learns_from_text_without_gold(weight, learns):
    nlp = blank(encoder={**ENCODER, "language_model_weight": weight})
    nlp.initialize(lambda: [example(nlp, MAYOR, MAYOR_MENTIONS)])
    train(nlp, [example(nlp, MAYOR, None)], steps=1)
    shapes = nlp.get_pipe(NAME).model.get_ref("tok2vec").shims[0].module(False).shapes
    assert bool(shapes.any()) == learns


def shared_pipeline():
    nlp = blank(encoder=LISTENER)
    nlp.add_pipe("tok2vec", config={"model": ENCODER}, first=True)
    nlp.add_pipe(
        NAME,
        name="places",
        config={"model": {"hidden_width": 32, "tok2vec": LISTENER}, "spans_key": "places"},
    )
    annotated = example(nlp, MAYOR, MAYOR_MENTIONS)
    annotated.reference.spans["places"] = [annotated.reference.spans["nested"][1]]
    nlp.initialize(lambda: [annotated])
    return nlp, annotated


def test_two_instances_share_a_tok2vec(tmp_path):
    nlp, annotated = shared_pipeline()
    train(nlp, [annotated], learn_rate=0.02)
    nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    doc = nlp(MAYOR)
    assert (mentions(doc), mentions(doc, "places")) == (MAYOR_MENTIONS, MAYOR_MENTIONS[1:])
    nlp.replace_listeners("tok2vec", NAME, ["model.tok2vec"])
    with nlp.select_pipes(enable=[NAME]):
        assert mentions(nlp(MAYOR)) == MAYOR_MENTIONS


def test_a_listener_without_gold_does_not_starve_the_tok2vec():
    nlp, _ = shared_pipeline()
    table = nlp.get_pipe("tok2vec").model.shims[0].module(False).shapes
    train(nlp, [example(nlp, MAYOR, MAYOR_MENTIONS), example(nlp, "", [])], steps=2)
    assert table.any()


def test_a_frozen_tok2vec_stays_as_it_is():
    nlp, annotated = shared_pipeline()
    before = nlp.get_pipe("tok2vec").model.to_bytes()
    optimizer = nlp.create_optimizer()
    options = {"sgd": optimizer, "exclude": ["tok2vec"], "annotates": ["tok2vec"]}
    losses = [nlp.update([annotated], **options)[NAME] for _ in range(5)]
    assert losses[-1] < losses[0]
    assert nlp.get_pipe("tok2vec").model.to_bytes() == before


@pytest.mark.parametrize("encoder", [ENCODER, ZHENG])
def test_static_vectors_reach_words_that_training_never_saw(encoder):
    nlp = blank(encoder={**encoder, "static_vectors": True})
    with pytest.raises(ValueError, match=r"--paths\.vectors"):
        nlp.initialize(lambda: [example(nlp, MAYOR, MAYOR_MENTIONS)])
    nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, shape=(2, 5))
    nlp.initialize(lambda: [example(nlp, MAYOR, MAYOR_MENTIONS)])
    encode = nlp.get_pipe(NAME).model.get_ref("tok2vec").predict
    before = encode([nlp.make_doc("Lyon")])[0]
    nlp.vocab.set_vector("lyon", np.arange(5, dtype="float32"))
    assert not np.allclose(encode([nlp.make_doc("Lyon")])[0], before)


def test_spacy_dropout_reaches_torch():
    nlp = trained([(MAYOR, MAYOR_MENTIONS)], steps=2)
    examples = [example(nlp, MAYOR, MAYOR_MENTIONS)]
    losses = [nlp.get_pipe(NAME).update(examples, drop=drop)[NAME] for drop in (0, 0, 0.5, 0)]
    assert losses[0] == losses[1] == losses[3] != losses[2]


def test_averages_are_used_and_put_back():
    nlp = blank(threshold=0.0)
    examples = [example(nlp, MAYOR, MAYOR_MENTIONS)]
    nlp.initialize(lambda: examples)
    optimizer = spacy.registry.optimizers.get("Adam.v1")(0.02, use_averages=True)
    for _ in range(10):
        nlp.update(examples, sgd=optimizer)
    model = nlp.get_pipe(NAME).model
    last = model.to_bytes()
    with nlp.use_params(optimizer.averages):
        assert model.to_bytes() != last
    assert model.to_bytes() == last


def test_learn_rate_factor_scales_the_head_alone():
    moves = []
    for factor in (1.0, 10.0):
        nlp = trained([(MAYOR, MAYOR_MENTIONS)], model={"learn_rate_factor": factor}, steps=0)
        model = nlp.get_pipe(NAME).model
        head, encoder = (layer.shims[0].module(False) for layer in (model, model.layers[0]))
        train(nlp, [example(nlp, MAYOR, MAYOR_MENTIONS)], steps=1, learn_rate=0.001)
        moves.append([weight.abs().max().item() for weight in (head.widths.weight, encoder.shapes)])
    assert moves[0] == pytest.approx([0.001, 0.001], rel=0.01)
    assert moves[1] == pytest.approx([10 * moves[0][0], moves[0][1]], rel=1e-3)


def test_a_nan_gradient_does_not_reach_the_weights():
    nlp = trained([(MAYOR, MAYOR_MENTIONS)], steps=1)
    pipe = nlp.get_pipe(NAME)
    pipe.update([example(nlp, MAYOR, MAYOR_MENTIONS)])
    bias = pipe.model.shims[0].module(True).labels.bias
    bias.grad[0] = torch.nan
    with pytest.warns(UserWarning, match="not finite"):
        pipe.finish_update(nlp.create_optimizer())
    assert bias.isfinite().all()
