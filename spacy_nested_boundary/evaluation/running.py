"""Run a pipeline over the raw text of gold documents."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..errors import InputError
from ..formats.docs import doc_to_record
from ..records import Record
from .confidence import THRESHOLDS, threshold_curve
from .pairing import Pairing, pair_records


class Run(NamedTuple):
    pairing: Pairing
    words: int
    seconds: float
    # The character spans that were classified, by document; None if the pipe does not tell.
    candidates: list[set[tuple[int, int]]] | None


class Runner:
    """A pipeline, the span group that is scored, and the pipe that writes it, if that is known."""

    def __init__(self, nlp: Language, spans_key: str | None) -> None:
        keyed = [pipe for _, pipe in nlp.pipeline if isinstance(getattr(pipe, "key", None), str)]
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
        return getattr(self.pipe, "cfg", {}).get("threshold")

    @contextmanager
    def using_threshold(self, threshold: float | None) -> Iterator[None]:
        """Set the pipe's threshold for the block; None leaves it as it is."""
        if threshold is None:
            yield
            return
        original = self.threshold
        if self.pipe is None or original is None:
            raise InputError(
                f"the component that writes {self.spans_key!r} has no threshold. "
                "Leave out --threshold."
            )
        if not 0 <= threshold <= 1:
            raise InputError(f"the threshold is {threshold}; give a number from 0 to 1.")
        self.pipe.cfg["threshold"] = threshold
        try:
            yield
        finally:
            self.pipe.cfg["threshold"] = original

    def run(self, gold: Sequence[Record], *, with_candidates: bool = False) -> Run:
        self._require_within_max_length(gold)
        with_candidates = with_candidates and hasattr(self.pipe, "candidates")
        predicted: list[Record] = []
        candidates: list[set[tuple[int, int]]] = []
        groups: set[str] = set()
        words, seconds = 0, 0.0
        # The first call pays one-off costs, which are no part of the speed.
        self.nlp(gold[0].text[:200])
        for records in minibatch(gold, size=self.nlp.batch_size):
            started = time.perf_counter()
            docs = list(self.nlp.pipe(record.text for record in records))
            seconds += time.perf_counter() - started
            words += sum(len(doc) for doc in docs)
            groups.update(key for doc in docs for key in doc.spans)
            predicted += [doc_to_record(doc, spans_key=self.spans_key) for doc in docs]
            if with_candidates:
                candidates += self._candidates(docs)
        if self.pipe is None and self.spans_key not in groups:
            raise InputError(
                f"the pipeline wrote no span group {self.spans_key!r}; it wrote "
                f"{sorted(groups) or 'none'}. Check --spans-key."
            )
        pairing = pair_records(gold, predicted)
        return Run(pairing, words, seconds, candidates if with_candidates else None)

    def sweep(
        self, gold: Sequence[Record], thresholds: Sequence[float] = THRESHOLDS
    ) -> list[dict[str, float]] | None:
        """Scores at every threshold, from one pass at the lowest."""
        with self.using_threshold(min(thresholds)):
            return threshold_curve(self.run(gold).pairing.pairs, thresholds)

    def _candidates(self, docs: list[Doc]) -> Iterator[set[tuple[int, int]]]:
        assert self.pipe is not None
        for doc, spans in zip(docs, self.pipe.candidates(docs), strict=True):
            yield {(doc[start].idx, doc[end - 1].idx + len(doc[end - 1])) for start, end in spans}

    def _require_within_max_length(self, gold: Sequence[Record]) -> None:
        for record in gold:
            if len(record.text) > self.nlp.max_length:
                raise InputError(
                    f"the document has {len(record.text):,} characters, and the pipeline takes "
                    f"{self.nlp.max_length:,}. Split it, or raise nlp.max_length in Python.",
                    record.location,
                )


def candidate_measures(run: Run) -> dict[str, float | None]:
    if run.candidates is None:
        return dict.fromkeys(("candidate_recall", "candidate_precision", "candidates_per_token"))
    pairs = [(pair.gold, run.candidates[pair.number - 1]) for pair in run.pairing.pairs]
    reached = [mention[:2] in spans for gold, spans in pairs for mention in gold]
    right = sum(len({mention[:2] for mention in gold} & spans) for gold, spans in pairs)
    proposed = sum(len(spans) for _, spans in pairs)
    return {
        "candidate_recall": sum(reached) / len(reached) if reached else None,
        "candidate_precision": right / proposed if proposed else None,
        "candidates_per_token": sum(map(len, run.candidates)) / max(run.words, 1),
    }
