"""Word pieces and term lists, as features of the fast encoder."""

import pickle
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
import spacy
import torch
from spacy.strings import hash_string
from typer.testing import CliRunner

from spacy_nested_boundary import InputError
from spacy_nested_boundary.cli import app
from spacy_nested_boundary.ml.terms import TermIndex
from spacy_nested_boundary.nn.pieces import PieceEmbedding
from tests.helpers import (
    MAYOR,
    MAYOR_MENTIONS,
    NAME,
    PLAIN_ENCODER,
    blank,
    example,
    mentions,
    scores,
    train,
    trained,
)


def test_four_bits_keep_the_likeness_of_pieces():
    torch.manual_seed(0)
    table = torch.randn(300, 8) @ torch.randn(8, 64)
    embedding = PieceEmbedding(300, 8, 4)
    embedding.fill(table)
    kept, true = (
        torch.nn.functional.normalize(rows)
        for rows in (embedding.rows(torch.arange(300)), table - table.mean(0))
    )
    assert (kept @ kept.T - true @ true.T).abs().mean() < 0.05


def test_a_pipeline_with_pieces_needs_neither_their_model_nor_transformers(tiny_bert, tmp_path):
    folder = shutil.copytree(tiny_bert, tmp_path / "bert")
    nlp = trained([(MAYOR, MAYOR_MENTIONS)], encoder={**PLAIN_ENCODER, "pieces": str(folder)})
    nlp.to_disk(tmp_path / "model")
    shutil.rmtree(folder)
    assert scores(pickle.loads(pickle.dumps(nlp))(MAYOR)) == scores(nlp(MAYOR))
    code = (
        "from spacy_nested_boundary.prediction.loading import load_pipeline; "
        f"import sys; doc = load_pipeline(sys.argv[1])({MAYOR!r}); "
        "print(doc.spans['nested'], 'transformers' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "model"], text=True)
    assert printed.strip() == "[the mayor of New York, New York] False"


def test_pieces_reach_words_that_training_never_saw(tiny_bert):
    nlp = trained(
        [(MAYOR, MAYOR_MENTIONS)], encoder={**PLAIN_ENCODER, "pieces": tiny_bert}, steps=0
    )
    encoder = nlp.get_pipe(NAME).model.get_ref("tok2vec")
    before = encoder.predict([nlp.make_doc("Quixby")])[0]
    encoder.shims[0].module(False).pieces.row_scales.zero_()
    assert not np.allclose(encoder.predict([nlp.make_doc("Quixby")])[0], before)


def test_a_missing_transformer_names_the_ways_out(tmp_path):
    with pytest.raises(InputError, match=r"network.*folder.*--preset default"):
        trained([(MAYOR, MAYOR_MENTIONS)], encoder={**PLAIN_ENCODER, "pieces": str(tmp_path)})


def test_terms_overlap_and_stay_within_a_document():
    index = TermIndex([("New York", "LOC"), ("york", "PER"), ("IL‐2", "PER")])
    words = np.array([hash_string(w) for w in ("new", "york", "new", "york", "il", "-", "2")], "u8")
    rows = ["".join(map(str, row)) for row in index.features(words, [3, 4]).astype(int)]
    assert rows == "10010000 01011111 00000000 00001111 00001001 00000001 00000101".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def model_with_terms(tmp_path_factory):
    """Only the list tells which of these random words are mentions."""
    folder, rng = tmp_path_factory.mktemp("terms"), random.Random(0)
    words = ["".join(rng.choices("abc", k=12)) for _ in range(600)]
    (folder / "terms.csv").write_text("".join(f"{word},DRUG\n" for word in words[::2]))
    encoder = {**PLAIN_ENCODER, "terms": str(folder / "terms.csv"), "word_rows": 2}
    nlp = blank(encoder={**encoder, "character_features": 1, "language_model_weight": 0})
    examples = [
        example(nlp, f"take {w} now", [(1, 2, "X")] * (i % 2 == 0)) for i, w in enumerate(words)
    ]
    nlp.initialize(lambda: examples)
    train(nlp, examples[:200], steps=60, learn_rate=0.02)
    nlp.to_disk(folder / "model")
    (folder / "terms.csv").unlink()
    return folder / "model", words[400]


def test_terms_are_saved_and_replaced_without_training(model_with_terms, tmp_path):
    path, listed = model_with_terms
    (tmp_path / "new.csv").write_text("phrase;label\nCabbacabbaca;DRUG\n")
    arguments = ["terms", str(path), str(tmp_path / "new.csv"), str(tmp_path / "out")]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    texts = [f"take {listed} now", "take cabbacabbaca now"]
    for model, expected in [(path, [1, 0]), (tmp_path / "out", [0, 1])]:
        assert [len(mentions(doc)) for doc in spacy.load(model).pipe(texts)] == expected


def test_terms_that_a_model_cannot_weigh_are_refused(model_with_terms, model_path):
    with pytest.raises(InputError, match=r"\['GENE'\].*\['DRUG'\]"):
        spacy.load(model_with_terms[0]).get_pipe(NAME).set_terms([("p53", "GENE")])
    with pytest.raises(InputError, match="--terms"):
        spacy.load(model_path).get_pipe(NAME).set_terms([("p53", "GENE")])
