"""Cut words into a transformer's word pieces, without the `transformers` library."""

import lzma
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from thinc.api import Model, deserialize_attr, serialize_attr
from tokenizers import Tokenizer

_CACHED_WORDS = 1 << 15


class PieceTokenizer:
    """Holds a compressed `tokenizer.json`, which is saved with the model."""

    def __init__(self, packed: bytes = b"") -> None:
        self.packed = packed
        self._tokenizer: Any = None
        self._pieces_of = lru_cache(_CACHED_WORDS)(self._encode)
        if packed:
            self._tokenizer = Tokenizer.from_str(lzma.decompress(packed).decode())
            self._tokenizer.no_padding()
            self._tokenizer.no_truncation()
            # A user's "[SEP]" is text.
            self._tokenizer.encode_special_tokens = True

    @classmethod
    def from_json(cls, definition: str) -> "PieceTokenizer":
        return cls(lzma.compress(definition.encode(), preset=1))

    def split(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """All the words' pieces end to end, and how many each word has."""
        pieces = list(map(self._pieces_of, words))
        counts = np.fromiter(map(len, pieces), np.int64, len(pieces))
        return np.fromiter(chain.from_iterable(pieces), np.int64), counts

    def is_usually_capitalised(self, word: str) -> bool:
        """Whether it is commoner than its lower case, which has more pieces or rarer ones."""
        if self._tokenizer is None:
            return True
        own, lower = (self.split([form])[0].tolist() for form in (word, word.lower()))
        return (len(own), own) < (len(lower), lower)

    def frame(self) -> tuple[list[int], list[int]]:
        """The pieces that the model expects before and after a text."""
        encoded = self._tokenizer.encode("a")
        text = [i for i, special in enumerate(encoded.special_tokens_mask) if not special]
        return encoded.ids[: text[0]], encoded.ids[text[-1] + 1 :]

    def _encode(self, word: str) -> tuple[int, ...]:
        # With a space before it, a word gets the pieces that it has in running text.
        return tuple(self._tokenizer.encode(f" {word}", add_special_tokens=False).ids)

    def __reduce__(self) -> tuple:
        return PieceTokenizer, (self.packed,)


@serialize_attr.register(PieceTokenizer)
def _serialize(_: Any, tokenizer: PieceTokenizer, name: str, model: Model) -> bytes:
    return tokenizer.packed


@deserialize_attr.register(PieceTokenizer)
def _deserialize(_: PieceTokenizer, data: bytes, name: str, model: Model) -> PieceTokenizer:
    return PieceTokenizer(data)
