"""Choose the passages of a collection that are most worth annotating."""

from collections.abc import Iterator
from dataclasses import replace

from spacy.language import Language

from ..formats.sentences import DOCUMENT_KEY
from ..pipe import NestedBoundaryNER
from ..prediction.predictor import Predictor
from ..prediction.texts import RecordOrError
from ..prediction.thresholds import using_threshold
from ..records import Record
from .known_texts import KnownTexts
from .passages import Passage, cut_passages, excerpt
from .ranking import LOWEST_CONFIDENCE, Ranking

# The shortlist has room for this many passages for each one wanted, and never for fewer in all.
_SHORTLIST_FACTOR, _SHORTLIST_MINIMUM = 10, 2000


class Selector:
    """Give it a collection a batch at a time, and then ask for the best passages."""

    def __init__(
        self,
        nlp: Language,
        pipe: NestedBoundaryNER,
        *,
        wanted: int,
        max_tokens: int,
        known: KnownTexts,
    ) -> None:
        self._nlp, self._pipe = nlp, pipe
        self._thresholds = {
            label: pipe.cfg.get("label_thresholds", {}).get(label, pipe.cfg["threshold"])
            for label in pipe.labels
        }
        self._max_tokens = max_tokens
        self._known = known
        self._ranking = Ranking(max(_SHORTLIST_FACTOR * wanted, _SHORTLIST_MINIMUM))
        self.new_passages = self.known_passages = 0

    def add(self, batch: list[RecordOrError]) -> list[RecordOrError]:
        """Returns the batch's predictions, and the errors that stand for its bad records."""
        with using_threshold(self._pipe, min(LOWEST_CONFIDENCE, self._pipe.lowest_threshold)):
            results = Predictor(self._nlp, self._pipe.key).predict(batch)
        for record in (result for result in results if isinstance(result, Record)):
            is_known = self._known.has_whole(record.text)
            for passage in self._passages(record):
                if is_known or self._known.has(passage.text):
                    self.known_passages += 1
                else:
                    self.new_passages += 1
                    self._ranking.add(passage)
        return results

    def best(self) -> Iterator[Record]:
        """The most valuable first, with the mentions that reach the pipe's thresholds."""
        return map(self._confident, self._ranking)

    def _passages(self, record: Record) -> Iterator[Record]:
        # Only a likely mention forbids a cut.
        for passage in cut_passages(self._confident(record), self._nlp, self._max_tokens):
            is_whole = len(passage.record.text) == len(record.text)
            yield record if is_whole else _named_excerpt(record, passage)

    def _confident(self, record: Record) -> Record:
        mentions = [
            mention
            for mention in record.mentions or ()
            if mention.score is None or mention.score >= self._thresholds.get(mention.label, 0.0)
        ]
        return replace(record, mentions=mentions)


def _named_excerpt(record: Record, passage: Passage) -> Record:
    start, end = passage.start, passage.start + len(passage.record.text)
    source = str(record.location) if record.id is None else record.id
    # `convert --split` keeps the passages of one document together.
    meta = {DOCUMENT_KEY: source, **record.meta, "offset": start}
    return replace(excerpt(record, start, end), id=f"{source}:{start}-{end}", meta=meta)
