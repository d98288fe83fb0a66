"""Vectors for words out of context. Each runs once for each distinct word in a batch."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .device import to_device
from .lstm import BiLSTM
from .pooling import states_at

CHARACTER_ROWS = 1024
SHAPE_ROWS = 512


class Words(NamedTuple):
    characters: np.ndarray  # (U, C) ids below CHARACTER_ROWS, padded with 0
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

    def forward(self, characters: np.ndarray) -> Tensor:
        # An alphabet is small, so each letter's response at each place is computed just once.
        alphabet = np.union1d(characters, 0)
        table = self.responses(to_device(alphabet, self.filters.weight.device))
        responses = _gram_responses(table, alphabet.searchsorted(characters))
        # `max` has the cheaper backward pass, `amax` the cheaper forward one.
        return (responses.max(1).values if self.training else responses.amax(1)).relu()

    def responses(self, letters: Tensor) -> Tensor:
        """(5, letters, width) what each letter adds to a gram, at each place in it."""
        filters = self.filters.weight.unflatten(1, (5, -1)).permute(1, 2, 0)  # (5, E, width)
        vectors = self.characters(letters % CHARACTER_ROWS)
        if self.capital is not None:
            vectors = vectors + (letters >= CHARACTER_ROWS)[:, None] * self.capital
        table = vectors @ filters
        # A gram that is centred on padding never wins.
        table[2] += self.filters.bias + torch.where(letters > 0, 0.0, -1e4)[:, None]
        return table


class FrozenCharacterCNN(nn.Module):
    """A `CharacterCNN` with the responses of all its letters at hand."""

    @torch.no_grad()
    def __init__(self, cnn: CharacterCNN) -> None:
        super().__init__()
        n_letters = CHARACTER_ROWS * (1 if cnn.capital is None else 2)
        letters = torch.arange(n_letters, device=cnn.filters.weight.device)
        self.table = cnn.responses(letters).contiguous()

    def forward(self, characters: np.ndarray) -> Tensor:
        return _gram_responses(self.table, characters).amax(1).relu_()


def _gram_responses(table: Tensor, letters: np.ndarray) -> Tensor:
    """(U, C, width) for words of `letters` (U, C), which index `table` (5, letters, width)."""
    n_words, n_characters = letters.shape
    padded = np.zeros((n_words, n_characters + 4), np.int64)
    padded[:, 2:-2] = letters
    places = np.arange(5)
    grams = padded[:, np.arange(n_characters)[:, None] + places] + table.shape[1] * places
    bags = to_device(grams.reshape(-1, 5), table.device)
    return F.embedding_bag(bags, table.flatten(0, 1), mode="sum").view(n_words, n_characters, -1)


class CharacterLSTM(nn.Module):
    """Zheng et al.'s equation 2: the final states of a BiLSTM over the characters."""

    def __init__(self, character_width: int, width: int) -> None:
        super().__init__()
        self.characters = nn.Embedding(CHARACTER_ROWS, character_width, padding_idx=0)
        self.lstm = BiLSTM(character_width, width)

    def forward(self, characters: np.ndarray) -> Tensor:
        lengths = (characters > 0).sum(1)
        x = self.characters(to_device(characters.T, self.characters.weight.device))
        rightward, leftward = self.lstm(x, lengths).chunk(2, dim=2)  # (C, U, width / 2) each
        last = states_at(rightward, lengths - 1, np.arange(len(lengths)))
        return torch.cat([last, leftward[0]], dim=1)
