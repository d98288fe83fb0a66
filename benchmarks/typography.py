"""Scores on a test set that is typeset, cased, wrapped or tokenized in another way."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, count
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_nested_boundary.formats import read_records
from spacy_nested_boundary.formats.docs import record_to_doc
from spacy_nested_boundary.prediction.loading import load_pipeline
from spacy_nested_boundary.records import Record

from .rows import Rows, percent
from .runs import Workspace

_GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "kappa": "κ", "epsilon": "ε"}
_MARKS = {"--": "—", "-": "\u2010", "'": "’", '"': "”", "fi": "ﬁ"}


def typography(workspace: Workspace) -> Rows:
    models = {
        "default, GENIA": (workspace.model("genia-default"), "genia"),
        "en_biomedical": ("en_biomedical", "genia"),
        "en_fiction": ("en_fiction", "litbank"),
        "en_general": ("en_general", "gum"),
        "de_news": ("de_news", "germeval"),
    }
    columns = [_scores(str(model), workspace.data(data, "test")) for model, data in models.values()]
    yield "Test text", *models
    for form in columns[0]:
        yield form, *(percent(column[form]) for column in columns)


def _scores(model: str, data: Path) -> dict[str, float]:
    nlp, records = load_pipeline(model), list(read_records(data))
    spaces = count()
    changes: dict[str, tuple[str, Callable[[str], str]]] = {
        "As it is": ("^$", str),
        "Typographic hyphens, dashes, quotes and ligatures": ("|".join(_MARKS), _MARKS.__getitem__),
        "Greek letters for their names": (rf"\b({'|'.join(_GREEK)})(?![a-z])", _GREEK.__getitem__),
        "A line break after every fifth word": (" ", lambda _: " " if next(spaces) % 5 else "\n"),
        "Upper case": (r"\w", str.upper),
        "Lower case": (r"\w", str.lower),
    }
    scores = {}
    for form, (pattern, change) in changes.items():
        changed = [_rewritten(record, pattern, change) for record in records]
        scores[form] = _f1(nlp, changed, (nlp.make_doc(record.text) for record in changed))
    given = (record_to_doc(record, nlp) for record in records)
    scores["The corpus's own tokens"] = _f1(nlp, records, given)
    usual = spacy.blank(nlp.lang, vocab=nlp.vocab)
    scores["spaCy's own tokens"] = _f1(nlp, records, (usual(r.text) for r in records))
    return scores


def _rewritten(record: Record, pattern: str, change: Callable[[str], str]) -> Record:
    pieces = list(record.text)
    for match in re.finditer(pattern, record.text):
        pieces[match.start() : match.end()] = [change(match[0]), *[""] * (len(match[0]) - 1)]
    offsets = [0, *accumulate(map(len, pieces))]
    moved = [m._replace(start=offsets[m.start], end=offsets[m.end]) for m in record.mentions or ()]
    return Record("".join(pieces), moved)


def _f1(nlp: Language, records: Sequence[Record], docs: Iterable[Doc]) -> float:
    correct = total = 0
    for record, doc in zip(records, nlp.pipe(docs), strict=True):
        gold = {mention[:3] for mention in record.mentions or ()}
        found = {(span.start_char, span.end_char, span.label_) for span in doc.spans["nested"]}
        correct, total = correct + len(gold & found), total + len(gold) + len(found)
    return 2 * correct / total
