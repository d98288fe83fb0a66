import json
import random

import pytest

from spacy_nested_boundary.corpus import create_corpus
from spacy_nested_boundary.training.unannotated import suspect_empty_documents
from tests.helpers import MAYOR, MAYOR_MENTIONS, blank, example


def shuffled(documents):
    return random.Random(0).sample(documents, len(documents))


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        (shuffled([(300, 12)] * 200 + [(300, 0)] * 1800), 1800),
        ([(20, 1)] * 200 + [(20, 0)] * 1800, 1800),
        (shuffled([(20, 1)] * 200 + [(20, 0)] * 1800), 0),  # a rare kind of mention
        (shuffled([(300, 12)] * 200 + [(5, 0)] * 1800), 0),  # headings
        ([(20, 2)] * 600 + [(20, 0)] * 400, 0),
        ([(20, 0)] * 50, 0),
        ([], 0),
    ],
)
def test_suspects(documents, expected):
    assert suspect_empty_documents(documents) == expected


def test_initializing_warns_of_them():
    nlp = blank()
    examples = [example(nlp, MAYOR, MAYOR_MENTIONS), *(example(nlp, MAYOR, []) for _ in range(12))]
    with pytest.warns(UserWarning, match="12 of 13 .* leave them out"):
        nlp.initialize(lambda: examples)


def test_the_corpus_reader_keeps_unannotated_documents_only_for_other_components(tmp_path, caplog):
    rows = [{"text": "a", "spans": [[0, 1, "X"]]}, {"text": "b"}, {"text": "c", "spans": []}]
    (tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    nlp = blank()
    assert [example.text for example in create_corpus(tmp_path / "data.jsonl")(nlp)] == ["a", "c"]
    assert "left out 1 of 3" in caplog.text
    nlp.add_pipe("tagger")
    assert len(list(create_corpus(tmp_path / "data.jsonl")(nlp))) == 3
