"""The fast path gives what the plain one gives, whatever it has kept from earlier calls."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from thinc.api import Adam

from spacy_nested_boundary import load
from spacy_nested_boundary.ml import fast_path, model
from spacy_nested_boundary.nn import products, quick_lstm
from tests.helpers import (
    ENCODER,
    MAYOR,
    MAYOR_MENTIONS,
    NAME,
    PLAIN_ENCODER,
    architecture,
    blank,
    example,
    mentions,
    scores,
    trained,
)

ZHENG = architecture("ZhengEncoder", width=32, word_rows=512, word_width=16, character_width=8)
WORDS = [*MAYOR.split(), "\n", "Lyon", "don’t", "\u200b"] * 70
TEXTS = [" ".join(WORDS[i % 5 : i]) for i in [*range(170), 800]]


def assert_paths_agree(nlp, texts):
    settings = nlp.get_pipe(NAME).cfg
    fast = list(nlp.pipe(texts))
    settings["fast_path"] = False
    plain = list(nlp.pipe(texts))
    settings["fast_path"] = True
    assert list(map(mentions, fast)) == list(map(mentions, plain))
    for doc, other in zip(fast, plain, strict=True):
        assert scores(doc) == pytest.approx(scores(other), abs=1e-5)
    return [score for doc in fast for score in scores(doc)]


@pytest.fixture(scope="module")
def nlp():
    return trained([(MAYOR, MAYOR_MENTIONS)], encoder=PLAIN_ENCODER, threshold=0.1)


@pytest.mark.parametrize("encoder", [ZHENG, {**ENCODER, "depth": 2}, PLAIN_ENCODER])
@pytest.mark.parametrize("instructions", ["DEFAULT", "AVX2", "AVX512"])
def test_states_equal_the_plain_ones(encoder, instructions, monkeypatch):
    if instructions == "AVX512" and not products.HAS_WIDE_PRODUCTS:
        pytest.skip("needs AVX-512")
    monkeypatch.setattr(quick_lstm, "HAS_WIDE_PRODUCTS", instructions == "AVX512")
    monkeypatch.setattr(quick_lstm, "IS_SIGMOID_QUICKER", instructions == "AVX2")
    nlp = trained([(MAYOR, MAYOR_MENTIONS)], encoder=encoder, steps=5)
    docs = list(map(nlp.make_doc, TEXTS))
    encode = nlp.get_pipe(NAME).model.get_ref("tok2vec").predict
    with products.allowing_fast_path(False):
        plain = encode(docs)
    np.testing.assert_allclose(np.vstack(encode(docs)), np.vstack(plain), atol=1e-5)
    np.testing.assert_allclose(encode([docs[20]])[0], plain[20], atol=1e-5)


@given(st.lists(st.lists(st.sampled_from(WORDS[:12]), max_size=20).map(" ".join), max_size=4))
def test_any_batch_gives_the_plain_result(nlp, texts):
    assert_paths_agree(nlp, texts)


def test_a_ready_made_model_gives_the_plain_result():
    assert len(assert_paths_agree(load("en_general"), TEXTS[:70])) > 500


def test_terms_give_the_plain_result(tmp_path):
    (tmp_path / "terms.csv").write_text("phrase,label\nNew York,LOC\nmayor,PER\n")
    encoder = PLAIN_ENCODER | {"terms": str(tmp_path / "terms.csv")}
    nlp = trained([(MAYOR, MAYOR_MENTIONS)], encoder=encoder)
    assert assert_paths_agree(nlp, [*TEXTS[:40], "Lyon"])


def test_a_long_document_is_read_in_parts_with_the_same_result(monkeypatch):
    monkeypatch.setattr(model, "_PART_WORDS", 500)
    asked, between = [], fast_path.TokenStates.between

    def recorded(self, start, end):
        asked.append(end - start)
        return between(self, start, end)

    monkeypatch.setattr(fast_path.TokenStates, "between", recorded)
    assert assert_paths_agree(load("en_fiction"), ["\n", " ".join(WORDS * 6), MAYOR])
    assert len(asked) > 5 and max(asked) < 1500


def test_threads_share_a_cache_that_keeps_filling_up(monkeypatch):
    monkeypatch.setattr(fast_path, "_CACHED_WORDS", 16)
    nlp = trained([(MAYOR, MAYOR_MENTIONS)], threshold=0.1)
    texts = [f"{MAYOR} w{i} x{i}" for i in range(100)]
    with ThreadPoolExecutor(4) as pool:
        found = [score for doc in pool.map(nlp, texts) for score in scores(doc)]
    frozen = nlp.get_pipe(NAME).model.get_ref("tok2vec").shims[0].derived(None)
    assert len(frozen._table) == 16
    assert found == pytest.approx(assert_paths_agree(nlp, texts), abs=1e-5)


def test_nothing_is_kept_from_earlier_weights():
    nlp = trained([(MAYOR, MAYOR_MENTIONS)], threshold=0.0)
    pipe, saved = nlp.get_pipe(NAME), nlp.to_bytes()
    optimizer = Adam(0.02, use_averages=True)
    seen = []

    def check():
        seen.append(scores(nlp(MAYOR)))
        copy = blank(threshold=0.0, fast_path=False).from_bytes(nlp.to_bytes())
        assert seen[-1] == pytest.approx(scores(copy(MAYOR)), abs=1e-5)

    for _ in range(2):
        pipe.update([example(nlp, MAYOR, [])])
        check()
        pipe.finish_update(optimizer)
        check()
    with nlp.use_params(optimizer.averages):
        check()
    check()
    nlp.from_bytes(saved)
    check()
    assert len(set(map(tuple, seen))) == 4


def test_a_setting_turns_it_off(nlp, tmp_path, monkeypatch):
    nlp.to_disk(tmp_path)
    monkeypatch.delattr(quick_lstm.QuickBiLSTM, "run")
    monkeypatch.delattr(products, "wide_product")
    plain = spacy.load(tmp_path, config={f"components.{NAME}.fast_path": False})
    assert mentions(list(plain.pipe([MAYOR] * 300))[-1])
    with pytest.raises(AttributeError):
        spacy.load(tmp_path)(MAYOR)
