"""Turn spaCy's lexemes into the arrays that the encoders read."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from spacy.lexeme import Lexeme
from spacy.vectors import Vectors
from thinc.api import to_numpy

from ..nn.words import CHARACTER_ROWS, SHAPE_ROWS

# A longer word is read as its two ends.
MAX_CHARACTERS = 24
# Up to the end of the Latin and Greek letters.
_CASED_POINTS = 0x2000


def character_ids(lexemes: Sequence[Lexeme], *, fold_case: bool = False) -> np.ndarray:
    """(U, C), padded with 0. Code points past the table's size share rows."""
    half = MAX_CHARACTERS // 2
    texts = [lexeme.orth_ for lexeme in lexemes]
    texts = [text if len(text) <= 2 * half else text[:half] + text[-half:] for text in texts]
    points = np.array(texts, dtype=np.str_).view(np.uint32).reshape(len(texts), -1)
    real = np.arange(points.shape[1]) < np.array([len(text) for text in texts])[:, None]
    if not fold_case:
        return (points.astype(np.int64) % (CHARACTER_ROWS - 1) + 1) * real
    small = _small_letters()[np.minimum(points, _CASED_POINTS - 1)]
    is_capital = small > 0
    folded = np.where(is_capital, small, points)
    return (folded % (CHARACTER_ROWS - 1) + 1 + CHARACTER_ROWS * is_capital) * real


@cache
def _small_letters() -> np.ndarray:
    """For each code point, that of its lower case if it is a capital, and else 0."""
    characters = map(chr, range(_CASED_POINTS))
    return np.array([ord(char.lower()[0]) * char.isupper() for char in characters], np.int64)


def shape_ids(lexemes: Sequence[Lexeme]) -> np.ndarray:
    return np.array([lexeme.shape % SHAPE_ROWS for lexeme in lexemes], dtype=np.int64)


def piece_spellings(lexemes: Sequence[Lexeme]) -> list[str]:
    """A long word in capitals is more often shouted than short for something."""
    texts = (lexeme.orth_[: 2 * MAX_CHARACTERS] for lexeme in lexemes)
    return [text.capitalize() if len(text) > 4 and text.isupper() else text for text in texts]


def static_vectors(lexemes: Sequence[Any], width: int) -> np.ndarray:
    """(U, width): each word's vector, else that of its lower case, else zeros."""
    if not width:
        return np.zeros((len(lexemes), 0), dtype=np.float32)
    vectors = lexemes[0].vocab.vectors
    if vectors.shape[1] != width:
        raise ValueError(
            f"The encoder was trained with static vectors of width {width}, but this pipeline's "
            f"have width {vectors.shape[1]}. Use it in a pipeline with the same vectors."
        )
    if not isinstance(vectors, Vectors) or vectors.mode == "floret":
        return to_numpy(vectors.get_batch([lexeme.orth for lexeme in lexemes]))
    find = vectors.key2row.get
    rows = np.array([find(lexeme.orth, find(lexeme.lower, -1)) for lexeme in lexemes])
    return to_numpy(vectors.data[rows]) * (rows >= 0)[:, None]
