"""What `predict` takes from its input, without a model."""

import csv
import datetime
import gzip
import io
import json
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spacy_nested_boundary import InputError
from spacy_nested_boundary.formats import Report
from spacy_nested_boundary.formats.io import limits
from spacy_nested_boundary.formats.options import ReadOptions
from spacy_nested_boundary.prediction.texts import STANDARD_INPUT, Texts

SAMPLES = Path(__file__).parent / "samples"
GENE = "The IL-2 gene is expressed in human T cells."


def texts_of(path, format=None, report=None, **settings):
    return Texts(path, ReadOptions(report or Report(), "nested", **settings), format)


def shown(entries):
    """Each text, or the line of each error."""
    return [e.location.line if isinstance(e, InputError) else e.text for e in entries]


@pytest.fixture
def read(tmp_path):
    def read(content, name="in.csv", **settings):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(texts_of(tmp_path / name, **settings))

    return read


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("abs.csv", [f"{GENE}\nSecond line.", GENE]),
        ("abs.tsv", [GENE] * 2),
        ("arr.jsonl", [GENE] * 2),
        ("windows_folder", [GENE] * 2),
    ],
)
def test_samples(name, texts):
    assert [text.strip() for text in shown(texts_of(SAMPLES / name))] == texts


def test_other_columns_are_the_id_and_metadata(read):
    [first, _] = texts_of(SAMPLES / "abs.csv")
    assert (first.id, first.meta) == ("abs.csv:2", {"pmid": "1", "title": "T"})
    [record] = read("ID;Body;text;tokens\n007;Zoë left;;2\n", text_column="body")
    assert (record.id, record.text, record.meta) == (
        "007",
        "Zoë left",
        {"text": None, "tokens": "2"},
    )


@pytest.mark.parametrize(("name", "kind"), [("page.html", "HTML"), ("note.rtf", "RTF")])
def test_markup_is_refused_unless_it_is_asked_for(name, kind):
    [error] = texts_of(SAMPLES / name)
    assert f"this is {kind} markup" in str(error)
    assert shown(texts_of(SAMPLES / name, "text")) == (SAMPLES / name).read_text().splitlines()


def test_a_few_tags_get_a_note(read):
    report = Report()
    assert shown(read("A <b>bold</b> word", "in.txt", report=report)) == ["A <b>bold</b> word"]
    assert "markup is part of the text" in report.summary()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text('aé ,;|\t"\n', max_size=9), min_size=1, max_size=5),
    st.sampled_from(",;|\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_what_the_csv_module_writes_is_read(read, texts, separator, encoding):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert shown(read(file.getvalue().encode(encoding))) == texts


@pytest.mark.parametrize(
    "content",
    [
        'sep=;\nid;text\n1;"""Hi"", Ada"\n2;Bye\n',
        'Export of May\n\nid,text,\n1,"""Hi"", Ada",\n,,\nid,text,\n2,Bye,\n',
        'id\ttext\n1\t"Hi", Ada\n2\tBye\n',
        'text\n"Hi", Ada\nBye\n',
    ],
)
def test_tables_as_people_save_them(content, read):
    assert shown(read(content)) == ['"Hi", Ada', "Bye"]


def test_bare_quotes_do_not_join_rows(read):
    assert shown(read('id\ttext\n1\t"Hi\n2\tBye"\n')) == ['"Hi', 'Bye"']


def test_a_bad_row_costs_only_itself(read):
    rows = b'id,text\n1,a,b\n2,caf\xc3\xa9\n3,\xff\n4,"a"b\n5,ok\nrest\n6,"cut'
    assert shown(read(rows)) == [2, "café", 4, 5, "ok", 7, 8]


def test_a_missing_text_column_lists_the_others(read):
    [error] = read("kind,body\ntext,Hi\n")
    assert "its headings are kind, body. Name the column of texts with --text-column" in str(error)


def test_workbooks(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Notes on this file"])
    sheet = book.create_sheet()
    for row in (["Title"], ["id", "Text", "day"], [1, "Hi", datetime.date(2020, 1, 2)], [2, 1984]):
        sheet.append(row)
    book.save(tmp_path / "in.xlsx")
    records = [(r.id, r.text, r.meta) for r in texts_of(tmp_path / "in.xlsx")]
    assert records == [(1, "Hi", {"day": "2020-01-02"}), (2, "1984", {"day": None})]


def test_parquet(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = {
        "text": ["Hi", None],
        "at": [datetime.datetime(2020, 1, 2, 3), None],
        "x": [[1.5], [float("nan")]],
    }
    parquet.write_table(arrow.table(columns), tmp_path / "in.parquet")
    assert [(r.id, r.text, r.meta) for r in texts_of(tmp_path / "in.parquet")] == [
        ("in.parquet:1", "Hi", {"at": "2020-01-02T03:00:00", "x": [1.5]}),
        ("in.parquet:2", "", {"at": None, "x": [None]}),
    ]


@pytest.mark.parametrize("name", ["in.xlsx", "in.parquet"])
def test_a_damaged_table_is_named(name, read):
    [error] = read(b"PK\3\4" + bytes(99), name)
    assert f"{name}: this is not" in str(error)


CONTENTS = {
    "text": "Zoë left.\r\n\r\nBye\r\n",
    "lines": '{"text": "Zoë left."}\n{"text": "Bye"}\n',
    "array": json.dumps([{"text": "Zoë left."}, {"text": "Bye"}], indent=1, ensure_ascii=False),
    "strings": '["Zoë left.", "Bye"]',
    "table": "id,text\n1,Zoë left.\n2,Bye\n",
    "columns": "Zoë\tB-PER\nleft.\tO\n\nBye\tO\n",
}


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252", "gzip"]
)
@pytest.mark.parametrize("kind", CONTENTS)
def test_standard_input_is_read_as_a_file_is(kind, encoding, read, monkeypatch):
    text = CONTENTS[kind]
    data = gzip.compress(text.encode()) if encoding == "gzip" else text.encode(encoding)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    monkeypatch.setattr("spacy_nested_boundary.formats.io.standard_input._PIPE_BYTES", 23)
    assert shown(texts_of(STANDARD_INPUT)) == shown(read(data, "in")) == ["Zoë left.", "Bye"]


def test_a_pipe_is_answered_line_by_line(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        entries = iter(texts_of(STANDARD_INPUT))
        for line in ("Vitamin B-12", "un café"):
            pipe.write(f"{line}\n".encode("cp1252"))
            assert next(entries).text == line


def test_a_line_past_the_limit_costs_only_itself(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_CHARACTERS", 20)
    monkeypatch.setattr("spacy_nested_boundary.formats.io.source._CHUNK", 7)
    assert shown(read("a\n" + "b" * 99 + "\nc\n" + "d" * 21, "in.txt")) == ["a", 2, "c", 4]


def test_western_text_may_start_late(read):
    assert read(("plain\n" * 99_999 + "café").encode("cp1252"), "in.txt")[-1].text == "café"


def test_utf8_after_western_text_is_not_misread(read):
    entries = read("café\n".encode("cp1252") + b"plain\n" * 99_999 + "Zoë".encode(), "in.txt")
    assert shown(entries[::100_000]) == ["café", 100_001]


def test_faults_in_annotations_do_not_stop_a_prediction():
    exports = Path(__file__).parent.parent / "formats/samples/exports"
    for name in ("ls_stale_quote.json", "hf_integer_tags.jsonl", "inception_project", "ubiai.json"):
        [record] = texts_of(exports / name)
        assert record.text.startswith("The Velmora Harbour Trust")
