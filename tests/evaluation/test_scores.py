import json
import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import Example

from spacy_nested_boundary.errors import InputError, Location
from spacy_nested_boundary.evaluation import score_predictions
from spacy_nested_boundary.evaluation.mistakes import find_mistakes
from spacy_nested_boundary.evaluation.pairing import pair_records
from spacy_nested_boundary.evaluation.tables import notes, score_table
from spacy_nested_boundary.formats.docs import record_to_doc
from spacy_nested_boundary.records import Record
from spacy_nested_boundary.scoring import score_mentions
from tests.evaluation.samples import TEXT, corpora, documents, record, summary_of

NLP = spacy.blank("xx")


def triples(item):
    return frozenset(mention[:3] for mention in item.mentions)


def characters(mention):
    return set(range(mention[0], mention[1]))


@cache
def slow_depth(mention, others):
    around = [other for other in others if characters(mention) < characters(other)]
    return 1 + max((slow_depth(other, others) for other in around), default=0)


def slow_groups(mention, others):
    own = characters(mention)
    yield "labels", mention[2]
    yield "depth", str(slow_depth(mention, others))
    yield "nesting", "nested" if any(own & characters(o) for o in others - {mention}) else "flat"
    if any(own < characters(other) for other in others):
        yield "nesting", "inner"
    elif any(own > characters(other) for other in others):
        yield "nesting", "outer"
    length = sum(bool(own & characters(word.span())) for word in re.finditer(r"\S+", TEXT))
    names = ["1", "1", "2", "3", "4", *["5-8"] * 4, *["9-16"] * 8, *["17+"] * 9]
    yield "length", names[length]


def counts(row):
    return Counter({key: row[key] for key in ("gold", "predicted", "found", "correct")})


@given(corpora)
def test_every_breakdown_equals_brute_force(corpus):
    expected = defaultdict(Counter)
    overall, boundaries = Counter(), Counter()
    for gold, predicted in zip(*(map(triples, side) for side in corpus), strict=True):
        for own, other, total, hits in [
            (gold, predicted, "gold", "found"),
            (predicted, gold, "predicted", "correct"),
        ]:
            for mention in own:
                tally = {total: 1, hits: mention in other}
                overall.update(tally)
                for group in slow_groups(mention, own):
                    expected[group].update(tally)
            for span in {mention[:2] for mention in own}:
                boundaries.update({total: 1, hits: any(span == m[:2] for m in other)})
    summary = summary_of(*corpus)
    assert expected == {
        (breakdown, name): counts(row)
        for breakdown in ("labels", "nesting", "depth", "length")
        for name, row in summary[breakdown].items()
        if row["gold"] or row["predicted"]
    }
    assert counts(summary["overall"]) == overall
    assert counts(summary["boundaries"]) == boundaries
    f1 = 2 * overall["correct"] / max(overall["gold"] + overall["predicted"], 1)
    assert summary["overall"]["f"] == pytest.approx(f1)
    assert json.loads(json.dumps(summary, allow_nan=False)) == summary


@given(documents())
def test_each_unmatched_mention_is_in_one_error_of_the_right_kind(document):
    [pair] = pair_records(*([side] for side in document)).pairs
    mistakes = find_mistakes(pair)
    assert sorted(m.gold for m in mistakes if m.gold) == sorted(pair.gold - pair.predicted)
    assert sorted(m.predicted for m in mistakes if m.predicted) == sorted(
        pair.predicted - pair.gold
    )

    def relation(gold, predicted):
        if gold[:2] == predicted[:2]:
            return "wrong_label"
        if gold.label == predicted.label and characters(gold) & characters(predicted):
            return "wrong_boundary"
        return None

    assert all(kind == relation(g, p) for kind, g, p in mistakes if g and p)
    missed = [m.gold for m in mistakes if m.kind == "missed"]
    spurious = [m.predicted for m in mistakes if m.kind == "spurious"]
    assert not any(relation(gold, predicted) for gold in missed for predicted in spurious)


@given(corpora)
def test_the_confusion_matrix_adds_up_to_the_label_scores(corpus):
    summary = summary_of(*corpus)
    matrix = summary["confusion"]["counts"]
    assert summary["confusion"]["labels"] == [*summary["labels"], None]
    for index, row in enumerate(summary["labels"].values()):
        assert matrix[index][index] == row["correct"]
        assert sum(matrix[index]) == row["gold"]
        assert sum(line[index] for line in matrix) == row["predicted"]


def test_one_error_of_each_kind():
    gold = record((0, 1, "A"), (2, 4, "A"), (5, 8, "B"), (9, 11, "B"))
    predicted = record((0, 1, "A"), (2, 4, "B"), (7, 8, "B"), (12, 13, "A"))
    summary = summary_of([gold], [predicted])
    assert summary["errors"] == {"missed": 1, "spurious": 1, "wrong_label": 1, "wrong_boundary": 1}
    assert summary["confusion"]["counts"] == [[1, 1, 0], [0, 0, 2], [1, 1, 0]]


