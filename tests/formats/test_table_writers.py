import csv
from dataclasses import replace

import pytest
import spacy
from hypothesis import given

from spacy_nested_boundary import InputError, parent
from spacy_nested_boundary.formats import Report, write_records
from spacy_nested_boundary.formats.docs import record_to_doc
from spacy_nested_boundary.formats.writers import tables
from spacy_nested_boundary.nesting import parents
from spacy_nested_boundary.prediction.dataframe import to_dataframe
from spacy_nested_boundary.records import Mention, Record
from tests.evaluation.samples import HOSTILE, documents

pandas = pytest.importorskip("pandas")
openpyxl = pytest.importorskip("openpyxl")

NLP = spacy.blank("xx")
MAYOR = Record(
    "Le maire de Sète,\nhier",
    [Mention(0, 16, "PER", 0.75), Mention(12, 16, "LOC", 0.5)],
    id="a",
    meta={"year": 1999, "label": "news"},
)
CORPUS = [MAYOR, Record("Rien", [], id="b"), Record("Ada", [Mention(0, 3, "PER")], id="c")]
HEADER = "id year meta_label label text start end score depth parent left_context right_context"
ROWS = [
    ["a", 1999, "news", "PER", "Le maire de Sète", 0, 16, 0.75, 1, "", "", ",\nhier"],
    [
        "a",
        1999,
        "news",
        "LOC",
        "Sète",
        12,
        16,
        0.5,
        2,
        "Le maire de Sète",
        "Le maire de ",
        ",\nhier",
    ],
    ["c", "", "", "PER", "Ada", 0, 3, "", 1, "", "", ""],
]
READERS = {
    "csv": pandas.read_csv,
    "tsv": lambda path: pandas.read_csv(path, sep="\t"),
    "xlsx": pandas.read_excel,
    "parquet": pandas.read_parquet,
}


def cells(frame):
    return list(frame.columns), frame.astype(object).where(frame.notna(), "").values.tolist()


@pytest.mark.parametrize("format", READERS)
def test_a_row_for_each_mention(format, tmp_path):
    report, path = Report(), tmp_path / f"out.{format}"
    write_records(CORPUS, path, format=format, report=report)
    assert cells(READERS[format](path)) == (HEADER.split(), ROWS)
    assert report.case_summary() == ["skipped 1: document without mentions, which has no row"]
    write_records(CORPUS[1:2], path, format=format, report=report)
    assert cells(READERS[format](path)) == (["id", *HEADER.split()[3:]], [])


def test_the_dataframe_is_the_same_table():
    nlp = NLP
    docs = [record_to_doc(record, nlp) for record in CORPUS]
    assert cells(to_dataframe(docs)) == cells(to_dataframe(CORPUS)) == (HEADER.split(), ROWS)
    bare = record_to_doc(replace(MAYOR, id=None, meta={}), nlp)
    assert list(to_dataframe(bare)["id"]) == [1, 1]
    assert to_dataframe([(bare, {"id": "x", "page": 3})]).iloc[0, :2].tolist() == ["x", 3]
    with pytest.raises(InputError, match="no span group 'nested'"):
        to_dataframe(nlp("raw"))


@given(documents())
def test_the_parent_is_that_of_a_span(pair):
    record, _ = pair
    doc = record_to_doc(replace(record, tokens=[]), NLP)
    found = parents(record.mentions)
    for span in doc.spans["nested"]:
        around = parent(span)
        assert (around is None) == (found[span.start_char, span.end_char] is None)
        start, end = found[span.start_char, span.end_char] or (span.start_char, span.end_char)
        assert start <= span.start_char and span.end_char <= end
        assert around is None or end - start <= around.end_char - around.start_char


def test_formulas_stay_text_and_excel_sees_utf_8(tmp_path):
    values = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t1", "#N/A"]
    corpus = [Record(v, [Mention(0, len(v), v)], id=v, meta={"=key": "-3.5"}) for v in values]
    write_records(corpus, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfid,'=key,")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        _, *rows = csv.reader(file)
    guarded = [*(f"'{value}" for value in values[:-1]), "#N/A"]
    assert [row[:4] for row in rows] == [[value, "-3.5", value, value] for value in guarded]

    write_records(corpus, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in sheet["D"][1:]] == values
    assert {cell.data_type for row in sheet["A:D"] for cell in row} == {"s"}


def test_awkward_metadata(tmp_path):
    metas = [{"a": 1, "b": 1, "c": [1], "d": 2**60 + 1}, {"a": 0.5, "b": "x\x00\ud83d", "d": None}]
    corpus = [replace(CORPUS[2], meta=meta) for meta in metas]
    write_records(corpus, tmp_path / "out.parquet")
    from pyarrow.parquet import read_table

    assert read_table(tmp_path / "out.parquet", columns=list("abcd")).to_pydict() == {
        "a": [1.0, 0.5],
        "b": ["1", "x\x00\ufffd"],
        "c": ["[1]", None],
        "d": [2**60 + 1, None],
    }
    report = Report()
    write_records(corpus, tmp_path / "out.xlsx", report=report)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (sheet["E2"].value, sheet["C3"].value) == (str(2**60 + 1), "x\ufffd\ufffd")
    assert [str(case.location) for case in report.cases] == ["out.xlsx:3"]


def test_limits_and_missing_libraries_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_SHEET_ROWS", 2)
    with pytest.raises(InputError, match=r"a sheet holds 2 rows. Write \.csv"):
        write_records(CORPUS, tmp_path / "out.xlsx")
    monkeypatch.setattr(tables, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="Install the tables extra"):
        write_records(CORPUS, tmp_path / "out.parquet")
    assert not list(tmp_path.iterdir())


def test_the_page_filters_and_keeps_text_as_text(page, tmp_path):
    hostile = Record(HOSTILE, [Mention(0, 5, HOSTILE, 0.1)], id=HOSTILE, meta={HOSTILE: HOSTILE})
    write_records([*CORPUS * 10, hostile], tmp_path / "out.html")
    page.goto((tmp_path / "out.html").as_uri())

    def status():
        return page.locator("#status").text_content()

    assert status() == "31 mentions in 31 documents, page 1 of 2"
    page.check("#nested")
    assert status() == "20 mentions in 10 documents, page 1 of 1"
    page.fill("#score", "0.6")
    assert status() == "10 mentions in 10 documents, page 1 of 1"
    assert set(page.locator(".filtered-out").all_text_contents()) == {"LOC:0.50"}
    page.fill("#score", "0")
    page.uncheck("#nested")
    page.fill("#search", "DE SÈTE, hier")
    assert status() == "20 mentions in 10 documents, page 1 of 1"
    page.fill("#search", "")
    page.select_option("#label", label=HOSTILE)
    assert "".join(page.locator("#passages .nested-text").all_text_contents()) == HOSTILE
    assert page.evaluate("window.ran") is None
