"""A corpus reader for `spacy train` that takes every format we read."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Corpus, Example
from spacy.util import logger, registry

from .errors import InputError, Location
from .formats import Report, read_records
from .formats.docs import record_to_doc
from .pipe import NestedBoundaryNER
from .records import DEFAULT_SPANS_KEY
from .training.cutting import cut_doc
from .training.lessons import read_passages


@registry.readers("spacy-nested-boundary.Corpus.v1")
def create_corpus(
    path: Path | None,
    spans_key: str | None = None,
    format: str | None = None,
    max_length: int = 0,
    limit: int = 0,
    min_tokens: int = 0,
    lessons: Path | None = None,
) -> Callable[[Language], Iterator[Example]]:
    """Examples whose predicted side is tokenized from the raw text, as it will be in use."""
    if path is None:
        raise InputError("No training or dev data was given. Pass --paths.train and --paths.dev.")
    if min(max_length, limit, min_tokens) < 0:
        raise InputError(
            "A corpus's max_length, limit and min_tokens must be 0, for none, or more."
        )
    source = Path(path)
    examples: list[Example] = []
    taught: list[Example] = []

    def read(nlp: Language) -> Iterator[Example]:
        # spaCy asks again at every evaluation.
        if not examples or examples[0].reference.vocab is not nlp.vocab:
            key = spans_key or _pipeline_key(nlp)
            docs = _annotated(
                islice(_read_docs(source, nlp, key, format), limit or None), nlp, source
            )
            examples[:] = [
                Example(nlp.make_doc(piece.text), piece)
                for doc in docs
                for piece in cut_doc(doc, max_length)
                if len(piece)
            ]
            if not examples:
                raise InputError("there is no text here. Check the path.", Location(source))
            passages = read_passages(Path(lessons)) if lessons else ()
            taught[:] = [Example(doc, doc) for doc in (p.to_doc(nlp.vocab, key) for p in passages)]
        copies = max(1, math.ceil(min_tokens / sum(map(len, examples))))
        return chain((example for example in examples for _ in range(copies)), taught)

    return read


def _annotated(docs: Iterable[Doc], nlp: Language, path: Path) -> list[Doc]:
    """Unannotated documents would crowd the others out of the batches and the schedule."""
    docs = list(docs)
    # A component that only encodes has no gold of its own; any other may learn from the tags.
    learners = [p for _, p in nlp.pipeline if isinstance(p, TrainablePipe)]
    learners = [pipe for pipe in learners if not hasattr(pipe, "listeners")]
    if not all(isinstance(pipe, NestedBoundaryNER) for pipe in learners):
        return docs
    kept = [doc for doc in docs if doc.spans] or docs
    if len(kept) < len(docs):
        logger.warning(
            "%s: left out %d of %d documents, which are unannotated. `spacy-nested train --raw` "
            "learns from such text.",
            *(path, len(docs) - len(kept), len(docs)),
        )
    return kept


def _pipeline_key(nlp: Language) -> str:
    keys = (pipe.key for _, pipe in nlp.pipeline if isinstance(pipe, NestedBoundaryNER))
    return next(keys, DEFAULT_SPANS_KEY)


def _read_docs(path: Path, nlp: Language, spans_key: str, format: str | None) -> Iterator[Doc]:
    if format is None and path.suffix == ".spacy" and path.is_file():
        # As they are: other components may train on the tags or `doc.ents`.
        yield from Corpus(path).read_docbin(nlp.vocab, [path])
        return
    report = Report()
    for record in read_records(path, format=format, spans_key=spans_key, report=report):
        yield record_to_doc(record, nlp, spans_key=spans_key, report=report)
    for line in report.case_summary():
        logger.warning("%s: %s", path, line)
