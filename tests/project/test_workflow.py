"""From `spacy-nested init` through `spacy train`, and the project that strings them together."""

import json
import shlex

import numpy as np
import pytest
import spacy
from spacy.cli.train import train
from spacy.training.loop import create_train_batches
from typer.testing import CliRunner
from weasel.util import load_project_config

from spacy_nested_boundary import InputError
from spacy_nested_boundary.cli import app
from spacy_nested_boundary.cli.init import init
from spacy_nested_boundary.corpus import create_corpus
from spacy_nested_boundary.presets import PRESETS
from tests.conftest import ROOT
from tests.helpers import MAYOR, NAME, blank

MODEL = f"components.{NAME}.model"
SPANS = [[6, 27, "PER"], [19, 27, "LOC"]]


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "data.jsonl"
    path.write_text((json.dumps({"text": MAYOR, "spans": SPANS}) + "\n") * 2)
    return path


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_trains_and_reloads(preset, data, tiny_bert, tmp_path, capsys):
    config = tmp_path / "config.cfg"
    init(config, preset=preset, lang="de")
    source = (ROOT / "configs" / f"{preset}.cfg").read_text()
    assert config.read_text() == source.replace('lang = "en"', 'lang = "de"')
    overrides = {"paths.train": str(data), "paths.dev": str(data), "training.max_steps": 2}
    overrides[f"components.{NAME}.spans_key"] = "own"
    if "Transformer" in source:
        overrides[f"{MODEL}.tok2vec.name"] = tiny_bert
    if "\npieces = " in source:
        overrides[f"{MODEL}.tok2vec.pieces"] = tiny_bert
    if "static_vectors = true" in source:
        with_vectors = spacy.blank("de")
        with_vectors.vocab.set_vector("mayor", np.ones(5, dtype="float32"))
        with_vectors.to_disk(tmp_path / "vectors")
        overrides["paths.vectors"] = str(tmp_path / "vectors")
    train(config, tmp_path / "out", overrides=overrides)
    assert "NESTED_P  NESTED_R  NESTED_F" in capsys.readouterr().out
    nlp = spacy.load(tmp_path / "out" / "model-last")
    assert (nlp.lang, nlp.get_pipe(NAME).labels) == ("de", ("LOC", "PER"))
    assert list(nlp(MAYOR).spans) == ["own"]
    examples = list(create_corpus(data)(nlp))
    assert nlp.update(examples, sgd=nlp.resume_training())[NAME] > 0

    arguments = [str(config), *(f"--{key}={value}" for key, value in overrides.items())]
    for command, success in [
        (["config", *arguments], "Config is valid"),
        (["model", arguments[0], NAME, *arguments[1:]], "model looks good"),
        (["data", *arguments], "Corpus is loadable"),
    ]:
        result = CliRunner().invoke(spacy.cli.app, ["debug", *command])
        assert success in result.output, result.exception


def test_the_steps_after_the_last_evaluation_reach_model_best(data, tmp_path):
    overrides = {"paths.train": str(data), "paths.dev": str(data), "training.max_steps": 40}
    train(ROOT / "configs/default.cfg", tmp_path, overrides=overrides)
    best, last = (spacy.load(tmp_path / name) for name in ("model-best", "model-last"))
    assert best.meta["performance"]["nested_f"] == 1.0
    assert best.get_pipe(NAME).model.to_bytes() == last.get_pipe(NAME).model.to_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "--force"), ({"preset": "x"}, "Choose from"), ({"lang": "zz", "force": True}, "no lang")],
)
def test_init_leaves_an_existing_file_alone(options, message, tmp_path):
    (tmp_path / "config.cfg").write_text("mine")
    with pytest.raises(InputError, match=message):
        init(tmp_path / "config.cfg", **options)
    assert (tmp_path / "config.cfg").read_text() == "mine"


def test_the_corpus_reader_cuts_long_documents_and_keeps_their_spans(tmp_path):
    step = len(MAYOR) + 1
    spans = [[a + i * step, b + i * step, label] for i in range(30) for a, b, label in SPANS]
    path = tmp_path / "long.jsonl"
    path.write_text(json.dumps({"text": " ".join([MAYOR] * 30), "spans": spans}))
    examples = list(create_corpus(path, max_length=20)(blank()))
    assert [len(example) for example in examples] == [18] * 15
    texts = [span.text for example in examples for span in example.reference.spans["nested"]]
    assert texts == ["the mayor of New York", "New York"] * 30


def test_a_tiny_corpus_reaches_an_evaluation_before_its_epochs_end(data):
    config = spacy.util.load_config(ROOT / "configs/default.cfg", {"paths.train": str(data)})
    config = config.interpolate()
    corpus = spacy.registry.resolve({"train": config["corpora"]["train"]})["train"]
    training = config["training"]
    batcher = spacy.registry.resolve({"batcher": training["batcher"]})["batcher"]
    batches = create_train_batches(blank(), corpus, batcher, training["max_epochs"])
    assert sum(1 for _ in batches) > 2 * training["eval_frequency"]


def test_the_project_calls_commands_that_exist():
    project = load_project_config(ROOT)
    for command in project["commands"]:
        for dependency in command.get("deps", ()):
            assert dependency.startswith(("corpus/", "training/")) or (ROOT / dependency).exists()
        for line in command["script"]:
            _, _, module, *arguments = shlex.split(line)
            if module == "spacy_nested_boundary":
                # Past the parser, it stops at the model that has not been trained.
                arguments[1] = "no-such-model"
                assert isinstance(CliRunner().invoke(app, arguments).exception, InputError)
            elif module != "spacy":
                assert (ROOT / f"{module.replace('.', '/')}.py").exists()
