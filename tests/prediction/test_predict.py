import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import time

import pytest
import spacy
from typer.testing import CliRunner

from spacy_nested_boundary import InputError, to_json
from spacy_nested_boundary.cli import app
from spacy_nested_boundary.formats import read_records
from spacy_nested_boundary.prediction.predictor import Predictor
from tests.conftest import ROOT
from tests.helpers import MAYOR

FOUND = [("the mayor of New York", "PER"), ("New York", "LOC")]


@pytest.fixture(scope="module")
def nlp(model_path):
    return spacy.load(model_path)


@pytest.fixture
def run(nlp, model_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("spacy_nested_boundary.cli.predict.load_pipeline", lambda *_, **__: nlp)
    monkeypatch.setattr(nlp, "max_length", nlp.max_length)
    pipe = nlp.get_pipe("nested_boundary_ner")
    monkeypatch.setattr(pipe, "cfg", dict(pipe.cfg))

    def run(*arguments, input=None):
        result = CliRunner().invoke(app, ["predict", str(model_path), *arguments], input=input)
        assert isinstance(result.exception, InputError | None), result.exception
        return result

    return run


def parse(text):
    return [json.loads(line) for line in text.splitlines()]


def found(item):
    return [(item["text"][span["start"] : span["end"]], span["label"]) for span in item["spans"]]


def write_texts(path, count):
    items = ({"id": i, "text": f"{MAYOR} {i}"} for i in range(count))
    path.write_text("".join(json.dumps(item) + "\n" for item in items))


def test_jsonl_keeps_ids_and_metadata(run, nlp, tmp_path):
    item = {"id": 7, "text": MAYOR, "meta": {"year": 1999}, "url": "u", "spans": []}
    (tmp_path / "in.jsonl").write_text(json.dumps(item) + '\n{"text": ""}')
    first, second = parse(run("in.jsonl").stdout)
    assert (first["id"], first["meta"]) == (7, {"year": 1999, "url": "u"})
    expected = to_json(nlp(MAYOR))["spans"]
    assert first["spans"] == [{**s, "score": pytest.approx(s["score"], abs=1e-5)} for s in expected]
    assert second == {"text": "", "spans": []}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["in.txt", "in.txt.gz"])
def test_text_gives_a_document_for_each_line(run, tmp_path, encoding, name):
    data = f"{MAYOR}\r\n\r\nun café".encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    items = parse(run(name).stdout)
    assert [(i["id"], i["text"]) for i in items] == [("in.txt:1", MAYOR), ("in.txt:3", "un café")]


def test_folder_gives_a_document_for_each_file(run, tmp_path):
    (tmp_path / "in" / "sub").mkdir(parents=True)
    (tmp_path / "in" / "a.txt").write_bytes(b"\r\n" + MAYOR.encode() + b"\r\n")
    (tmp_path / "in" / "sub" / "b.json").write_text('[\n {"id": "b", "text": "York"}\n]')
    (tmp_path / "in" / "c.iob2").write_text("New\tB-LOC\nYork\tI-LOC\n")
    (tmp_path / "in" / "d.pdf").write_bytes(b"%PDF-1.4")
    result = run("in", "in/out.jsonl")
    items = parse((tmp_path / "in" / "out.jsonl").read_text())
    assert [item["text"] for item in items] == [f"\r\n{MAYOR}\r\n", "New York", "York"]
    assert (items[0]["id"], found(items[0])) == ("a", FOUND)
    assert "d.pdf: this is not a text file" in result.stderr


@pytest.mark.parametrize("given", [MAYOR, json.dumps({"text": MAYOR})])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_standard_input(run, given, encoding):
    result = run("-", "--to", "brackets", input=given.encode(encoding))
    assert result.stdout == "I met [PER the mayor of [LOC New York]] today.\n"


@pytest.mark.parametrize(
    "output",
    [
        ["o.jsonl"],
        ["o.jsonl.gz"],
        ["o.spacy"],
        ["o.iob2"],
        ["o", "--to", "brat"],
        ["o", "--to", "webanno"],
        ["o.jsonl", "--to", "prodigy"],
        ["o.jsonl", "--to", "doccano"],
    ],
)
def test_every_output_format_reads_back(run, tmp_path, output):
    (tmp_path / "in.txt").write_text(MAYOR)
    assert run("in.txt", *output).exit_code == 0
    (record,) = read_records(tmp_path / output[0])
    assert [(record.text[m.start : m.end], m.label) for m in record.mentions] == FOUND
    assert {path.name for path in tmp_path.iterdir()} == {"in.txt", output[0]}


