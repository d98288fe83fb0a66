"""Have a teacher label raw passages, one resumable part at a time."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..files import atomic_path
from ..pipe import NestedBoundaryNER
from ..training.cutting import choose_cuts
from ..training.lessons import LabelledPassage, write_passages
from .raw_text import count_words

_PART_WORDS = 25_000
_PIECE_TOKENS = 60
_STATE_WIDTH = 96
_LOWEST_PROBABILITY = 0.04
# Only a person's mention is certain.
_HIGHEST_PROBABILITY = 0.999


def label_passages(
    nlp: Language,
    pipe: NestedBoundaryNER,
    passages: Sequence[str],
    folder: Path,
    advance: Callable[[int], None],
) -> None:
    """Write the parts that `folder` lacks, and tell `advance` of the words in each."""
    earlier = nlp.pipe_names[: nlp.pipe_names.index(pipe.name)]
    for number, (part, words) in enumerate(_parts(passages)):
        path = folder / f"{number:05}.npz"
        if not path.exists():
            with nlp.memory_zone(), nlp.select_pipes(enable=earlier):
                write_passages(list(_label(pipe, list(nlp.pipe(part)), folder)), path)
        advance(words)


def _parts(passages: Sequence[str]) -> Iterator[tuple[list[str], int]]:
    part, words = [], 0
    for passage in passages:
        part.append(passage)
        words += count_words(passage)
        if words >= _PART_WORDS:
            yield part, words
            part, words = [], 0
    if part:
        yield part, words


def _label(pipe: NestedBoundaryNER, docs: list[Doc], folder: Path) -> Iterator[LabelledPassage]:
    # The student's threshold is 0.5, so the odds are scaled to put the teacher's there.
    thresholds = np.clip(pipe.thresholds, 0.01, 0.99)
    odds = thresholds / (1 - thresholds)
    encoded = pipe.model.predict(docs)
    predictions = encoded.decode(_LOWEST_PROBABILITY * min(odds.min(), 1.0))
    states = encoded.token_states()
    projection = _projection(folder / "projection.npy", states)
    for doc, (mentions, scores), own in zip(docs, predictions, states, strict=True):
        scores = scores / (scores + (1 - scores) * odds[mentions[:, 2]])
        found = [
            (start, end, pipe.labels[label], round(min(score, _HIGHEST_PROBABILITY), 3))
            for (start, end, label), score in zip(mentions.tolist(), scores.tolist(), strict=True)
            if score >= _LOWEST_PROBABILITY
        ]
        words = [token.text for token in doc]
        passage = LabelledPassage(words, found, own @ projection[1:] - projection[0])
        yield from passage.cut(choose_cuts(passage.to_doc(doc.vocab, pipe.key), _PIECE_TOKENS))


def _projection(path: Path, states: list[np.ndarray]) -> np.ndarray:
    """(1 + W, K) an offset, then the principal components of the first part's states."""
    if not path.exists():
        sample = np.concatenate(states)
        mean = sample.mean(0)
        variances, directions = np.linalg.eigh((sample - mean).T @ (sample - mean) / len(sample))
        spread = np.sqrt(variances[-_STATE_WIDTH:].clip(min=1e-8))
        # Half whitened, so that a few components do not drown the rest; the variances sum to 1.
        weights = directions[:, -_STATE_WIDTH:] / np.sqrt(spread * spread.sum())
        with atomic_path(path) as scratch:
            np.save(scratch, np.vstack([mean @ weights, weights]).astype(np.float32))
    return np.load(path)
