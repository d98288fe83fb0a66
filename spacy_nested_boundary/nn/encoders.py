"""The encoders that need no download: vectors for words, then a BiLSTM over them."""

from abc import ABC, abstractmethod
from copy import copy
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .device import to_device
from .dropout import Dropout
from .language_model import NeighbourWords
from .lstm import BiLSTM
from .pieces import PieceEmbedding
from .precision import bfloat16_products
from .words import SHAPE_ROWS, CharacterCNN, CharacterLSTM, FrozenCharacterCNN, WordEmbedding, Words


class Encoded(NamedTuple):
    states: Tensor  # (tokens, W)
    loss: Tensor | None  # of the encoder's own task, summed over tokens


class WordEncoder(nn.Module, ABC):
    def __init__(self, word_width: int, width: int, depth: int, *, drop_output: bool) -> None:
        super().__init__()
        self.dropout = Dropout()
        self.output_dropout = Dropout() if drop_output else nn.Identity()
        self.layers = nn.ModuleList(
            BiLSTM(width if layer else word_width, width) for layer in range(depth)
        )
        self.mixed_precision = False
        self.language_model: NeighbourWords | None = None

    @abstractmethod
    def embed(self, words: Words) -> Tensor:
        """(U, word width)"""

    def frozen(self) -> "WordEncoder":
        """The same encoder, to `embed` with for as long as the weights do not change."""
        return self

    def forward(
        self, embedded: Tensor, word_ids: np.ndarray, lengths: np.ndarray, keep: np.ndarray
    ) -> Encoded:
        """States for windows of `word_ids` (T, B), at the flat positions `keep`."""
        x = self.dropout(F.embedding(to_device(word_ids, embedded.device), embedded))
        is_narrow = self.training and self.mixed_precision and x.is_cpu
        with bfloat16_products(x.device, enabled=is_narrow):
            x = self.layers[0](x, lengths).float().contiguous()
        loss = None
        if self.training and self.language_model is not None:
            # The first layer only: each direction of a later one has seen the answer.
            loss = self.language_model(x, embedded, word_ids, lengths)
        for layer in islice(self.layers, 1, None):
            x = layer(self.dropout(x), lengths)
        kept = x.flatten(0, 1).index_select(0, to_device(keep, x.device))
        return Encoded(self.output_dropout(kept), loss)


class FastEncoder(WordEncoder):
    """The default: a word table, a character CNN, the word's shape, and perhaps its pieces."""

    def __init__(
        self,
        vector_width: int,
        *,
        width: int,
        depth: int,
        word_rows: int,
        word_width: int,
        character_features: int,
        word_dropout: float,
        language_model_weight: float,
        folds_case: bool = False,
        mixed_precision: bool = False,
        piece_width: int = 0,
        n_pieces: int = 0,
        table_width: int = 0,
        term_features: int = 0,
    ) -> None:
        character_width, shape_width = 24, 16
        embedded_width = word_width + character_features + shape_width
        embedded_width += piece_width if n_pieces else 0
        super().__init__(embedded_width, width, depth, drop_output=True)
        self.mixed_precision = mixed_precision
        self.words = WordEmbedding(word_rows, word_width, vector_width, word_dropout)
        self.characters = CharacterCNN(character_width, character_features, folds_case=folds_case)
        self.shapes = nn.Parameter(torch.zeros(SHAPE_ROWS, shape_width))
        self.pieces = PieceEmbedding(n_pieces, table_width, piece_width) if n_pieces else None
        self.terms = nn.Linear(term_features, embedded_width, bias=False) if term_features else None
        if language_model_weight:
            self.language_model = NeighbourWords(embedded_width, width, language_model_weight)

    def frozen(self) -> WordEncoder:
        twin = copy(self)
        twin._modules = {**self._modules, "characters": FrozenCharacterCNN(self.characters)}
        return twin

    def embed(self, words: Words) -> Tensor:
        shapes = F.embedding(words.shapes, self.shapes)
        parts = [self.words(words), self.characters(words.characters), shapes]
        if self.pieces is not None:
            parts.append(self.pieces(words.pieces, words.piece_counts))
        return torch.cat(parts, dim=1)


class ZhengEncoder(WordEncoder):
    """Zheng et al. (2019), sections 3.1 and 3.2; `forward` is equations 4 to 6."""

    def __init__(
        self,
        vector_width: int,
        *,
        width: int,
        word_rows: int,
        word_width: int,
        character_width: int,
        word_dropout: float,
        mixed_precision: bool = False,
    ) -> None:
        super().__init__(word_width + character_width, width, depth=1, drop_output=False)
        self.mixed_precision = mixed_precision
        self.words = WordEmbedding(word_rows, word_width, vector_width, word_dropout)
        self.characters = (
            CharacterLSTM(character_width, character_width) if character_width else None
        )

    def embed(self, words: Words) -> Tensor:
        word = self.words(words)  # equation 1
        if self.characters is None:
            return word
        return torch.cat([word, self.characters(words.characters)], dim=1)  # equation 3
