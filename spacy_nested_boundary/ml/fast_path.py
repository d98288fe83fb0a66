"""The word encoders' prediction on a CPU. It equals their plain path, to rounding."""

from collections.abc import Iterator
from itertools import count, pairwise
from threading import Lock
from typing import Any, cast

import numpy as np
import torch
from spacy.vocab import Vocab

from ..nn.encoders import WordEncoder
from ..nn.lstm import BiLSTM
from ..nn.products import is_fast_path_allowed
from ..nn.quick_lstm import WIDE_ROWS, QuickBiLSTM
from ..windows import Windows
from . import words
from .plain import Reading

# At the default width, a word takes 4 kB.
_CACHED_WORDS = 16384
# So that a step's gates stay in the processor's cache.
_BATCH_WINDOWS = 128


def has_fast_path(model: Any) -> bool:
    if not (is_fast_path_allowed() and "words" in model.attrs and model.shims[0].is_built):
        return False
    return model.shims[0].device.type == "cpu"


class TokenStates:
    """The states of a batch's tokens, computed only for the part that is asked for."""

    def __init__(self, model: Any, reading: Reading) -> None:
        docs, self._orths = reading.docs, reading.orths
        self._model, self._vocab = model, docs[0].vocab
        self._encoder: _FrozenEncoder = model.shims[0].derived(_FrozenEncoder)
        is_read = ~reading.is_space
        for space in set(self._orths[reading.is_space].tolist()):
            is_read[self._orths == np.uint64(space)] = not words.is_passed_over(
                model, self._vocab[space]
            )
        (self._read,) = is_read.nonzero()
        self._windows = words.WINDOWING.cut(words.count_read(self._read, list(map(len, docs))))
        has_terms = self._encoder.terms is not None
        self._terms = words.find_terms(model, docs, self._read) if has_terms else None

    def between(self, start: int, end: int) -> np.ndarray:
        """(end - start, W), with zeros for tokens that are passed over."""
        windows = self._windows
        if len(windows) == 1 and end - start == len(self._read) == len(self._orths):
            # One sentence, for which the batching below would take as long as the arithmetic.
            table, ids = self._projected(slice(None))
            return self._encoder.run(table, ids[None], windows.end, np.ones((1, end), bool))
        if end - start < len(self._orths):
            first, last = self._read.searchsorted([start, end])
            windows = windows[(windows.own_end > first) & (windows.own_start < last)]
        width = self._model.get_dim("nO")
        if not len(windows):
            return np.zeros((end - start, width), np.float32)
        seen = slice(int(windows.start[0]), int(windows.end[-1]))
        tokens = self._read[seen]
        origin = min(start, int(tokens[0]))
        table, ids = self._projected(seen)
        states = np.zeros((max(end, int(tokens[-1]) + 1) - origin, width), np.float32)
        for batch in _batches(windows):
            positions, owned = batch.positions() - seen.start, batch.owned()
            found = self._encoder.run(table, ids[positions], batch.lengths, owned)
            states[tokens[positions[owned]] - origin] = found
        return states[start - origin : end - origin]

    def _projected(self, seen: slice) -> tuple[np.ndarray, np.ndarray]:
        """A table of projected words, and the row of each of the words `seen`."""
        keys = self._orths[self._read[seen]].tolist()
        table, ids = self._encoder.look_up(self._model, self._vocab, keys)
        if self._terms is None:
            return table, ids
        distinct, ids = np.unique(ids, return_inverse=True)
        ids, plain, roles = words.mark_terms(ids, self._terms[seen], len(distinct))
        table = table[np.concatenate([distinct, distinct[plain]])]
        table[len(distinct) :] += roles @ self._encoder.terms
        return table, ids


def _batches(windows: Windows) -> Iterator[Windows]:
    order = (-windows.lengths).argsort(kind="stable")
    whole = len(order) - len(order) % WIDE_ROWS
    for first, end in pairwise(sorted({*range(0, whole, _BATCH_WINDOWS), whole, len(order)})):
        yield windows[order[first:end]]


class _FrozenEncoder:
    """An encoder whose weights no longer change, so that a word is projected only once."""

    def __init__(self, encoder: WordEncoder) -> None:
        self._module = encoder.frozen()
        self._layers = [QuickBiLSTM(cast(BiLSTM, layer)) for layer in encoder.layers]
        self.terms: Any = None  # (features, 8H)
        if (terms := getattr(encoder, "terms", None)) is not None:
            self.terms = self._layers[0].project(terms.weight.T, with_bias=False)
        self._lock = Lock()
        self._forget(0)

    def look_up(self, model: Any, vocab: Vocab, keys: list[int]) -> tuple[np.ndarray, np.ndarray]:
        distinct = set(keys)
        with self._lock:
            new = distinct.difference(self._rows)
            # Static vectors belong to the vocabulary, where they can change unnoticed.
            if model.shims[0].cfg["vector_width"]:
                self._forget(len(new := distinct))
            elif len(self._rows) + len(new) > len(self._table):
                self._forget(max(_CACHED_WORDS, len(new := distinct)))
            if new:
                self._add(model, vocab, list(new))
            table, rows = self._table, self._rows
        return table, np.fromiter(map(rows.__getitem__, keys), np.int64, len(keys))

    def run(
        self, table: np.ndarray, ids: np.ndarray, lengths: np.ndarray, wanted: np.ndarray
    ) -> np.ndarray:
        for layer, following in zip(self._layers, self._layers[1:], strict=False):
            real = np.arange(ids.shape[1]) < lengths[:, None]
            table = following.project(torch.from_numpy(layer.run(table, ids, lengths, real)))
            ids = real.cumsum().reshape(real.shape) - 1
        return self._layers[-1].run(table, ids, lengths, wanted)

    def _forget(self, capacity: int) -> None:
        # New objects, as another thread may still be reading the old ones.
        self._rows: dict[int, int] = {}
        self._table = np.empty((capacity, 8 * self._layers[0].width), np.float32)

    @torch.inference_mode()
    def _add(self, model: Any, vocab: Vocab, keys: list[int]) -> None:
        for batch, embedded in words.embed(model, self._module, [vocab[key] for key in keys]):
            first = len(self._rows)
            self._table[first : first + len(batch)] = self._layers[0].project(embedded)
            self._rows.update(zip(map(keys.__getitem__, batch.tolist()), count(first)))