def test_bad_records_are_reported_and_the_rest_written(run, tmp_path):
    lines = [
        b'{"text": "broken',
        '{"text": "café"}'.encode(),
        b'{"title": "no text"}',
        b"[1]",
        b'{"text": "\xff"}',
        json.dumps({"text": "long " * 20}).encode(),
        b'{"text": "half \\ud83d"}',
    ]
    (tmp_path / "in.jsonl").write_bytes(b"\n".join(lines))
    result = run("in.jsonl", "out.jsonl", "--max-length", "50")
    texts = [item["text"] for item in parse((tmp_path / "out.jsonl").read_text("utf-8"))]
    assert texts == ["café", "half \ufffd"]
    places = [line.split(": ")[0] for line in result.stderr.splitlines()[:-1]]
    assert places == [f"in.jsonl:{line}" for line in (1, 3, 4, 5, 6)]
    assert result.exit_code == 1


def test_a_text_that_breaks_the_pipeline_costs_only_itself(run, nlp, monkeypatch):
    tokenizer = nlp.tokenizer
    monkeypatch.setattr(nlp, "tokenizer", lambda text: 1 / 0 if text == "b" else tokenizer(text))
    result = run("-", input="a\nb\nc\n")
    assert [item["text"] for item in parse(result.stdout)] == ["a", "c"]
    assert "stdin:2: the pipeline failed on this text: ZeroDivisionError" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "no such file"),
        (["in.txt", "in.txt", "--to", "brackets"], "replace the input"),
        (["in.txt", "out.doc"], "does not tell the output format"),
        (["in.txt", "--to", "docbin"], "cannot be printed"),
        (["in.txt", "--resume"], "needs an output"),
        (["in.txt", "--encoding", "nonsense"], "not a text encoding"),
        (["in.txt", "out.jsonl"], "no text here"),
    ],
)
def test_refusals_leave_nothing_behind(run, tmp_path, arguments, message):
    (tmp_path / "in.txt").write_text("\n")
    assert message in str(run(*arguments).exception)
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]


@pytest.fixture
def interrupted(run, tmp_path, monkeypatch):
    """A run that stopped after four of ten texts."""
    write_texts(tmp_path / "in.jsonl", 10)
    predict = Predictor.predict

    def stop(self, items):
        if items[0].id == 4:
            raise InputError("stopped")
        return predict(self, items)

    with monkeypatch.context() as patch:
        patch.setattr(Predictor, "predict", stop)
        run("in.jsonl", "out.jsonl", "--batch-size", "2")
    return tmp_path / "out.jsonl.partial" / "journal.jsonl"


def test_resumes_from_a_journal_cut_anywhere(run, interrupted, tmp_path):
    whole = interrupted.read_bytes()
    for size in range(0, len(whole), 97):
        interrupted.parent.mkdir(exist_ok=True)
        interrupted.write_bytes(whole[:size])
        assert run("in.jsonl", "out.jsonl", "--resume").exit_code == 0
        assert [item["id"] for item in parse((tmp_path / "out.jsonl").read_text())] == [*range(10)]


def test_does_not_resume_something_else(run, interrupted, tmp_path):
    assert "Pass --resume" in str(run("in.jsonl", "out.jsonl").exception)
    other = run("in.jsonl", "out.jsonl", "--resume", "--to", "brackets")
    assert "other settings" in str(other.exception)
    write_texts(tmp_path / "in.jsonl", 3)
    assert "input has changed" in str(run("in.jsonl", "out.jsonl", "--resume").exception)
    assert interrupted.exists()


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_resumes_after_a_real_kill(run, model_path, tmp_path):
    write_texts(tmp_path / "in.jsonl", 300)
    (tmp_path / "out.jsonl").write_text("the last run's output")
    journal = tmp_path / "out.jsonl.partial" / "journal.jsonl"
    command = [sys.executable, "-m", "spacy_nested_boundary", "predict", model_path, "-"]
    command += ["out.jsonl", "--batch-size", "7"]
    # Its input never ends, so it cannot finish before the kill.
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.write((tmp_path / "in.jsonl").read_bytes())
        process.stdin.flush()
        while not (journal.exists() and journal.stat().st_size > 10_000):
            assert process.poll() is None
            time.sleep(0.01)
        assert "another run" in str(run("in.jsonl", "out.jsonl", "--resume").exception)
        process.send_signal(signal.SIGKILL)
    assert (tmp_path / "out.jsonl").read_text() == "the last run's output"
    assert run("in.jsonl", "out.jsonl", "--resume").exit_code == 0
    resumed, fresh = parse((tmp_path / "out.jsonl").read_text()), parse(run("in.jsonl").stdout)
    assert [item["id"] for item in resumed] == [*range(300)]
    assert list(map(found, resumed)) == list(map(found, fresh))
    assert not journal.parent.exists()


