import subprocess
import sys

import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from spacy_nested_boundary.cli.convert import convert
from spacy_nested_boundary.errors import InputError
from spacy_nested_boundary.formats.splits import split_records
from spacy_nested_boundary.records import Record

app = typer.Typer()
app.command()(convert)

BOOKS = "".join(f"-DOCSTART-\tO\n\nb{n}\tB-X\n\nb{n}\tO\nagain\tO\n\n" for n in range(10))


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_the_summary_and_the_list_of_cases(save, tmp_path):
    path = save([{"text": "Ada King", "spans": [[0, 4, "PER"], [0, 3, "PER"], [0, 8, "A"]]}])
    arguments = [path, tmp_path / "out.jsonl", "--rename", "A=NAME", "--rename", "TYPO=B"]
    output = run(*arguments)
    for line in ("Documents: 1", "Mentions: 2", "NAME", "merged 1: duplicate", "no label 'TYPO'"):
        assert line in output
    assert f"{path}:1: trimmed space at a mention's edge: PER 'Ada '" in run(*arguments, "--cases")


@pytest.mark.parametrize(("tokenizer", "tokens"), [("fine", 3), ("standard", 1)])
def test_docbin_output(tokenizer, tokens, save, tmp_path, read_path):
    out = tmp_path / "new" / "out.spacy"
    path = save([{"text": "IL-2", "spans": [[0, 4, "X"]]}])
    run(path, out, "--tokenizer", tokenizer, "--spans-key", "sc")
    result = read_path(out, layer="sc")
    assert (result.mentions, len(result.records[0].tokens)) == ([("IL-2", "X")], tokens)


def test_a_split_is_seeded_and_keeps_documents_whole(save, tmp_path, read_path):
    def books(seed):
        run(save(BOOKS), tmp_path / "out.jsonl", "--split", "70,20,10", "--seed", seed)
        parts = [read_path(tmp_path / f"out.{name}.jsonl") for name in ("train", "dev", "test")]
        assert [len(part.texts) for part in parts] == [14, 4, 2]
        return [{text.split()[0] for text in part.texts} for part in parts]

    assert [len(part) for part in books(1)] == [7, 2, 1]
    assert books(1) == books(1) != books(2)


def test_a_split_into_a_folder(save, tmp_path):
    run(save(BOOKS), tmp_path / "out", "--split", "80,20", "--to", "brat")
    assert [len(list((tmp_path / "out" / part).glob("*.ann"))) for part in ("train", "dev")] == [
        16,
        4,
    ]


@given(st.integers(3, 30), st.lists(st.floats(0.01, 100), min_size=2, max_size=3), st.integers())
def test_a_split_deals_each_text_once_and_leaves_no_part_empty(size, shares, seed):
    texts = [str(number) for number in range(size)] * 2
    parts = split_records(map(Record, texts), shares, seed).values()
    assert all(parts)
    assert sorted(record.text for part in parts for record in part) == sorted(texts)
    assert sum(len({record.text for record in part}) for part in parts) == size


def test_output_inside_the_input_folder_is_not_read_again(save, tmp_path):
    save("Ada\tB-PER\n", "a.iob2")
    for _ in range(2):
        assert "Documents: 1\n" in run(tmp_path, tmp_path / "out.jsonl")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.iob2 a.iob2", "would replace the input"),
        ("missing.iob2 out.jsonl", "no such file"),
        ("a.iob2 out.xyz", "does not tell the output format"),
        ("a.iob2 out.jsonl --format nope", "not a format"),
        ("a.iob2 out.jsonl --to nope", "cannot write 'nope'"),
        ("a.iob2 out.spacy --lang nope", "cannot load the language"),
        ("a.iob2 out.jsonl --split 80", "two or three shares"),
        ("a.iob2 out.jsonl --split 80,nan", "two or three shares"),
        ("a.iob2 out.jsonl --split 80,20", "cannot split 1 source document"),
        ("a.iob2 out.jsonl --rename PER", "OLD=NEW"),
        ("a.iob2 out.jsonl --columns 1,9", "from 1 to 2"),
    ],
)
def test_bad_arguments_write_nothing(arguments, message, save, tmp_path, monkeypatch):
    path = save("Ada\tB-PER\n", "a.iob2")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        run(*arguments.split())
    assert list(tmp_path.iterdir()) == [path]


def test_json_needs_neither_spacy_nor_torch(samples, tmp_path):
    script = (
        "import sys, pathlib; from spacy_nested_boundary.cli.convert import convert;"
        "convert(*map(pathlib.Path, sys.argv[1:]));"
        "sys.exit(bool({'spacy', 'torch'} & sys.modules.keys()))"
    )
    command = [sys.executable, "-c", script, samples / "spans.jsonl", tmp_path / "out.jsonl"]
    subprocess.run(command, check=True, capture_output=True)
