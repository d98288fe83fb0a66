"""Predict on a stream of records in constant memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from spacy.language import Language

from ..errors import InputError
from ..formats.docs import doc_to_record
from ..formats.io.encodings import HALF_CHARACTER
from ..records import Record
from .texts import RecordOrError

_BATCH_CHARACTERS = 200_000


@dataclass(frozen=True)
class Predictor:
    nlp: Language
    spans_key: str

    def predict(self, items: Sequence[RecordOrError]) -> list[RecordOrError]:
        """Each record with its mentions, or the error that stands in its place."""
        checked = [self._check_length(item) for item in items]
        results = iter(
            self._isolate_failures([item for item in checked if isinstance(item, Record)])
        )
        return [next(results) if isinstance(item, Record) else item for item in checked]

    def _check_length(self, item: RecordOrError) -> RecordOrError:
        if isinstance(item, Record) and len(item.text) > self.nlp.max_length:
            return InputError(
                f"the text has {len(item.text):,} characters, and the pipeline takes "
                f"{self.nlp.max_length:,}. Split it, or raise the limit.",
                item.location,
            )
        return item

    def _isolate_failures(self, records: list[Record]) -> Sequence[RecordOrError]:
        try:
            return self._run(records)
        # The pipeline may hold anyone's components, and one text must not stop a collection.
        except Exception as error:
            if len(records) == 1:
                problem = f"the pipeline failed on this text: {type(error).__name__}: {error}"
                return [InputError(problem, records[0].location)]
        return [result for record in records for result in self._isolate_failures([record])]

    def _run(self, records: list[Record]) -> list[Record]:
        # JSON can hold half of an emoji, which spaCy cannot store. The offsets do not move.
        texts = [HALF_CHARACTER.sub("\ufffd", record.text) for record in records]
        # The zone frees the words that the batch adds to the vocabulary.
        with self.nlp.memory_zone():
            found = [doc_to_record(doc, spans_key=self.spans_key) for doc in self.nlp.pipe(texts)]
        return [
            replace(
                result,
                # A later component, such as span_ruler, may write a mention again.
                mentions=result.mentions and list(dict.fromkeys(result.mentions)),
                id=record.id,
                meta=record.meta,
                location=record.location,
            )
            for record, result in zip(records, found, strict=True)
        ]


def batches(items: Iterable[RecordOrError], size: int) -> Iterator[list[RecordOrError]]:
    """At most `size` items at a time, and fewer if they are long."""
    batch: list[RecordOrError] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += len(item.text) if isinstance(item, Record) else 0
        if len(batch) >= size or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
