"""Move gold mentions from the annotated tokens to the tokens that the model sees."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc, Span
from spacy.training import Example

LESSON_KEY = "lesson"


class Lesson(NamedTuple):
    """What a teacher adds to its mentions, in the attrs of their span group."""

    probabilities: np.ndarray  # (spans,)
    states: np.ndarray  # (tokens, K) the teacher's own, in few dimensions


@dataclass
class AlignedGold:
    """One document's annotation, in the predicted tokens, with exclusive ends."""

    mentions: list[tuple[int, int, str]] = field(default_factory=list)
    # Mentions that begin or end inside a token or with whitespace, with the tokens that they touch.
    cut: list[tuple[int, int, Span]] = field(default_factory=list)
    annotated_labels: list[str] | None = None
    lesson: Lesson | None = None


def annotated_labels(doc: Doc, key: str) -> list[str] | None:
    """The labels that a partly annotated document covers; None if it covers all."""
    labels = doc.spans[key].attrs.get("annotated_labels")
    if isinstance(labels, str):
        raise ValueError(f'"annotated_labels" must be a list of labels, such as ["{labels}"].')
    return None if labels is None else list(labels)


def visible_offsets(doc: Doc) -> list[int]:
    """Characters other than whitespace before each token, and in the whole document.

    The two texts of an Example may differ in whitespace; these offsets fit both.
    """
    return [0, *accumulate(len("".join(token.text.split())) for token in doc)]


def align_gold(example: Example, key: str) -> AlignedGold | None:
    """None for a document without the spans key, which is unannotated."""
    reference, predicted = example.reference, example.predicted
    if key not in reference.spans:
        return None
    gold = AlignedGold(annotated_labels=annotated_labels(reference, key))
    spans = list(reference.spans[key])
    gold.lesson = reference.spans[key].attrs.get(LESSON_KEY)
    if gold.lesson is not None:
        # The student reads the teacher's own tokens.
        gold.mentions = [(span.start, span.end, span.label_) for span in spans]
        return gold
    if not spans:
        return gold
    same_tokens = np.array_equal(reference.to_array(ORTH), predicted.to_array(ORTH))
    source = target = list(range(len(reference) + 1))
    if not same_tokens:
        source, target = visible_offsets(reference), visible_offsets(predicted)
        if source[-1] != target[-1]:
            raise ValueError(
                "An Example's two documents must have the same text, apart from whitespace: "
                f"{reference.text[:60]!r} is annotated, but {predicted.text[:60]!r} is predicted."
            )
    for span in spans:
        first, last = source[span.start], source[span.end]
        start, end = bisect_right(target, first) - 1, bisect_left(target, last)
        has_words_at_edges = first < last and not (span[0].is_space or span[-1].is_space)
        if has_words_at_edges and (target[start], target[end]) == (first, last):
            gold.mentions.append((start, end, span.label_))
        else:
            gold.cut.append((start, max(start, end), span))
    return gold
