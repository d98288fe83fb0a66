"""Run a pipeline over the raw text of gold documents."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import minibatch

from ..errors import InputError
from ..formats.docs import doc_mentions, shortest_decimal, token_offsets
from ..ml.model import Prediction
from ..pipe import NestedBoundaryNER
from ..prediction.thresholds import using_threshold
from ..records import Mention, Record
from .pairing import Pair, pair_records


@dataclass
class Run:
    """What a pipeline gave for each gold document, in their order."""

    predicted: list[Record] = field(default_factory=list)
    # The same at the sweep's lowest threshold; empty without a sweep.
    swept: list[Record] = field(default_factory=list)
    # The character spans that were classified; empty if the pipe does not tell.
    candidates: list[set[tuple[int, int]]] = field(default_factory=list)
    span_groups: set[str] = field(default_factory=set)
    words: int = 0
    seconds: float = 0.0

    @contextmanager
    def timing(self) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - started


class PipelineRunner:
    """A pipeline, the span group that is scored, and the pipe that writes it, if that is known."""

    def __init__(self, nlp: Language, spans_key: str | None) -> None:
        keyed = [pipe for _, pipe in nlp.pipeline if isinstance(getattr(pipe, "key", None), str)]
        # Where rules add to a model's spans, the model is the writer that counts.
        keyed.sort(key=lambda pipe: _threshold_of(pipe) is not None)
        writers: dict[str, Any] = {pipe.key: pipe for pipe in keyed}  # type: ignore[attr-defined]
        if spans_key is None and len(writers) != 1:
            raise InputError(
                f"the pipeline writes the span groups {list(writers)}. Choose with --spans-key."
                if writers
                else f"no component among {nlp.pipe_names} is known to write a span group. "
                "If one does, name the group with --spans-key."
            )
        self.nlp = nlp
        self.spans_key = next(iter(writers)) if spans_key is None else spans_key
        self.pipe = writers.get(self.spans_key)

    @property
    def threshold(self) -> float | None:
        return _threshold_of(self.pipe)

    def using_threshold(self, threshold: float | None) -> AbstractContextManager[None]:
        """Give every label this threshold for the block; None leaves the pipe as it is."""
        if threshold is None:
            return nullcontext()
        if self.threshold is None:
            raise InputError(
                f"the component that writes {self.spans_key!r} has no threshold. "
                "Leave out --threshold."
            )
        return using_threshold(self.pipe, threshold)

    def run(self, gold: Sequence[Record], *, sweep_from: float | None = None) -> Run:
        """Predict as the pipeline is set, and again at `sweep_from` if it has a threshold."""
        self._require_within_max_length(gold)
        if self.threshold is None:
            sweep_from = None
        run = Run()
        # The first call pays one-off costs, which are no part of the speed.
        self.nlp(gold[0].text[:200])
        for texts in minibatch((record.text for record in gold), size=self.nlp.batch_size):
            if sweep_from is not None and isinstance(self.pipe, NestedBoundaryNER):
                docs, swept = self._encode_once(self.pipe, texts, sweep_from, run)
            else:
                docs, swept = self._pipe_twice(texts, sweep_from, run)
            run.words += sum(map(len, docs))
            run.span_groups.update(key for doc in docs for key in doc.spans)
            predicted = list(map(Record, map(self._text, docs, texts), map(self._mentions, docs)))
            run.predicted += predicted
            run.swept += map(Record, (record.text for record in predicted), swept)
        if self.pipe is None and self.spans_key not in run.span_groups:
            raise InputError(
                f"the pipeline wrote no span group {self.spans_key!r}; it wrote "
                f"{sorted(run.span_groups) or 'none'}. Check --spans-key."
            )
        return run

    def sweep(self, gold: Sequence[Record], lowest: float) -> list[Pair]:
        """Every prediction down to the confidence `lowest`, paired with the gold."""
        with self.using_threshold(lowest):
            return pair_sweep(gold, self.run(gold).predicted)

    def _pipe_twice(
        self, texts: list[str], sweep_from: float | None, run: Run
    ) -> tuple[list[Doc], list[list[Mention] | None]]:
        with run.timing():
            docs = list(self.nlp.pipe(texts))
        with self.using_threshold(sweep_from):
            return docs, [] if sweep_from is None else list(
                map(self._mentions, self.nlp.pipe(texts))
            )

    def _encode_once(
        self, pipe: NestedBoundaryNER, texts: list[str], sweep_from: float, run: Run
    ) -> tuple[list[Doc], list[list[Mention] | None]]:
        """The pipeline's docs, and its mentions at `sweep_from`, from one proposal."""
        names = self.nlp.pipe_names
        position = [component for _, component in self.nlp.pipeline].index(pipe)
        with run.timing():
            docs = list(self.nlp.pipe(texts, disable=names[position:]))
            proposals = pipe.propose(docs, min(sweep_from, pipe.lowest_threshold))
        run.candidates += map(set, map(_character_spans, docs, (p.candidates for p in proposals)))

        def chosen() -> list[Prediction]:
            thresholds = pipe.thresholds
            return [pipe.choose(proposal.prediction, thresholds) for proposal in proposals]

        def finish(docs: list[Doc]) -> list[Doc]:
            pipe.set_annotations(docs, chosen())
            return list(self.nlp.pipe(docs, disable=names[: position + 1]))

        swept: list[list[Mention] | None]
        with self.using_threshold(sweep_from):
            if names[position + 1 :] or pipe.cfg.get("keep", "all") != "all":
                swept = list(map(self._mentions, finish([doc.copy() for doc in docs])))
            else:
                # Nothing more would look at the spans, so there is no need to make them.
                swept = list(map(partial(_as_mentions, pipe.labels), docs, chosen()))
        with run.timing():
            return finish(docs), swept

    def _text(self, doc: Doc, given: str) -> str:
        """A doc's text is slow to join, and spaCy's own tokenizer never changes it."""
        is_whole = len(doc) > 0 and doc[-1].idx + len(doc[-1].text_with_ws) == len(given)
        return given if is_whole and type(self.nlp.tokenizer) is Tokenizer else doc.text

    def _mentions(self, doc: Doc) -> list[Mention] | None:
        return doc_mentions(doc, self.spans_key) if self.spans_key in doc.spans else None

    def _require_within_max_length(self, gold: Sequence[Record]) -> None:
        for record in gold:
            if len(record.text) > self.nlp.max_length:
                raise InputError(
                    f"the document has {len(record.text):,} characters, and the pipeline takes "
                    f"{self.nlp.max_length:,}. Split it, or raise nlp.max_length in Python.",
                    record.location,
                )


