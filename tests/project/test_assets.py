"""Checks on the demonstration corpus in assets/demo."""

import json
from itertools import combinations
from pathlib import Path

import pytest
import spacy

DEMO = Path(__file__).parents[2] / "assets" / "demo"
SPLITS = ("train", "dev", "test")


def read(split):
    lines = (DEMO / f"{split}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def offsets(record):
    return [(span["start"], span["end"]) for span in record["spans"]]


@pytest.mark.parametrize("split", SPLITS)
def test_mentions_align_to_tokens(split):
    nlp = spacy.blank("en")
    for record in read(split):
        doc = nlp(record["text"])
        for start, end in offsets(record):
            assert doc.char_span(start, end) is not None, (record["text"], start, end)


@pytest.mark.parametrize("split", SPLITS)
def test_mentions_are_sorted_distinct_and_never_cross(split):
    for record in read(split):
        spans = offsets(record)
        assert spans == sorted(set(spans), key=lambda span: (span[0], -span[1])), record["text"]
        for (_, first_end), (start, end) in combinations(spans, 2):
            assert start >= first_end or end <= first_end, record["text"]


@pytest.mark.parametrize("split", SPLITS)
def test_split_has_the_four_labels(split):
    labels = {span["label"] for record in read(split) for span in record["spans"]}
    assert labels == {"PER", "ORG", "LOC", "FAC"}


@pytest.mark.parametrize("split", SPLITS)
def test_most_sentences_are_nested(split):
    records = read(split)
    nested = sum(
        any(inner[1] <= outer[1] for outer, inner in combinations(offsets(record), 2))
        for record in records
    )
    assert 0.7 < nested / len(records) < 1


def test_no_text_occurs_twice():
    texts = [record["text"] for split in SPLITS for record in read(split)]
    texts += (DEMO.parent / "sentences" / "demo.txt").read_text(encoding="utf-8").splitlines()
    assert len(set(texts)) == len(texts)
