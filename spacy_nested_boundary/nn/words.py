"""Vectors for words out of context. Each runs once for each distinct word in a batch."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .lstm import BiLSTM

CHARACTER_ROWS = 1024
SHAPE_ROWS = 512


class Words(NamedTuple):
    characters: Tensor  # (U, C) ids below CHARACTER_ROWS, padded with 0
    shapes: Tensor  # (U,) ids below SHAPE_ROWS
    rows: Tensor  # (U,) rows of the word table; 0 is the unknown word
    counts: Tensor  # (U,) occurrences in the training data
    vectors: Tensor  # (U, D) static vectors; D is 0 without them
    pieces: Tensor | None = None  # (P,) all the words' word pieces, end to end
    piece_counts: Tensor | None = None  # (U,)


class WordEmbedding(nn.Module):
    """A word's static vector, if any, plus a learned row that starts at zero.

    That equals a table which starts from the static vectors and is fine-tuned, but words that
    training never saw keep their vectors too.
    """

    def __init__(self, rows: int, width: int, vector_width: int, word_dropout: float) -> None:
        super().__init__()
        self.word_dropout = word_dropout
        self.table = nn.Parameter(torch.zeros(rows, width))
        self.project: nn.Module | None = None
        if vector_width == width:
            self.project = nn.Identity()
        elif vector_width:
            self.project = nn.Linear(vector_width, width, bias=False)

    def forward(self, words: Words) -> Tensor:
        rows = words.rows
        if self.training and self.word_dropout:
            # Rare words often pose as unknown, which teaches the model to read unknown ones.
            chance = self.word_dropout / (self.word_dropout + words.counts)
            rows = rows * (torch.rand_like(chance) >= chance)
        learned = F.embedding(rows, self.table)
        if self.project is None:
            return learned
        # Tables of vectors differ in scale by orders of magnitude.
        return learned + self.project(0.5 * F.rms_norm(words.vectors, words.vectors.shape[1:]))


class CharacterCNN(nn.Module):
    """The strongest response of each filter over a word's character 5-grams.

    With `folds_case`, a capital's id is that of its small letter plus CHARACTER_ROWS.
    """

    def __init__(self, character_width: int, width: int, *, folds_case: bool = False) -> None:
        super().__init__()
        self.capital = nn.Parameter(torch.randn(character_width)) if folds_case else None
        self.characters = nn.Embedding(CHARACTER_ROWS, character_width, padding_idx=0)
        self.filters = nn.Linear(5 * character_width, width)

    def forward(self, characters: Tensor) -> Tensor:
        # An alphabet is small, so each letter's response at each place is computed just once.
        letters, ids = F.pad(characters, (2, 2)).unique(return_inverse=True)
        filters = self.filters.weight.unflatten(1, (5, -1)).permute(1, 2, 0)  # (5, E, width)
        vectors = self.characters(letters % CHARACTER_ROWS)
        if self.capital is not None:
            vectors = vectors + (letters >= CHARACTER_ROWS)[:, None] * self.capital
        table = vectors @ filters  # (5, letters, width)
        # A gram that is centred on padding never wins.
        table[2] += self.filters.bias + torch.where(letters > 0, 0.0, -1e4)[:, None]
        grams = ids.unfold(1, 5, 1) + len(letters) * torch.arange(5, device=ids.device)
        responses = F.embedding_bag(grams.flatten(0, 1), table.flatten(0, 1), mode="sum")
        responses = responses.unflatten(0, characters.shape)  # (U, C, width)
        # `max` has the cheaper backward pass, `amax` the cheaper forward one.
        return (responses.max(1).values if self.training else responses.amax(1)).relu()


class CharacterLSTM(nn.Module):
    """Zheng et al.'s equation 2: the final states of a BiLSTM over the characters."""

    def __init__(self, character_width: int, width: int) -> None:
        super().__init__()
        self.characters = nn.Embedding(CHARACTER_ROWS, character_width, padding_idx=0)
        self.lstm = BiLSTM(character_width, width)

    def forward(self, characters: Tensor) -> Tensor:
        lengths = (characters > 0).sum(1)
        rightward, leftward = self.lstm(self.characters(characters.T), lengths).chunk(2, dim=2)
        word = torch.arange(len(lengths), device=lengths.device)
        return torch.cat([rightward[lengths - 1, word], leftward[0]], dim=1)
