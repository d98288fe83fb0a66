"""What is written for the annotation tools, held against the rules of each tool's own reader."""

import json
import re
from itertools import groupby
from xml.etree import ElementTree

import pytest

from spacy_nested_boundary.formats import Report, write_records
from spacy_nested_boundary.records import Mention, Record

TEXT = "🎉 The mayor of\r\nNew York spoke. Then\n\nAda_[1] left"
MENTIONS = [Mention(2, 24, "PER", 0.75), Mention(16, 24, "LOC", 0.5), Mention(38, 41, "a|b")]
QUOTES = [("The mayor of\r\nNew York", "PER"), ("New York", "LOC"), ("Ada", "a|b")]
CORPUS = [Record(TEXT, MENTIONS, id=7, meta={"year": 1999, "text": "t"}), Record("Later")]


@pytest.fixture
def written(tmp_path):
    def written(format, name, corpus=CORPUS, **settings):
        write_records(corpus, tmp_path / name, format=format, **settings)
        return tmp_path / name

    return written


def json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_label_studio_results_name_the_tags_of_their_config(written, tmp_path):
    first, second = json.loads(written("label-studio", "tasks.json").read_bytes())
    assert first["data"] == {"text": TEXT, "id": 7, "year": 1999, "meta": {"text": "t"}}
    assert second == {"data": {"text": "Later"}}
    (prediction,) = first["predictions"]
    results = prediction["result"]
    values = [result["value"] for result in results]
    assert [(TEXT[v["start"] : v["end"]], *v["labels"]) for v in values] == QUOTES
    assert [value["text"] for value in values] == [quote for quote, _ in QUOTES]
    assert [prediction["score"], *(r.get("score") for r in results)] == [0.5, 0.75, 0.5, None]
    assert len({result["id"] for result in results}) == 3

    config = ElementTree.parse(tmp_path / "tasks.label-config.xml")
    labels, text = config.find("Labels"), config.find("Text")
    assert {(r["from_name"], r["to_name"]) for r in results} == {
        (labels.get("name"), text.get("name"))
    }
    assert (labels.get("toName"), text.get("value")) == (text.get("name"), "$text")
    assert [label.get("value") for label in labels] == ["LOC", "PER", "a|b"]


def test_prodigy_tokens_spell_the_text_and_spans_end_on_their_last_token(written):
    first, second = json_lines(written("prodigy", "tasks.jsonl"))
    tokens = first["tokens"]
    assert "".join(token["text"] + " " * token["ws"] for token in tokens) == TEXT
    assert [token["id"] for token in tokens] == list(range(len(tokens)))
    assert [
        (
            TEXT[tokens[span["token_start"]]["start"] : tokens[span["token_end"]]["end"]],
            span["label"],
        )
        for span in first["spans"]
    ] == QUOTES
    assert first["spans"][0]["score"] == 0.75
    assert "spans" not in second and "answer" not in first


def test_doccano_has_triples_and_a_note_on_emoji(written):
    report = Report()
    first, second = json_lines(written("doccano", "tasks.jsonl", report=report))
    assert [(TEXT[start:end], label) for start, end, label in first["label"]] == QUOTES
    assert second == {"text": "Later", "label": None}
    assert ["grapheme" in case.reason for case in report.cases] == [False, True]


def test_webanno_offsets_fit_the_text_as_inception_rebuilds_it(written):
    content = (written("webanno", "out") / "7.tsv").read_bytes().decode()
    header, body = content.split("\n\n\n")
    assert header.startswith("#FORMAT=WebAnno TSV 3.3\n#T_SP=") and not body.endswith("\n\n")
    rebuilt, rows = b"", []
    for sentence in body.split("\n\n"):
        lines, cells = (list(g) for _, g in groupby(sentence.splitlines(), lambda s: s[0] == "#"))
        own = [row.split("\t") for row in cells]
        begin = int(own[0][1].split("-")[0])
        rebuilt += " ".encode("utf-16-le") * (begin - len(rebuilt) // 2)
        text = "\n".join(line.removeprefix("#Text=").replace("\\r", "\r") for line in lines)
        rebuilt += text.encode("utf-16-le")
        rows += own
    assert rebuilt.decode("utf-16-le") == TEXT and body.count("\n\n") == 1
    for _, offsets, word, *_ in rows:
        begin, end = map(int, offsets.split("-"))
        assert rebuilt[2 * begin : 2 * end].decode("utf-16-le") == word.replace("\\", "")
    assert [row[2:4] for row in rows if "|" in row[3]] == [
        ["New", "PER[1]|LOC[2]"],
        ["York", "PER[1]|LOC[2]"],
        ["Ada", "a\\|b[3]"],
    ]


def test_brat_gets_labels_that_it_accepts_and_keeps_them_apart(written):
    labels = ["org.gov", "org/gov", "Persönlich", "a b", "人", "地", "---", "PER"]
    report = Report()
    folder = written(
        "brat", "out", [Record("a", [Mention(0, 1, x) for x in labels])], report=report
    )
    names = re.findall(r"\t(\S+) 0 1", (folder / "000001.ann").read_text())
    assert names == ["org_gov", "org_gov_2", "Personlich", "a_b", "u4EBA", "u5730", "_--", "PER"]
    assert set(names) <= set((folder / "annotation.conf").read_text().splitlines())
    assert "Personlich | Persönlich" in (folder / "visual.conf").read_text("utf-8")
    assert [case.reason for case in report.cases] == [
        f"label {old} to {new}, which brat accepts"
        for old, new in zip(labels[:-1], names[:-1], strict=True)
    ]
