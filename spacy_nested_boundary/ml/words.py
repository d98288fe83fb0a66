"""What both of the encoder's paths need of a batch's words: their vectors, and their terms."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from spacy.attrs import LOWER
from spacy.lexeme import Lexeme
from spacy.tokens import Doc
from torch import Tensor

from ..nn.encoders import WordEncoder
from ..nn.words import Words
from ..windows import Windowing
from . import features
from .shim import LazyShim
from .word_index import WordIndex

# An LSTM that was trained on sentences makes no use of more context than this.
WINDOWING = Windowing(stride=160, left=24, right=24)
_BATCH_WORDS = 512


def embed(
    model: Any, encoder: WordEncoder, lexemes: Sequence[Lexeme]
) -> Iterator[tuple[np.ndarray, Tensor]]:
    """A batch at a time, some indices into `lexemes` and those words' vectors."""
    # Words of similar length share a batch, which spares the character network most padding.
    order = np.array([len(lexeme.orth_) for lexeme in lexemes]).argsort(kind="stable")
    for first in range(0, len(order), _BATCH_WORDS):
        batch = order[first : first + _BATCH_WORDS]
        yield batch, encoder.embed(_inputs(model, [lexemes[i] for i in batch.tolist()]))


def is_passed_over(model: Any, lexeme: Lexeme) -> bool:
    """Whitespace that training never had is not read, so line breaks change nothing."""
    if not lexeme.is_space:
        return False
    return model.attrs["settings"].plain or not model.attrs["words"].counts([lexeme.orth])[0]


def count_read(read: np.ndarray, lengths: Sequence[int]) -> list[int]:
    """How many of the sorted tokens `read` each document has."""
    if len(read) == sum(lengths):
        return list(lengths)
    return np.diff(read.searchsorted(np.cumsum([0, *lengths]))).tolist()


def find_terms(model: Any, docs: list[Doc], read: np.ndarray, hidden: float = 0.0) -> np.ndarray:
    """(read, features) each word's roles in the terms."""
    lower = np.concatenate([doc.to_array(LOWER) for doc in docs])[read]
    return model.attrs["terms"].features(lower, count_read(read, list(map(len, docs))), hidden)


def mark_terms(
    word_ids: np.ndarray, found: np.ndarray, n_words: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word, in each set of roles that it has in terms, gets a new id from `n_words` on.

    Returns the changed `word_ids`, then the old id and the roles that each new one stands for.
    """
    matched = np.flatnonzero(found.any(1))
    pairs = np.column_stack([word_ids[matched], found[matched]])
    distinct, inverse = np.unique(pairs, axis=0, return_inverse=True)
    marked = word_ids.copy()
    marked[matched] = n_words + inverse.ravel()
    return marked, distinct[:, 0], distinct[:, 1:].astype(np.float32)


def _inputs(model: Any, lexemes: Sequence[Lexeme]) -> Words:
    shim: LazyShim = model.shims[0]
    index: WordIndex = model.attrs["words"]
    settings = model.attrs["settings"]
    keys = [lexeme.lower if settings.lower_case else lexeme.orth for lexeme in lexemes]
    arrays = [
        features.shape_ids(lexemes),
        index.rows(keys),
        index.counts(keys),
        features.static_vectors(lexemes, shim.cfg["vector_width"]),
    ]
    if shim.cfg.get("n_pieces"):
        arrays += model.attrs["pieces"].split(features.piece_spellings(lexemes))
    characters = features.character_ids(lexemes, fold_case=settings.plain)
    return Words(characters, *map(shim.tensor, arrays))