def test_an_inner_mention_is_found_even_if_its_outer_one_is_not():
    summary = summary_of([record((0, 4, "A"), (0, 1, "B"))], [record((0, 1, "B"))])
    assert counts(summary["nesting"]["inner"]) == Counter(gold=1, found=1)
    assert counts(summary["nesting"]["flat"]) == Counter(predicted=1, correct=1)
    assert [row[:4] for row in score_table("Nesting", summary["nesting"]).rows] == [
        ["flat", "100.00", "-", "-"],
        ["nested", "-", "50.00", "-"],
        ["outer", "-", "0.00", "0.00"],
        ["inner", "-", "100.00", "-"],
    ]


def test_length_is_in_gold_tokens_whatever_the_predicted_ones():
    gold = record((0, 4, "A"), text="IL-2", tokens=[(0, 2), (2, 3), (3, 4)])
    predicted = record((0, 4, "A"), text="IL-2", tokens=[(0, 4)])
    assert {name: row["f"] for name, row in summary_of([gold], [predicted])["length"].items()} == {
        "3": 1.0
    }


def test_whatever_is_not_scored_as_it_came_is_counted():
    gold = [Record(TEXT), record((0, 1, "A"), annotated_labels=["A"]), record()]
    predicted = [record((0, 1, "A")), record((0, 1, "A"), (0, 1, "A"), (2, 4, "B")), Record(TEXT)]
    summary = summary_of(gold, predicted)
    assert (summary["documents"], summary["overall"]["f"]) == (2, 1.0)
    assert summary["adjustments"] == {
        "unannotated_documents": 1,
        "documents_without_output": 1,
        "predictions_of_unannotated_labels": 1,
        "repeated_predictions": 1,
    }
    assert len(notes(summary)) == 4


def test_labels_that_differ_in_case_are_pointed_out():
    summary = summary_of([record((0, 1, "PER"))], [record((0, 1, "per"))])
    assert notes(summary) == ["Predicted labels that the gold data never uses: per"]


@pytest.mark.parametrize(
    ("text", "difference"),
    [
        ("New\xa0York", r"character 3 (' ' U+0020 against '\xa0' U+00A0)"),
        ("New York\n", r"character 8 (the end against '\n' U+000A)"),
    ],
)
def test_different_texts_are_shown_where_they_first_differ(text, difference):
    gold = record(text="New York", location=Location("gold.jsonl", 4))
    with pytest.raises(InputError, match=r"^out.jsonl:7: .* gold.jsonl:4") as raised:
        pair_records([gold], [record(text=text, location=Location("out.jsonl", 7))])
    assert difference in str(raised.value)


def test_a_document_on_one_side_only_is_an_error():
    longer = [record(), record(location=Location("long.jsonl", 2))]
    with pytest.raises(InputError, match=r"long.jsonl:2: the predictions end"):
        pair_records(longer, [record()])
    with pytest.raises(InputError, match=r"long.jsonl:2: the gold data ends"):
        pair_records([record()], longer)


def test_one_document_with_ten_thousand_levels():
    size = 10_000
    text = "a" * 2 * size
    gold = record(*((level, len(text) - level, "A") for level in range(size)), text=text)
    predicted = record(
        *((level, len(text) - level - 1, "A") for level in range(size - 1)), text=text
    )
    summary = summary_of([gold], [predicted])
    assert len(summary["depth"]) == size
    assert summary["errors"]["wrong_boundary"] == size - 1


@pytest.mark.parametrize(
    ("system", "predicted", "correct", "f1", "inner"),
    [("pyramid", 5103, 3983, "75.31", 201), ("pyramid-bert", 5321, 4208, "77.96", 231)],
)
def test_published_systems_on_genia(shared, system, predicted, correct, f1, inner):
    summary = score_predictions(
        shared / "corpora/genia/genia.test.iob2",
        shared / f"peer-predictions/genia.test.{system}.jsonl",
    )
    overall = summary["overall"]
    assert (overall["gold"], overall["predicted"], overall["correct"]) == (5474, predicted, correct)
    assert f"{overall['f'] * 100:.2f}" == f1
    assert [summary["nesting"]["inner"][key] for key in ("gold", "found")] == [591, inner]


@given(corpora, st.sampled_from([None, [], ["A"]]))
def test_the_pipes_scorer_gives_the_same_figures(corpus, annotated_labels):
    gold = [replace(item, annotated_labels=annotated_labels) for item in corpus[0]] + [Record(TEXT)]
    predicted = [*corpus[1], record((0, 1, "A"))]
    scores = score_mentions(
        Example(record_to_doc(output, NLP), record_to_doc(reference, NLP))
        for reference, output in zip(gold, predicted, strict=True)
    )
    overall = summary_of(gold, predicted)["overall"]
    assert [scores[f"nested_{name}"] for name in "prf"] == pytest.approx(
        [overall[n] for n in "prf"]
    )
