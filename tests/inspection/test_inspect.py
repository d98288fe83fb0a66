import json
import re
from collections import Counter

import pytest
import typer
from typer.testing import CliRunner

from spacy_nested_boundary.cli.inspect import inspect
from spacy_nested_boundary.formats import Report, read_records
from spacy_nested_boundary.inspection.reach import (
    BONINGKNIFE,
    DEFAULT_HEAD,
    HEADS,
    ZHENG,
    measure_reach,
)
from spacy_nested_boundary.records import Mention

app = typer.Typer()
app.command()(inspect)


@pytest.fixture
def run(tmp_path):
    def run(*splits):
        paths = [tmp_path / f"{index}.jsonl" for index in range(len(splits))]
        for path, items in zip(paths, splits, strict=True):
            path.write_text("\n".join(map(json.dumps, items)))
        result = CliRunner().invoke(app, list(map(str, paths)), catch_exceptions=False)
        return re.sub(r" +", " ", result.output.replace(f"{tmp_path}/", ""))

    return run


def test_counts_reach_and_advice(run):
    nested = [[0, 5, "X"], [0, 5, "Y"], [2, 5, "X"], [2, 3, "x"], [4, 7, "X"]]
    data = [
        {"text": "a b c d", "spans": nested},
        {"text": "IL-2 Adas", "spans": [[0, 2, "X"], [5, 8, "X"], [5, 99, "X"]]},
        {"text": "a b c d", "spans": []},
        {"text": "later"},
    ]
    output = run(data, [{"text": "IL - 2 Adas", "spans": [[0, 2, "NEW"]]}])
    for expected in (
        "mentions 7 1",
        "inner mentions 2 0",
        "inside the same label 1 0",
        "spans with several labels 1 0",
        "crossing pairs 2 0",
        "any head 85.7% 71.4%",
        "default head 85.7% 71.4%",
        "Zheng et al. 42.9% 28.6%",
        "BoningKnife 71.4% 57.1%",
        "skipped 1: invalid mention (first at 0.jsonl:2)",
        "Unannotated documents in 0.jsonl: 1.",
        "differ only in spelling: X, x.",
        "fine tokenizer: 1, such as 'Ada' at 0.jsonl:2",
        "standard tokenizer: 2, such as 'IL' at 0.jsonl:2",
        "other mentions: 1, such as 0.jsonl:1 and 0.jsonl:3",
        "missing from 0.jsonl: NEW.",
        "missing from 1.jsonl: X, Y, x.",
        "also in 0.jsonl: 1, such as 1.jsonl:1 and 0.jsonl:2",
    ):
        assert expected in output


def test_any_number_of_files_go_by_their_names(run):
    first, second = ([{"text": text, "spans": [[0, 1, "X"]]}] for text in "ab")
    output = run(first, second, second)
    assert "Total 0.jsonl 1.jsonl 2.jsonl" in output and "Reach in 2.jsonl" in output
    assert re.findall(r"Documents of (\S+) whose text is also in (\S+):", output) == [
        ("2.jsonl", "1.jsonl")
    ]


def test_a_block_of_empty_documents_looks_unannotated(run):
    done = [{"text": f"a b {n}", "spans": [[0, 1, "X"]]} for n in range(20)]
    empty = [{"text": f"c d {n}", "spans": []} for n in range(180)]
    assert "180 of 200, which look as if nobody annotated them" in run(done + empty)
    assert "nobody annotated" not in run(done + empty[:20])


def test_sound_data_flat_data_and_no_data(run):
    sound = [{"text": f"a b {n}", "spans": [[0, 3, "X"], [0, 1, "X"]]} for n in range(25)]
    assert "No problems found." in run(sound)
    assert "No mentions overlap." in run([{"text": "a", "spans": [[0, 1, "X"]]}])
    assert "No mentions in 0.jsonl" in run([{"text": "a"}])


@pytest.mark.parametrize(
    ("start", "length", "heads"),
    [(479, 160, {*HEADS}), (479, 161, {ZHENG}), (0, 161, {ZHENG, DEFAULT_HEAD})],
)
def test_long_mentions(start, length, heads):
    tokens = [(index, index + 1) for index in range(2000)]
    reached, _ = measure_reach([Mention(start, start + length, "X")], tokens)
    assert {head for head in (DEFAULT_HEAD, ZHENG, BONINGKNIFE) if reached[head]} == heads


@pytest.mark.parametrize(
    ("name", "share"),
    [("genia/genia.test.iob2", 99.1), ("litbank/test", 98.1), ("germeval/germ.test.iob2", 97.0)],
)
def test_what_one_tag_a_token_reaches_in_real_corpora(name, share, shared):
    report, reached = Report(), Counter()
    for record in read_records(shared / "corpora" / name, report=report):
        reached += measure_reach(record.mentions, record.tokens)[0]
    assert round(100 * reached[ZHENG] / report.labels.total(), 1) == share
    assert reached[DEFAULT_HEAD] == report.labels.total()
