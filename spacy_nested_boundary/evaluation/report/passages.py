"""The error browser's content: short stretches of text that hold an error."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...records import Mention
from ...results.diagram import Bar, draw
from ..mistakes import Mistake, find_mistakes
from ..pairing import Pair

LINE_WIDTH = 110
# A passage ends at the first sentence start past the lower figure, or word past the upper.
PASSAGE_CHARACTERS = (200, 500)


class Passage(NamedTuple):
    source: str
    # Each error's kind, the labels that it involves, and the score of its prediction.
    errors: list[dict[str, Any]]
    diagram: str


def find_passages(pair: Pair) -> Iterator[Passage]:
    if pair.gold == pair.predicted:
        return
    edges = [*_passage_starts(pair), len(pair.record.text)]

    def passage_of(mention: Mention) -> int:
        return bisect_right(edges, mention.start, hi=len(edges) - 1) - 1

    errors: defaultdict[int, list[dict[str, Any]]] = defaultdict(list)
    gold: defaultdict[int, list[Bar]] = defaultdict(list)
    predicted: defaultdict[int, list[Bar]] = defaultdict(list)
    matches = [Mistake("correct", mention, mention) for mention in pair.gold & pair.predicted]
    for outcome in find_mistakes(pair) + matches:
        mentions = [mention for mention in (outcome.gold, outcome.predicted) if mention]
        # The two mentions of an error overlap, so they lie in one passage.
        index = passage_of(mentions[0])
        number = len(errors[index]) if outcome.kind != "correct" else None
        confidence = outcome.predicted and pair.confidences.get(outcome.predicted)
        if number is not None:
            labels = [mention.label for mention in mentions]
            errors[index].append({"kind": outcome.kind, "labels": labels, "score": confidence})
        if outcome.gold:
            gold[index].append(_bar(outcome.gold, edges[index], outcome.kind, number, None))
        if given := outcome.predicted:
            predicted[index].append(_bar(given, edges[index], outcome.kind, number, confidence))
    for index in sorted(errors):
        start, end = edges[index : index + 2]
        text = pair.record.text[start:end]
        diagram = draw(text, above=gold[index], below=predicted[index], width=LINE_WIDTH)
        extent = f", characters {start:,} to {end:,}" if len(edges) > 2 else ""
        yield Passage(_source(pair) + extent, errors[index], diagram)


def _bar(
    mention: Mention, origin: int, kind: str, error: int | None, confidence: float | None
) -> Bar:
    caption = mention.label if confidence is None else f"{mention.label} {confidence:.2f}"
    attributes = {"data-kind": kind, "title": kind.replace("_", " ")}
    if error is not None:
        attributes["data-error"] = str(error)
    return Bar(mention.start - origin, mention.end - origin, caption, attributes)


def _passage_starts(pair: Pair) -> Iterator[int]:
    """Cut the text where no mention runs, between sentences if that is possible."""
    text = pair.record.text
    shortest, longest = PASSAGE_CHARACTERS
    yield 0
    if len(text) <= shortest:
        return
    sentence_starts = set(pair.record.sentence_starts or [])
    sentence_starts.update(gap.end() for gap in re.finditer(r"[.!?]\s+|[\n。]\s*", text))
    mentions = sorted(pair.gold | pair.predicted, reverse=True)
    # The bound on a word's length lets text without spaces be cut too.
    word_starts = {word.start() for word in re.finditer(r"\S{1,40}", text)}
    start = covered_until = 0
    for offset in sorted(sentence_starts | word_starts):
        while mentions and mentions[-1].start < offset:
            covered_until = max(covered_until, mentions.pop().end)
        long_enough = offset - start >= (shortest if offset in sentence_starts else longest)
        if long_enough and covered_until <= offset < len(text):
            start = offset
            yield start


def _source(pair: Pair) -> str:
    name = pair.number if pair.record.id is None else pair.record.id
    location = f" ({pair.record.location})" if pair.record.location else ""
    return f"Document {name}{location}"
