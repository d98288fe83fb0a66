"""Which row of the word table belongs to which word."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import srsly
from thinc.api import Model, deserialize_attr, serialize_attr


class WordIndex:
    """Gives out rows during training, because a shared tok2vec is initialized on ten documents.

    Words are 64-bit hashes. Row 0 is the unknown word.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._rows: dict[int, int] = {}
        self._counts: Counter[int] = Counter()
        self._counted_docs: set[int] = set()

    def observe(self, doc_id: int, words: Callable[[], list[int]]) -> None:
        """Count a training document, once however many epochs repeat it."""
        if doc_id in self._counted_docs:
            return
        self._counted_docs.add(doc_id)
        for word in words():
            self._counts[word] += 1
            row = len(self._rows) + 1
            # The second half of the table is saved for words that recur.
            earned = 2 * row < self.capacity or self._counts[word] > 1
            if earned and row < self.capacity:
                self._rows.setdefault(word, row)

    def rows(self, words: list[int]) -> np.ndarray:
        return np.array([self._rows.get(word, 0) for word in words], dtype=np.int64)

    def counts(self, words: list[int]) -> np.ndarray:
        return np.array([self._counts.get(word, 0) for word in words], dtype=np.float32)

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps([(word, self._counts[word]) for word in self._rows])

    def from_bytes(self, data: bytes) -> "WordIndex":
        self._counts = Counter(dict(srsly.msgpack_loads(data)))
        self._rows = {word: row for row, word in enumerate(self._counts, start=1)}
        return self


@serialize_attr.register(WordIndex)
def _serialize(_: Any, index: WordIndex, name: str, model: Model) -> bytes:
    return index.to_bytes()


@deserialize_attr.register(WordIndex)
def _deserialize(index: WordIndex, data: bytes, name: str, model: Model) -> WordIndex:
    return WordIndex(index.capacity).from_bytes(data)
