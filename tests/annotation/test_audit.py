import csv
import json
import re

import pytest
from typer.testing import CliRunner

from spacy_nested_boundary import InputError
from spacy_nested_boundary.annotation import held_out
from spacy_nested_boundary.annotation.doubts import find_doubts
from spacy_nested_boundary.annotation.phrases import PhraseUsage
from spacy_nested_boundary.cli import app
from spacy_nested_boundary.records import Mention, Record

TEXT = "Ada saw New York"
TOKENS = [word.span() for word in re.finditer(r"\S+", TEXT)]
ADA, YORK = Mention(0, 3, "PER"), Mention(8, 16, "LOC")


def doubts(annotated, predicted, others=(), **fields):
    passage = Record(TEXT, annotated, TOKENS, **fields)
    usage = PhraseUsage([passage, *(Record(TEXT, mentions, TOKENS) for mentions in others)])
    model = Record(TEXT, [mention._replace(score=0.95) for mention in predicted])
    found = find_doubts(passage, model, usage.elsewhere(passage))
    return [doubt[1:4] for doubt in found if doubt.weight > 0.06]


@pytest.mark.parametrize(
    ("annotated", "kind"),
    [
        (YORK._replace(label="PER"), "wrong_label"),
        (YORK._replace(start=12), "wrong_boundary"),
        (None, "missed"),
    ],
)
def test_the_model_or_the_phrases_other_places_raise_one_doubt(annotated, kind):
    mentions = [ADA, *filter(None, [annotated])]
    expected = [(kind, annotated, YORK)]
    assert doubts(mentions, predicted=[ADA, YORK]) == expected
    assert doubts(mentions, predicted=[ADA], others=[[ADA, YORK]] * 20) == expected


def test_a_mention_is_spurious_only_if_its_phrase_is_unmarked_elsewhere():
    assert doubts([ADA], predicted=[]) == []
    assert doubts([ADA], predicted=[], others=[[]] * 5) == [("spurious", ADA, None)]


def test_a_label_that_was_not_looked_for_is_not_missed():
    assert doubts([ADA], predicted=[ADA, YORK], annotated_labels=["PER"]) == []


def test_no_model_predicts_a_passage_that_it_was_trained_on(model_path, monkeypatch):
    import spacy

    def memorise(records, **_):
        nlp = spacy.load(model_path)
        ruler = nlp.add_pipe("span_ruler", config={"spans_key": "nested"})
        ruler.add_patterns([{"label": "SEEN", "pattern": record.text} for record in records])
        ruler.add_patterns([{"label": "ANY", "pattern": [{}]}])
        return nlp

    monkeypatch.setattr(held_out, "train_quickly", memorise)
    passages = [Record(word, []) for word in "abcde"]
    found = held_out.predict_held_out(passages, lang="xx", folds=2, seed=0, on_fold=lambda *_: None)
    assert [(r.text, *(m.label for m in r.mentions)) for r in found] == [
        (w, "ANY") for w in "abcde"
    ]


def run(*arguments):
    return CliRunner().invoke(app, ["audit", *map(str, arguments)], catch_exceptions=False).output


def test_a_wrong_label_deep_in_a_long_document_comes_first(tmp_path, monkeypatch):
    monkeypatch.setattr(held_out, "_FEWEST_WORDS", 0)
    sentence = f"{TEXT} . "
    spans = [
        [n * len(sentence) + a, n * len(sentence) + b, label]
        for n in range(60)
        for a, b, label, _ in (ADA, YORK)
    ]
    spans[101][2] = "PER"
    items = [{"text": "Later"}, {"id": "long", "text": sentence * 60, "spans": spans}]
    (tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, items)))
    output = run(tmp_path / "data.jsonl", tmp_path / "out.csv", "--lang", "xx", "--folds", "2")
    assert "skipped 1: unannotated document" in output
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["doubt"]) for row in rows] == sorted(
        (float(r["doubt"]) for r in rows), reverse=True
    )
    names = ["id", "start", "text", "label", "suggested", "elsewhere", "file", "line"]
    assert [rows[0][name] for name in names] == [
        *("long", str(spans[101][0]), "New York", "PER", "LOC", "LOC 59"),
        *(str(tmp_path / "data.jsonl"), "2"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("out.jsonl", "fewer than two have mentions"),
        ("out.txt", "does not tell the output format"),
        ("data.jsonl", "already uses this file"),
        ("out.jsonl --lang nonsense", "cannot load the language"),
    ],
)
def test_refusals_come_before_training(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.jsonl").write_text(json.dumps({"text": TEXT, "spans": [ADA[:3]]}))
    with pytest.raises(InputError, match=message):
        run("data.jsonl", *arguments.split())
    assert [path.name for path in tmp_path.iterdir()] == ["data.jsonl"]