def pair_sweep(gold: Sequence[Record], swept: Sequence[Record]) -> list[Pair]:
    has_scores = any(m.score is not None for record in swept for m in record.mentions or ())
    records = map(_keep_rules_at_any_threshold, swept) if has_scores else swept
    return pair_records(gold, records).pairs


def candidate_measures(run: Run, pairs: Sequence[Pair]) -> dict[str, float | None]:
    if not run.candidates:
        return dict.fromkeys(("candidate_recall", "candidate_precision", "candidates_per_token"))
    documents = [(pair.gold, run.candidates[pair.number - 1]) for pair in pairs]
    reached = [mention[:2] in spans for gold, spans in documents for mention in gold]
    right = sum(len({mention[:2] for mention in gold} & spans) for gold, spans in documents)
    proposed = sum(len(spans) for _, spans in documents)
    return {
        "candidate_recall": sum(reached) / len(reached) if reached else None,
        "candidate_precision": right / proposed if proposed else None,
        "candidates_per_token": sum(map(len, run.candidates)) / max(run.words, 1),
    }


def _threshold_of(pipe: Any) -> float | None:
    return getattr(pipe, "cfg", {}).get("threshold")


def _as_mentions(labels: Sequence[str], doc: Doc, prediction: Prediction) -> list[Mention]:
    rows, scores = prediction
    parts = zip(_character_spans(doc, rows), rows[:, 2].tolist(), scores.tolist(), strict=True)
    return [Mention(*span, labels[label], shortest_decimal(score)) for span, label, score in parts]


def _character_spans(doc: Doc, token_spans: np.ndarray) -> list[tuple[int, int]]:
    offsets = token_offsets(doc)
    starts, ends = offsets[token_spans[:, 0], 0], offsets[token_spans[:, 1] - 1, 1]
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def _keep_rules_at_any_threshold(record: Record) -> Record:
    """A span without a confidence, or written a second time, came from a later component."""
    counts = Counter(record.mentions or ())
    if all(count == 1 and mention.score is not None for mention, count in counts.items()):
        return record
    mentions = [
        mention._replace(score=1.0) if mention.score is None or count > 1 else mention
        for mention, count in counts.items()
    ]
    return replace(record, mentions=mentions)
