import csv
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import spacy
import typer
from spacy.cli.evaluate import evaluate as spacy_evaluate
from spacy.cli.find_threshold import find_threshold
from spacy.tokens import DocBin
from spacy.training import Example
from thinc.api import Adam
from typer.testing import CliRunner

from spacy_nested_boundary.cli.evaluate import evaluate
from spacy_nested_boundary.cli.score import score
from spacy_nested_boundary.cli.tune import tune
from spacy_nested_boundary.errors import InputError
from spacy_nested_boundary.evaluation import evaluate_pipeline
from spacy_nested_boundary.evaluation.tuning import tune_pipeline
from spacy_nested_boundary.formats import read_records, write_records
from spacy_nested_boundary.formats.docs import doc_to_record, record_to_doc
from spacy_nested_boundary.prediction.loading import find_pipe
from tests.evaluation.samples import record, write_jsonl

DEMO = Path(__file__).parents[2] / "assets" / "demo"
PIPE = "nested_boundary_ner"
SMALL = {
    "hidden_width": 32,
    "tok2vec": {"width": 32, "word_rows": 2048, "word_width": 16, "character_features": 16},
}

app = typer.Typer()
for command in evaluate, score, tune:
    app.command()(command)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def run_for_json(folder, *arguments):
    run(*arguments, "--output", folder / "scores.json")
    return json.loads((folder / "scores.json").read_text())


@pytest.fixture(scope="module")
def records():
    return list(read_records(DEMO / "train.jsonl"))[:40]


@pytest.fixture(scope="module")
def dev(records, tmp_path_factory):
    nlp = spacy.blank("xx")
    path = tmp_path_factory.mktemp("data") / "dev.spacy"
    DocBin(docs=[record_to_doc(item, nlp) for item in records[10:]]).to_disk(path)
    return path