def test_the_vocabulary_does_not_grow(run, nlp):
    run("-", input=MAYOR)
    before = len(nlp.vocab.strings)
    assert len(parse(run("-", input="unheard of\nwords").stdout)) == 2
    assert len(nlp.vocab.strings) == before


def test_a_ruler_on_the_same_key_costs_no_score_and_adds_no_duplicate(run, nlp):
    ruler = nlp.add_pipe("span_ruler", config={"spans_key": "nested", "overwrite": False})
    ruler.add_patterns(
        [{"label": "LOC", "pattern": "New York"}, {"label": "DAY", "pattern": "today"}]
    )
    try:
        (item,) = parse(run("-", input=MAYOR).stdout)
    finally:
        nlp.remove_pipe("span_ruler")
    assert found(item) == [*FOUND, ("today", "DAY")]
    assert ["score" in span for span in item["spans"]] == [True, True, False]


def test_no_docbin_is_built_on_the_way(run, tmp_path, monkeypatch):
    monkeypatch.delattr(spacy.tokens.DocBin, "add")
    assert run("-", "out.jsonl", input=MAYOR).exit_code == 0
    assert found(*parse((tmp_path / "out.jsonl").read_text())) == FOUND


def test_label_studio_gets_a_config_with_all_of_the_models_labels(run, tmp_path):
    assert (
        run("-", "tasks.json", "--to", "label-studio", "--threshold", "1", input="a").exit_code == 0
    )
    assert {path.name for path in tmp_path.iterdir()} == {"tasks.json", "tasks.label-config.xml"}
    assert (tmp_path / "tasks.label-config.xml").read_text().count("<Label ") == 2


@pytest.mark.skipif(os.name != "posix", reason="needs descriptors with names")
def test_an_open_descriptor_is_written_to(run, tmp_path):
    with (tmp_path / "log").open("wb") as file:
        assert run("-", f"/dev/fd/{file.fileno()}", "--to", "csv", input=MAYOR).exit_code == 0
    assert (tmp_path / "log").read_text("utf-8").count("stdin:1,") == 2


def test_resumes_a_run_that_the_first_release_began(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tarfile.open(ROOT / "tests/compatibility/format-1/default_v2.tar.xz") as archive:
        archive.extractall("model", filter="data")
    (tmp_path / "in.txt").write_text(f"{MAYOR}\nYork\n")
    (tmp_path / "out.jsonl.partial").mkdir()
    shutil.copy(ROOT / "tests/prediction/journal_of_0.1.0.jsonl", "out.jsonl.partial/journal.jsonl")
    arguments = ["predict", "model", "in.txt", "out.jsonl", "--resume"]
    CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert [item["text"] for item in parse((tmp_path / "out.jsonl").read_text())] == [MAYOR, "York"]


def test_a_threshold_for_the_run_sets_those_of_labels_aside(run, nlp):
    nlp.get_pipe("nested_boundary_ner").cfg["label_thresholds"] = {"LOC": 1.0}
    assert found(*parse(run("-", input=MAYOR).stdout)) == FOUND[:1]
    assert found(*parse(run("-", "--threshold", "0.5", input=MAYOR).stdout)) == FOUND


def test_a_table_in_and_a_table_out(run, tmp_path):
    (tmp_path / "in.csv").write_text(f"id;Body;year\nx;{MAYOR};1999\n")
    assert run("in.csv", "out.csv", "--text-column", "Body").exit_code == 0
    header, *rows = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert header.startswith("id,year,label,text,start,end,score,depth,parent,")
    assert [row.split(",")[:4] for row in rows] == [["x", "1999", b, a] for a, b in FOUND]
