"""`train` and `distill`, on budgets too short to learn much."""

import json
import shutil

import pytest
import spacy
from spacy.util import load_config
from typer.testing import CliRunner

from spacy_nested_boundary import InputError
from spacy_nested_boundary.cli import app
from spacy_nested_boundary.training.lessons import read_passages
from spacy_nested_boundary.workflows import running
from tests.helpers import MAYOR, NAME

SPANS = [[6, 27, "PER"], [19, 27, "LOC"]]
QUICK = ("--minutes", "0.1")


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [
        {"text": f"{MAYOR} {n}", "spans": SPANS, "meta": {"document": n // 2}} for n in range(20)
    ]
    write(tmp_path / "data.jsonl", rows)
    write(
        tmp_path / "dev.jsonl",
        [{"text": "We saw the mayor of New York", "spans": [[20, 28, "LOC"]]}],
    )
    (tmp_path / "raw.txt").write_text(f"{MAYOR}\nWe saw the mayor of New York!\n")
    (tmp_path / "empty.txt").write_text("\n")


def run(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), *QUICK], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def documents(path):
    return {json.loads(line)["meta"]["document"] for line in path.read_text().splitlines()}


def test_train_splits_by_document_and_keeps_earlier_models(tmp_path, model_path):
    shutil.copytree(model_path, "out/model-best")
    with (tmp_path / "data.jsonl").open("a") as file:
        file.writelines(
            json.dumps({"text": f"{MAYOR} x{n}", "spans": []}) + "\n" for n in range(60)
        )
    command = ("train", "data.jsonl", "out", "--lang", "de", "--preset", "default")
    printed = run(*command)
    assert all(part in printed for part in ("60 of 80", "Expected time", "PER", "report.html"))
    train, dev = (documents(tmp_path / f"out/work/{part}.jsonl") for part in ("train", "dev"))
    assert train.isdisjoint(dev) and len(train | dev) == 10
    assert spacy.load("out/model-best").lang == load_config("out/model.cfg")["nlp"]["lang"] == "de"
    assert "trained already" in run(*command)
    assert [path.name for path in tmp_path.glob("out/model-earlier*")] == ["model-earlier-1"]
    assert len(spacy.load("out/model-earlier-1")(MAYOR).spans["nested"]) == 2
    assert "trained already" not in run(*command, "--seed", "1")


def test_train_goes_on_after_a_stop(tiny_bert, tmp_path, monkeypatch):
    command = ("train", "data.jsonl", "out", "--lang", "en", "--dev", "dev.jsonl")
    command += ("--raw", "raw.txt", "--transformer", tiny_bert)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(running, "label_passages", lambda *_: 1 / 0)
        run(*command)
    assert not (tmp_path / "out/model-best").exists()
    printed = run(*command)
    assert "The teacher is trained already" in printed and "Words a second" in printed
    encoder = spacy.load("out/model-best").config["components"][NAME]["model"]["tok2vec"]
    assert (encoder["@architectures"][-14:], encoder["pieces"]) == ("FastEncoder.v3", tiny_bert)


def test_a_fast_model_teaches_itself():
    run(
        "train",
        "data.jsonl",
        "out",
        "--lang",
        "en",
        "--dev",
        "dev.jsonl",
        "--raw",
        "raw.txt",
        "--preset",
        "default",
    )
    assert "FastEncoder" in load_config("out/teacher.cfg").to_str()


def test_distill_learns_the_teacher_s_mentions_apart_from_dev(model_path, tmp_path):
    options = ("--train", "data.jsonl", "--dev", "dev.jsonl", "--preset", "default")
    printed = run("distill", model_path, "raw.txt", "out", *options)
    assert "Left out 1 raw" in printed and "student" in printed
    (passage,) = read_passages(tmp_path / "out/work/lessons")
    assert [m[:3] for m in passage.mentions if m[3] > 0.5] == [[2, 7, "PER"], [5, 7, "LOC"]]
    assert len(passage.states) == len(passage.words) == 9


def test_train_from_another_model_starts_each_label_as_its_like(model_path, tmp_path):
    spans = [[6, 27, "a_person"], [19, 27, "place"]]
    rows = [{"text": MAYOR, "spans": spans}, {"text": "today", "spans": [[0, 5, "date"]]}]
    write(tmp_path / "own.jsonl", rows)
    run("train", "own.jsonl", "out", "--dev", "own.jsonl", "--from", model_path)
    nlp = spacy.training.initialize.init_nlp(load_config("out/model.cfg"))
    doc = nlp(MAYOR)
    found = [[s.start_char, s.end_char, s.label_] for s in doc.spans["nested"]]
    assert [span for span in found if span[2] != "date"] == spans


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--raw", "empty.txt"], "empty.txt: there is no raw text"),
        (["--raw", "missing.txt"], "missing.txt: no such file"),
        (["--terms", "raw.txt"], "raw.txt:1: .*label"),
        (["--teacher", "fast"], "needs raw text"),
        (["--transformer", "."], "Cannot load the transformer"),
        (["--from", "nothing"], "neither a folder"),
        (["--lang", "zz"], "cannot load the language"),
    ],
)
def test_bad_input_stops_before_anything_is_written(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        run("train", "data.jsonl", "out", "--lang", "en", *options)
    assert not (tmp_path / "out").exists()


def test_a_teacher_with_other_labels_is_refused(model_path):
    with pytest.raises(InputError, match=r"\['LOC', 'PER'\].*\['LOC'\]"):
        run("distill", model_path, "raw.txt", "out", "--train", "dev.jsonl", "--dev", "dev.jsonl")


def test_a_folder_of_the_user_s_is_not_taken_over(tmp_path):
    (tmp_path / "out/work").mkdir(parents=True)
    with pytest.raises(InputError, match="another output folder"):
        run("train", "data.jsonl", "out", "--lang", "en")
