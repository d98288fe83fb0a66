import json
from itertools import islice

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from spacy_nested_boundary import InputError
from spacy_nested_boundary.annotation.known_texts import KnownTexts
from spacy_nested_boundary.annotation.passages import cut_passages
from spacy_nested_boundary.annotation.ranking import Ranking
from spacy_nested_boundary.cli import app
from spacy_nested_boundary.errors import Location
from spacy_nested_boundary.formats import read_records
from spacy_nested_boundary.formats.checks.mentions import reading_order
from spacy_nested_boundary.formats.sentences import record_from_words
from spacy_nested_boundary.records import Mention, Record
from tests.helpers import MAYOR

BLANK = spacy.blank("xx")


def predicted(text, score):
    """A passage whose first word is proposed with this confidence."""
    record, places = record_from_words(text.split(), Location("pool"))
    record.mentions = [Mention(*places[0], "X", score)]
    return record


def ranked(*passages, size=100):
    ranking = Ranking(size)
    for passage in passages:
        ranking.add(predicted(*passage))
    return [record.text for record in ranking]


def test_doubt_for_each_word_decides():
    passages = ("sure a", 0.99), ("long " + "a " * 30 + "a", 0.5), ("open a", 0.5), ("half a", 0.8)
    assert [text.split()[0] for text in ranked(*passages)] == ["open", "half", "long", "sure"]


def test_a_word_that_recurs_comes_first_and_then_makes_way():
    passages = ("Kent a", 0.5), ("York a", 0.5), ("York b", 0.5), ("york  A", 0.5)
    assert ranked(*passages) == ["York a", "Kent a", "York b"]


def test_the_shortlist_keeps_the_most_doubtful_however_many_there_are():
    passages = [(f"w{n} a", 0.5 + (n * 37 % 100) / 250) for n in range(100)]
    assert ranked(*passages, size=5) == list(islice(ranked(*passages), 5))


@pytest.mark.parametrize(
    ("text", "is_known"),
    [
        ("The mayor of New York spoke.", True),
        ("the  mayor of New-York spoke . Ada didn't say a single word", True),
        ("Short one", True),
        ("纽约市长昨天", True),
        ("The mayor of New York left.", False),
        ("Short two", False),
    ],
)
def test_known_texts_whatever_the_cuts_and_spaces(text, is_known):
    annotated = ["So. The mayor of New York spoke. No.", "Ada didn't say a single word\nShort one"]
    assert KnownTexts([*annotated, "据说纽约市长昨天讲话了"]).has(text) == is_known


@given(
    st.lists(st.sampled_from(["a ", "B ", ". ", "\n\n", "😀"]), min_size=1, max_size=30),
    st.sets(st.tuples(st.integers(0, 59), st.integers(1, 9)), max_size=5),
    st.integers(1, 8),
)
def test_passages_hold_every_word_and_mention_once(pieces, shapes, max_tokens):
    text = "".join(pieces)
    spans = [(a, a + n) for a, n in shapes if len(text[a : a + n].strip()) == n]
    mentions = sorted((Mention(a, b, "X", 0.5) for a, b in spans), key=reading_order)
    passages = list(cut_passages(Record(text, mentions), BLANK, max_tokens))
    assert all(text.startswith(passage.text, start) for passage, start in passages)
    assert "".join("".join(p.text.split()) for p, _ in passages) == "".join(text.split())
    assert mentions == [
        Mention(start + a, start + b, label, score)
        for passage, start in passages
        for a, b, label, score in passage.mentions
    ]


@pytest.fixture
def run(model_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(items, *arguments):
        (tmp_path / "in.jsonl").write_text("".join(f"{json.dumps(item)}\n" for item in items))
        result = CliRunner().invoke(app, ["select", str(model_path), "in.jsonl", *arguments])
        assert isinstance(result.exception, InputError | None), result.exception
        return result

    return run


def test_passages_are_new_distinct_and_annotated_as_predict_would(run, model_path, tmp_path):
    done = "We all saw the mayor of Old Town there."
    (tmp_path / "train.iob2").write_text("".join(f"{w}\tO\n" for w in [*done[:-1].split(), "."]))
    article = {"id": "a", "text": f"{done} {MAYOR}\n\nI met the queen today.", "year": 1999}
    items = [article, {"text": MAYOR}, {"id": "b", "text": "York"}]
    options = "--exclude", "train.iob2", "--passage-tokens", "11"
    assert "left out by --exclude: 1" in run(items, "out.jsonl", *options).stderr
    chosen = {record.id: record for record in read_records("out.jsonl")}
    assert chosen.keys() == {"a:40-74", "a:76-98", "b"}
    mayor = chosen["a:40-74"]
    assert (mayor.text, mayor.meta) == (MAYOR, {"document": "a", "year": 1999, "offset": 40})
    doc = spacy.load(model_path)(article["text"])
    spans = doc.spans["nested"]
    assert (
        []
        != [m[:3] for m in mayor.mentions]
        == [
            (s.start_char - 40, s.end_char - 40, s.label_) for s in spans if 40 <= s.start_char < 74
        ]
    )
    run(items, "one.jsonl", "-n", "1", "--to", "prodigy", *options)
    assert [record.id for record in read_records("one.jsonl")] == list(chosen)[:1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["out.jsonl", "--exclude", "in.jsonl"], "every text here is excluded"),
        (["out.jsonl", "--exclude", "none.jsonl"], "none.jsonl: no such file"),
        (["out.jsonl", "--exclude", "out.jsonl"], "replace a file to exclude"),
        (["in.jsonl"], "replace the input"),
        (["out.jsonl", "--max-length", "5"], "Bad records"),
    ],
)
def test_refusals_write_nothing(run, tmp_path, arguments, message):
    assert message in str(run([{"text": MAYOR}], *arguments).exception)
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]
