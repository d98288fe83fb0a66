"""Give a model plain words in place of a document's tokens, and keep the way back."""

import random
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from spacy.attrs import IS_SPACE, ORTH
from spacy.tokens import Doc

from ..spelling import plain_words
from .arrays import select_runs


class Reading(NamedTuple):
    docs: list[Doc]  # as the model reads them
    tokens: np.ndarray  # (words,) the token that each word is from, counted through the batch
    orths: np.ndarray  # (words,)
    is_space: np.ndarray  # (words,)


def as_tokenized(docs: list[Doc], is_train: bool) -> Reading:
    arrays = [doc.to_array([ORTH, IS_SPACE]) for doc in docs]
    orths, is_space = np.concatenate([np.zeros((0, 2), np.uint64), *arrays]).T
    return Reading(docs, np.arange(len(orths)), orths, is_space > 0)


@dataclass(frozen=True)
class PlainReading:
    """An encoder that has this as its `reading` attribute is given plain words by our heads."""

    # The share of training documents that are read all in upper or all in lower case.
    case_noise: float = 0.0

    def __call__(self, docs: list[Doc], is_train: bool) -> Reading:
        reading, strings = as_tokenized(docs, is_train), docs[0].vocab.strings
        texts = (strings[orth] for orth in set(reading.orths.tolist()))
        read, tokens = docs, reading.tokens
        if any(plain_words(text) != (text,) for text in texts):
            read, tokens = _respelled(docs, reading.orths)
        if is_train and self.case_noise:
            read = [_recased(doc) if random.random() < self.case_noise else doc for doc in read]
        return reading if read is docs else as_tokenized(read, is_train)._replace(tokens=tokens)


def _respelled(docs: list[Doc], orths: np.ndarray) -> tuple[list[Doc], np.ndarray]:
    vocab = docs[0].vocab
    distinct, token_ids = np.unique(orths, return_inverse=True)
    texts = [vocab.strings[orth] for orth in distinct.tolist()]
    spellings = [plain_words(text) for text in texts]
    counts = np.array([len(words) for words in spellings])
    tokens = np.arange(len(token_ids)).repeat(counts[token_ids])

    is_respelled = np.array([w != (text,) for w, text in zip(spellings, texts, strict=True)])
    offsets = np.cumsum([0, *map(len, docs)])
    is_changed = np.diff(np.flatnonzero(is_respelled[token_ids]).searchsorted(offsets)) > 0
    table = np.array([word for words in spellings for word in words], dtype=object)
    words, edges = select_runs(table, counts, token_ids), tokens.searchsorted(offsets)
    read = list(docs)
    for i in np.flatnonzero(is_changed).tolist():
        read[i] = Doc(vocab, words=words[edges[i] : edges[i + 1]].tolist())
    return read, tokens


def _recased(doc: Doc) -> Doc:
    recase = random.choice([str.upper, str.lower])
    return Doc(doc.vocab, words=[recase(token.text) for token in doc])