@pytest.fixture(scope="module")
def model(records, tmp_path_factory):
    """A pipeline that is half trained, on half of `dev`, so that it makes every kind of error."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("xx")
    nlp.add_pipe(PIPE, config={"model": SMALL, "threshold": 0.875})
    examples = [Example(nlp.make_doc(r.text), record_to_doc(r, nlp)) for r in records[:25]]
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.02)
    for _ in range(60):
        nlp.update(examples, sgd=optimizer)
    nlp.meta["performance"] = {"nested_f": 0.001, "tag_acc": 0.9}
    path = tmp_path_factory.mktemp("training") / "model-best"
    nlp.to_disk(path)
    return path


@pytest.fixture
def ruler(tmp_path):
    nlp = spacy.blank("xx")
    patterns = [{"label": "[bold]X", "pattern": "a"}]
    nlp.add_pipe("span_ruler", config={"spans_key": "rules"}).add_patterns(patterns)
    nlp.to_disk(tmp_path / "ruler")
    return tmp_path / "ruler"


def test_evaluate_score_and_spacy_evaluate_agree(model, dev, tmp_path):
    evaluated = run_for_json(tmp_path, "evaluate", model, dev, "--report", tmp_path / "page.html")
    assert 0.1 < evaluated["overall"]["f"] < 0.95
    assert "threshold in use, 0.875" in (tmp_path / "page.html").read_text(encoding="utf-8")

    docs = spacy.load(model).pipe(item.text for item in read_records(dev))
    output = write_jsonl(tmp_path / "output.jsonl", map(doc_to_record, docs))
    scored = run_for_json(tmp_path, "score", dev, output)
    for name in "overall", "nesting", "errors", "f_interval":
        assert scored[name] == evaluated[name]

    spacy_scores = spacy_evaluate(str(model), dev, spans_key="nested")
    assert [spacy_scores[f"spans_nested_{name}"] for name in "prf"] == pytest.approx(
        [evaluated["overall"][name] for name in "prf"]
    )
    assert f"F1 {spacy_scores['spans_nested_f'] * 100:.2f} on 30 doc" in run("score", dev, output)


def test_find_threshold_and_the_threshold_option_lie_on_the_curve(model, dev):
    nlp = spacy.load(model)
    summary = evaluate_pipeline(nlp, dev, threshold=0.25)
    curve = {point["threshold"]: point["f"] for point in summary["thresholds"]}
    assert summary["overall"]["f"] == curve[0.25] != curve[0.5]
    assert (summary["model"]["threshold"], nlp.get_pipe(PIPE).cfg["threshold"]) == (0.25, 0.875)
    best, _, trials = find_threshold(str(model), dev, PIPE, "threshold", "nested_f", n_trials=3)
    assert (best, trials[0.5]) == (0.5, pytest.approx(curve[0.5]))


def test_candidate_measures(model, records, tmp_path):
    # At a threshold of 0, every candidate comes back with every label.
    nlp = spacy.load(model, config={f"components.{PIPE}.threshold": 0.0})
    gold = write_jsonl(tmp_path / "gold.jsonl", [replace(records[0], mentions=None), *records[20:]])
    summary = evaluate_pipeline(nlp, gold)
    docs = list(nlp.pipe(item.text for item in read_records(gold)))
    candidates = sum(len({(s.start, s.end) for s in doc.spans["nested"]}) for doc in docs)
    assert 0 < summary["model"]["candidate_recall"] == summary["overall"]["r"] < 1
    assert summary["overall"]["p"] <= summary["model"]["candidate_precision"] < 1
    assert summary["model"]["candidates_per_token"] == candidates / sum(map(len, docs))


def test_tune_stores_the_best_threshold_and_its_scores(model, dev, tmp_path):
    tuned = shutil.copytree(model, tmp_path / "tuned")
    assert "0.875 (before)" in run("tune", tuned, dev)
    nlp = spacy.load(tuned)
    summary = evaluate_pipeline(nlp, dev, against=spacy.load(model))
    assert summary["overall"]["f"] == max(point["f"] for point in summary["thresholds"])
    assert summary["comparison"]["f_difference"] > 0
    stored = nlp.meta["performance"]
    assert stored["nested_f"] == stored["spans_nested_f"] == pytest.approx(summary["overall"]["f"])
    assert stored["tag_acc"] == 0.9
    old, new = ((path / "config.cfg").read_text().splitlines() for path in (model, tuned))
    assert [a for a, b in zip(old, new, strict=True) if a != b] == ["threshold = 0.875"]


def test_tuning_one_of_two_pipes_keeps_the_others_threshold_and_scores(model, dev, tmp_path):
    nlp = spacy.load(model)
    second = nlp.add_pipe(PIPE, name="second", config={"model": SMALL, "spans_key": "other"})
    second.from_bytes(nlp.get_pipe(PIPE).to_bytes())
    nlp.to_disk(tmp_path)
    run("tune", tmp_path, dev, "--spans-key", "nested")
    tuned = spacy.load(tmp_path)
    assert tuned.get_pipe(PIPE).cfg["threshold"] != 0.875
    assert tuned.get_pipe("second").cfg["threshold"] == 0.5
    stored = tuned.meta["performance"]
    assert stored["nested_f"] == pytest.approx(0.001) and stored["spans_nested_f"] > 0.1


def test_a_failed_tuning_leaves_the_pipeline_alone(model, dev, tmp_path, monkeypatch):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in copy.iterdir()}

    def fail(*_, **__):
        raise OSError("disk full")

    copy = shutil.copytree(model, tmp_path / "copy")
    original = contents()
    with pytest.raises(InputError, match="no prediction is correct"):
        run("tune", copy, write_jsonl(tmp_path / "other.jsonl", [record((0, 1, "other"))]))
    monkeypatch.setattr(spacy.Config, "to_disk", fail)
    with pytest.raises(OSError, match="disk full"):
        run("tune", copy, dev)
    assert contents() == original


def test_spancat_is_scored_without_candidate_measures(records, dev):
    nlp = spacy.blank("xx")
    nlp.add_pipe("spancat")
    examples = [
        Example(nlp.make_doc(r.text), record_to_doc(r, nlp, spans_key="sc")) for r in records[:3]
    ]
    nlp.initialize(lambda: examples)
    summary = evaluate_pipeline(nlp, dev, threshold=0.05)
    assert summary["model"]["candidate_recall"] is None
    assert summary["thresholds"][0] == {"threshold": 0.05, **summary["overall"]}
    assert summary["overall"]["correct"] > 0
    assert 'the spans under "nested"' in summary["reading"][0]


def test_tables_show_labels_as_they_are_and_what_was_changed(ruler, tmp_path):
    mentions = [(0, 1, "[bold]X"), (0, 1, "[bold]X"), (2, 4, "\x1b[2J")]
    gold = write_jsonl(tmp_path / "gold.jsonl", [record(*mentions)])
    output = run("evaluate", ruler, gold, "--against", gold)
    rows = [line.split() for line in output.splitlines()]
    assert ["[bold]X", "100.00", "100.00", "100.00", "1", "1", "1", "1"] in rows
    assert [r"\x1b[2J", "-", "0.00", "0.00", "1", "0", "0", "0"] in rows
    assert "merged 1: duplicate mention" in output
    assert "F1 is -33.33 against the other system: not significant (p = 1.0000)" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate nowhere gold.jsonl", "nowhere: this is neither a folder"),
        ("evaluate training gold.jsonl", "Did you mean training.model-best"),
        ("evaluate training/model-best gold.jsonl", "the pipeline does not load"),
        ("evaluate ruler gold.jsonl --spans-key sc", r"no span group 'sc'; it wrote \['rules'\]"),
        ("evaluate ruler gold.jsonl --threshold 0.3", "has no threshold"),
        ("evaluate ruler gold.jsonl --gpu-id 99", "GPU 99 cannot be used"),
        ("evaluate ruler raw.jsonl", "raw.jsonl: no document here is annotated"),
        ("score gold.jsonl raw.jsonl", "raw.jsonl: no document here is annotated"),
        ("score gold.jsonl other.jsonl -o out.json", "other.jsonl:1: the text of document 1"),
        ("score gold.jsonl outside.jsonl", "outside.jsonl:1: .* convert the file first"),
        ("score gold.jsonl gold.jsonl -o gold.jsonl", "already uses this file"),
        ("score gold.jsonl gold.jsonl -o out.json --report out.json", "already uses this file"),
        ("score gold.jsonl gold.jsonl --report ruler", "ruler: this is a folder"),
        ("tune ruler gold.jsonl", r"no nested_boundary_ner component, only \['span_ruler'\]"),
        ("tune nowhere gold.jsonl", "nowhere: there is no such folder"),
    ],
)
def test_bad_input_is_explained(arguments, message, ruler, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_jsonl(Path("gold.jsonl"), [record((0, 1, "A"))])
    write_jsonl(Path("other.jsonl"), [record(text="another text")])
    write_jsonl(Path("outside.jsonl"), [record((0, 999, "A"))])
    write_jsonl(Path("raw.jsonl"), [replace(record(), mentions=None)])
    Path("training/model-best").mkdir(parents=True)
    Path("training/model-best/config.cfg").write_text("[nlp")
    with pytest.raises(InputError, match=message):
        run(*arguments.split())
    assert not Path("out.json").exists()


def test_two_pipes_need_a_key(dev):
    nlp = spacy.blank("xx")
    nlp.add_pipe(PIPE)
    second = nlp.add_pipe(PIPE, name="second", config={"spans_key": "other"})
    assert find_pipe(nlp, "other") is second
    for attempt in lambda: find_pipe(nlp), lambda: evaluate_pipeline(nlp, dev):
        with pytest.raises(InputError, match=r"\['nested', 'other'\].*--spans-key"):
            attempt()


def test_limits_of_a_pipeline_are_explained(model, dev):
    nlp = spacy.load(model)
    with pytest.raises(InputError, match="from 0 to 1"):
        evaluate_pipeline(nlp, dev, threshold=50)
    nlp.max_length = 5
    with pytest.raises(InputError, match=r"dev.spacy:1: the document has \d+ characters"):
        evaluate_pipeline(nlp, dev)


def test_evaluate_encodes_each_text_once(model, dev, monkeypatch):
    nlp = spacy.load(model)
    pipe, encoded = nlp.get_pipe(PIPE), []
    encode = type(pipe)._encode
    monkeypatch.setattr(
        type(pipe), "_encode", lambda self, docs: encode(self, encoded.extend(docs) or docs)
    )
    summary = evaluate_pipeline(nlp, dev)
    assert summary["thresholds"] and summary["model"]["candidate_recall"]
    assert len(encoded) == 1 + summary["documents"]  # The first call is a warm-up.


def test_a_ruler_on_the_same_key_counts_at_every_threshold(model, records, dev, tmp_path):
    nlp = spacy.load(model)
    patterns = [
        {"label": label, "pattern": item.text[start:end]}
        for item in records[10:30]
        for start, end, label, _ in item.mentions[:1]
    ]
    ruler = nlp.add_pipe("span_ruler", config={"spans_key": "nested", "overwrite": False})
    ruler.add_patterns(patterns)
    curve = {point["threshold"]: point for point in evaluate_pipeline(nlp, dev)["thresholds"]}
    for threshold in 0.1, 0.99:
        overall = evaluate_pipeline(nlp, dev, threshold=threshold)["overall"]
        assert curve[threshold] == {"threshold": threshold, **overall}
    nlp.to_disk(tmp_path)
    run("tune", tmp_path, dev)
    tuned = evaluate_pipeline(spacy.load(tmp_path), dev)["overall"]["f"]
    assert tuned == max(point["f"] for point in curve.values())


def test_a_dry_run_shows_the_gain_and_changes_nothing(model, dev):
    config = (model / "config.cfg").read_bytes()
    output = run("tune", model, dev, "--dry-run")
    assert re.search(r"shared +0.875 +0\.\d+ +\+\d+\.\d\d +\S+ +\S+ to \S+ +(yes|no)", output)
    assert (model / "config.cfg").read_bytes() == config


def test_a_saved_pipeline_keeps_its_threshold_unless_the_gain_is_real(model, records, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    unproven = tune_pipeline(copy, records[20:29])
    assert unproven.trials[0].gain > 0 and not unproven.is_changed
    assert spacy.load(copy).get_pipe(PIPE).cfg["threshold"] == 0.875
    proven = tune_pipeline(copy, records * 5)
    assert spacy.load(copy).get_pipe(PIPE).cfg["threshold"] == proven.threshold != 0.875


def test_scores_by_a_field_and_the_table_of_errors(tmp_path):
    metas = [{"genre": "news"}] * 10 + [{"genre": "fiction"}, {}]
    gold = [record((0, 1, "A"), (2, 4, "A"), meta=meta, id=n) for n, meta in enumerate(metas)]
    right = [record((0, 1, "A", 0.9), (2, 4, "A", 0.9))] * 10
    wrong = [record((0, 1, "B", 0.6)), record((0, 1, "A", 0.9), (2, 6, "A", 0.8))]
    write_records(gold, tmp_path / "gold.jsonl")
    files = tmp_path / "gold.jsonl", write_jsonl(tmp_path / "output.jsonl", right + wrong)
    options = "--by", "genre", "--errors", tmp_path / "errors.csv"
    values = run_for_json(tmp_path, "score", *files, *options)["by"]["values"]
    assert [
        (name, row["f"], row["documents"], row["f_interval"]) for name, row in values.items()
    ] == [
        ("fiction", 0, 1, None),
        ("news", 1, 10, [1, 1]),
        ("(none)", 0.5, 1, None),
    ]
    with (tmp_path / "errors.csv").open(encoding="utf-8-sig", newline="") as file:
        names = ["id", "genre", "kind", "score", "gold_text", "predicted_text", "line"]
        assert [[row[name] for name in names] for row in csv.DictReader(file)] == [
            ["11", "", "wrong_boundary", "0.8", "bc", "bc d", "12"],
            ["10", "fiction", "wrong_label", "0.6", "a", "a", "11"],
            ["10", "fiction", "missed", "", "bc", "", "11"],
        ]
    with pytest.raises(InputError, match=r"no document has the metadata field 'year'.* genre"):
        run("score", *files, "--by", "year")


def test_tuning_each_label_stores_what_gains_and_a_sweep_sets_it_aside(model, dev, tmp_path):
    # Gold that is the model's own output, so that the right thresholds are known.
    nlp = spacy.load(model)
    wanted = {"PER": 0.1, "ORG": 1.0}
    nlp.get_pipe(PIPE).cfg["label_thresholds"] = wanted
    texts = [item.text for item in read_records(dev)] * 10
    gold = write_jsonl(tmp_path / "gold.jsonl", map(doc_to_record, nlp.pipe(texts)))
    tuned = shutil.copytree(model, tmp_path / "tuned")
    run("tune", tuned, gold, "--per-label")
    before, after = (evaluate_pipeline(spacy.load(path), gold) for path in (model, tuned))
    assert after["model"]["label_thresholds"] and after["thresholds"] == before["thresholds"]
    assert after["overall"]["f"] > max(point["f"] for point in before["thresholds"])
    assert spacy.load(tuned).meta["performance"]["nested_f"] == pytest.approx(after["overall"]["f"])
    plain = evaluate_pipeline(spacy.load(tuned), gold, threshold=0.875)
    assert plain["overall"] == before["overall"]
