"""Text that a teacher has labelled, as files for a student to learn from."""

import json
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup
from spacy.vocab import Vocab

from ..files import atomic_path
from .gold import LESSON_KEY, Lesson


class LabelledPassage(NamedTuple):
    words: list[str]
    mentions: list[tuple[int, int, str, float]]  # start, end, label, probability
    states: np.ndarray  # (words, K)

    def cut(self, cuts: Sequence[int]) -> Iterator["LabelledPassage"]:
        for start, end in pairwise(cuts):
            inside = (mention for mention in self.mentions if start <= mention[0] < end)
            moved = [(i - start, j - start, label, score) for i, j, label, score in inside]
            yield LabelledPassage(self.words[start:end], moved, self.states[start:end])

    def to_doc(self, vocab: Vocab, key: str) -> Doc:
        doc = Doc(vocab, words=self.words)
        spans = [Span(doc, start, end, label) for start, end, label, _ in self.mentions]
        doc.spans[key] = SpanGroup(doc, name=key, spans=spans)
        probabilities = np.array([mention[3] for mention in self.mentions], dtype=np.float32)
        doc.spans[key].attrs[LESSON_KEY] = Lesson(probabilities, self.states)
        return doc


def write_passages(passages: Sequence[LabelledPassage], path: Path) -> None:
    text = json.dumps([(passage.words, passage.mentions) for passage in passages])
    states = np.concatenate([passage.states for passage in passages]).astype(np.float16)
    with atomic_path(path) as scratch:
        np.savez(scratch, passages=np.frombuffer(text.encode(), np.uint8), states=states)


def read_passages(folder: Path) -> Iterator[LabelledPassage]:
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as saved:
            passages, states = json.loads(saved["passages"].tobytes()), saved["states"]
        ends = np.cumsum([len(words) for words, _ in passages])
        for (words, mentions), own in zip(passages, np.split(states, ends[:-1]), strict=True):
            yield LabelledPassage(words, mentions, own)
