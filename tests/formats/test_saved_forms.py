"""Every reader, on its sample as different systems save it."""

import gzip
import json
import shutil
import tarfile
import unicodedata

import pytest

from spacy_nested_boundary.errors import InputError
from spacy_nested_boundary.formats import read_records
from spacy_nested_boundary.formats.io import limits

FORMATS = {
    "ace.apf.xml": "ace",
    "ace.sgm": "ace",
    "brat.ann": "brat",
    "brat.txt": "brat",
    "doccano.jsonl": "doccano",
    "doccano_old.jsonl": "doccano",
    "dygie.jsonl": "dygie",
    "genia.xml": "genia",
    "indices.json": "tokens",
    "label_studio.json": "label-studio",
    "label_studio_min.json": "label-studio",
    "levels.iob2": "columns",
    "nne.txt": "nne",
    "numbered.tsv": "columns",
    "prodigy.jsonl": "prodigy",
    "pubtator.txt": "pubtator",
    "spans.jsonl": "jsonl",
    "stacked.conll": "columns",
    "tokens.jsonl": "tokens",
    "webanno.tsv": "webanno",
}
FORMS = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "spaces for tabs": lambda text: text.replace("\t", " ").encode(),
    "blank lines": lambda text: (text.replace("\n\n", "\n\n \n\n") + "\n\n").encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}
RENAME = {"DNA": "ORG", "protein": "LOC", "cell_type": "PER"}
MENTIONS = [("Bank of Málaga", "ORG"), ("Málaga", "LOC"), ("Zoë", "PER")]
ROWS = "Ada\tB-PER\nwrote\tO\n"


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("form", FORMS)
def test_any_saved_form_gives_the_clean_result(name, form, samples, save, read_path):
    for path in samples.glob(name.partition(".")[0] + ".*"):
        # Spaces added to the text itself move its mentions.
        is_kept = form == "trailing spaces" and path.suffix == ".sgm"
        folder = save(
            FORMS["plain" if is_kept else form](path.read_text("utf-8")), path.name
        ).parent
    result = read_path(folder / name, rename=RENAME)
    assert [(unicodedata.normalize("NFC", q), label) for q, label in result.mentions] == MENTIONS
    assert 'Nobody said " no " , sadly .' in " ".join(result.texts)
    assert result.report.files == {FORMATS[name]: 1}


