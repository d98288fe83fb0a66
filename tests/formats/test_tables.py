"""Annotations in CSV, XLSX and Parquet, and JSON dialects beyond their samples."""

import json

import pytest

from spacy_nested_boundary import InputError

TEXT = "Ada King left Rome"
WORDS = TEXT.split()
BOTH = [("Ada King", "PER"), ("Rome", "LOC")]
SPANS = [{"start": 0, "end": 8, "label": "PER"}, {"start": 14, "end": 18, "label": "LOC"}]


@pytest.mark.parametrize(
    "content",
    [
        f"Text;Entities\n{TEXT};[(0, 8, 'PER'), (14, 18, 'LOC')]\n",
        f"body\tauthor\tgold\n{TEXT}\tme\t{json.dumps(SPANS)}\n",
        f"tokens,ner_tags\n\"{WORDS}\",\"['B-PER', 'I-PER', 'O', 'B-LOC']\"\n",
        "tokens,ner_tags\n['Ada' 'King' 'left' 'Rome'],['B-PER' 'I-PER' 'O' 'B-LOC']\n",
    ],
)
def test_lists_in_cells(content, read):
    result = read(content, "a.csv")
    assert (result.texts, result.mentions) == ([TEXT], BOTH)


def test_a_broken_list_is_named(read):
    with pytest.raises(InputError, match=r"a.csv:3: the cell .* is not a valid list of spans"):
        read("text;spans\nAda;[[0, 3, 'X']]\nBo;[[0, 2, 'X']\n", "a.csv")


def test_a_span_column_in_a_workbook(read_path, tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["id", "text", "spans"], [1, TEXT, json.dumps(SPANS)], [2, "None", "[]"], [3, "?"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    result = read_path(tmp_path / "a.xlsx")
    assert result.mentions == BOTH
    assert [(record.id, record.mentions) for record in result.records[1:]] == [(2, []), (3, None)]


def test_parquet_names_its_own_tags(read_path, tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    names = ["O", "B-PER", "I-PER", "B-LOC"]
    feature = {"feature": {"names": names, "_type": "ClassLabel"}, "_type": "Sequence"}
    info = {"info": {"features": {"ner_tags": feature, "nested_ner_tags": feature}}}
    columns = {"tokens": [WORDS], "ner_tags": [[1, 2, 0, 3]], "nested_ner_tags": [[0, 1, 0, 0]]}
    parquet.write_table(
        arrow.table(columns, metadata={"huggingface": json.dumps(info)}), tmp_path / "a.parquet"
    )
    parquet.write_table(arrow.table(columns), tmp_path / "b.parquet")
    expected = [BOTH[0], ("King", "PER"), BOTH[1]]
    assert read_path(tmp_path / "a.parquet").mentions == expected
    assert read_path(tmp_path / "b.parquet", tag_names=names).mentions == expected


@pytest.mark.parametrize(
    "item",
    [
        [TEXT, {"entities": [[0, 8, "PER"], [14, 18, "LOC"]]}],
        {"data": [{"text": TEXT, "entities": SPANS}]},
        {"documentName": "a.txt", "document": TEXT, "annotation": SPANS},
        {"text": TEXT, "label": {"PER": [[0, 8]], "LOC": [[14, 18]]}},
        {"context": TEXT, "label": {"PER": ["0;1"], "LOC": ["3;3"]}},
        {"tokens": WORDS, "ner_tags": ["PER", "PER", "O", "LOC"]},
    ],
)
def test_dialects_line_by_line(item, read):
    assert read([item, item], "a.jsonl").mentions == BOTH * 2


def test_gliner_ends_are_inclusive_without_other_evidence(read):
    assert read([{"tokenized_text": WORDS, "ner": [[0, 1, "PER"]]}]).mentions == BOTH[:1]


def test_the_text_may_have_any_key(read):
    result = read([{"text": "Title", "body": TEXT, "spans": SPANS}], text_column="body")
    assert (result.mentions, result.records[0].meta) == (BOTH, {"other text": "Title"})


@pytest.mark.parametrize("kind", [int, float, str])
def test_numbered_tags_as_data_frames_save_them(kind, read):
    item = {"tokens": WORDS, "ner_tags": [kind(tag) for tag in (1, 2, 0, 3)]}
    assert read([item], tag_names=["O", "B-PER", "I-PER", "B-LOC"]).mentions == BOTH