@pytest.mark.parametrize("name", sorted(set(FORMATS) - {"ace.sgm", "brat.txt"}))
def test_damage_anywhere_is_read_or_explained(name, samples, save, read_path):
    """No other exception than InputError may come out, and that names the file."""
    for partner in samples.glob(name.partition(".")[0] + ".*"):
        save(partner.read_bytes(), partner.name)
    text = (samples / name).read_text("utf-8")
    for index in range(0, len(text), 1 + len(text) // 40):
        for damaged in (text[:index], text[:index] + text[index + 3 :]):
            path = save(damaged, name)
            try:
                read_path(path)
            except InputError as error:
                assert str(path.parent) in str(error)


@pytest.mark.parametrize("name", [name for name in FORMATS if ".json" in name])
def test_json_of_the_wrong_type_is_read_or_explained(name, samples, read, with_each_value_replaced):
    text = (samples / name).read_text("utf-8")
    item = json.loads(text)[0] if name.endswith(".json") else json.loads(text.splitlines()[0])
    for other in (None, -1, "x", [], [[]], [1], {}, {"start": 1}):
        for changed in with_each_value_replaced(item, other):
            try:
                read([changed], name)
            except InputError as error:
                assert name in str(error)


def test_another_script_needs_its_encoding_named(read):
    content = "Москва\tB-LOC\nстоит\tO\n".encode("cp1251")
    with pytest.raises(InputError, match=r"data.txt:1: .*--encoding"):
        read(content)
    assert read(content, encoding="cp1251").mentions == [("Москва", "LOC")]
    with pytest.raises(InputError, match="not a text encoding"):
        read(content, encoding="hex")


def test_mixed_encodings_name_the_line(read):
    with pytest.raises(InputError, match=r"data.txt:2: this line is not UTF-8"):
        read("Zoë\tB-PER\n".encode() + "café\tO\n".encode("cp1252"))


def test_a_guessed_encoding_is_reported(read):
    assert read("Zoë\tB-PER\n".encode("cp1252")).lines("assumed", "Windows-1252") == [None]


@pytest.mark.parametrize("kind", ["folder", "zip", "gztar"])
def test_a_folder_or_archive_is_read_in_order(kind, save, read_path, tmp_path):
    save("Bo\tB-PER\n", "in/b/deep.iob2")
    save(gzip.compress(ROWS.encode()), "in/a.iob2.gz")
    save("Cy left", "in/c.txt")
    save("T1\tPER 0 2\tCy\n", "in/c.ann")
    save("Not opened yet", "in/d.txt")
    save("About the data", "in/README.txt")
    save(b"\x89PNG" + bytes(50), "in/logo.png")
    save(b"\0\1", "in/.DS_Store")
    path = tmp_path / "in"
    result = read_path(path if kind == "folder" else shutil.make_archive(path, kind, path))
    assert result.texts == ["Ada wrote", "Bo", "Cy left", "Not opened yet"]
    assert result.records[3].mentions is None
    assert len(result.lines("skipped", "no known format")) == 2


def test_names_in_an_archive_do_not_place_files(save, read_path, tmp_path):
    with tarfile.open(tmp_path / "in.tar", "w") as tar:
        tar.add(save(ROWS), arcname=f"../..{tmp_path}/escaped.iob2")
    assert read_path(tmp_path / "in.tar").texts == ["Ada wrote"]
    assert not (tmp_path / "escaped.iob2").exists()


def test_a_broken_data_file_in_a_folder_is_not_passed_over(save, read_path):
    save(ROWS, "a.iob2")
    with pytest.raises(InputError, match=r"b.iob2:1: found no column of tags"):
        read_path(save("just words\n", "b.iob2").parent)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.txt", "is empty"),
        ("[]", "a.json", "no documents"),
        ("The B-52 flew over us.\n", "a.txt", "no annotations in a known format"),
        (b"PK\3\4" + bytes(40), "a.docx", "not a text file"),
        (gzip.compress(ROWS.encode(), mtime=0)[:-9], "a.iob2.gz", "gzip file is damaged"),
        (b"nothing", "a.tgz", "cannot unpack"),
        ("T1\tPER 0 2\tCy\n", "a.ann", "come in pairs"),
        ('[{"text": "a"},\n{"text": "b"}', "a.json", "cut short"),
        ('{"text": "a"}\n{"text": "b",}\n', "a.jsonl", "a.jsonl:2: .*not valid JSON"),
        ('{"text": "a", "x": ' + "[" * 101 + "]" * 101 + "}", "a.jsonl", "limit of 100 levels"),
        ('{"text": "a", "x": ' + "[" * 5000 + "]" * 5000 + "}", "a.jsonl", "limit of 100 levels"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unreadable_input_names_the_cause(content, name, message, read):
    with pytest.raises(InputError, match=message):
        read(content, name)


@pytest.mark.parametrize(
    "limit", ["MAX_FILE_BYTES", "MAX_RECORD_CHARACTERS", "MAX_TEXT_CHARACTERS"]
)
@pytest.mark.parametrize("content", ["a" * 99 + "\tO\n", json.dumps({"text": "a" * 99})])
def test_input_past_a_limit_is_refused(limit, content, read, monkeypatch):
    monkeypatch.setattr(limits, limit, 80)
    with pytest.raises(InputError, match="limit of 80"):
        read(gzip.compress(content.encode()))


def test_json_is_read_across_chunks(read, monkeypatch):
    monkeypatch.setattr("spacy_nested_boundary.formats.io.source._CHUNK", 7)
    items = [
        {"text": "é😀" * n, "spans": [], "meta": {"ok": True, "n": -1.5e10}} for n in range(30)
    ]
    result = read(json.dumps(items, indent=1))
    assert result.texts == [item["text"] for item in items]
    assert [record.location.line for record in result.records[:2]] == [2, 10]


def test_skipping_warns_when_no_report_is_given(save):
    path = save([{"text": "Ada", "spans": [[1, 1, "PER"]]}])
    with pytest.warns(UserWarning, match="skipped 1: empty mention"):
        list(read_records(path))
