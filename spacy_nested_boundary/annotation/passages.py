"""Cut a long record into passages, between sentences where that is possible."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple, TypeVar

from spacy.language import Language

from ..formats.docs import record_to_doc
from ..records import Record
from ..training.cutting import cut_doc

_Span = TypeVar("_Span", bound=tuple)


class Passage(NamedTuple):
    record: Record  # Its offsets count from the passage's own start.
    start: int  # In the whole text.


def cut_passages(record: Record, nlp: Language, max_tokens: int) -> Iterator[Passage]:
    """Passages of about `max_tokens` or fewer, never cut within a mention; 0 cuts nothing."""
    length = len(record.text if record.tokens is None else record.tokens)
    if not max_tokens or length <= max_tokens:
        yield Passage(record, 0)
        return
    with nlp.memory_zone():
        texts = [piece.text for piece in cut_doc(record_to_doc(record, nlp), max_tokens)]
    if len(texts) == 1:
        yield Passage(record, 0)
        return
    offset = 0
    for text in texts:
        start, end = offset + len(text) - len(text.lstrip()), offset + len(text.rstrip())
        if start < end:
            yield Passage(excerpt(record, start, end), start)
        offset += len(text)


def excerpt(record: Record, start: int, end: int) -> Record:
    """The text from `start` to `end`, with the tokens and mentions that lie within it."""
    mentions = record.mentions and [
        mention._replace(start=mention.start - start, end=mention.end - start)
        for mention in _within(record.mentions, start, end)
    ]
    tokens = record.tokens and [
        (first - start, last - start) for first, last in _within(record.tokens, start, end)
    ]
    text = record.text[start:end]
    return replace(record, text=text, mentions=mentions, tokens=tokens, sentence_starts=None)


def _within(spans: list[_Span], start: int, end: int) -> list[_Span]:
    """`spans` are in order of their starts."""
    first, last = (bisect_left(spans, offset, key=itemgetter(0)) for offset in (start, end))
    return [span for span in spans[first:last] if span[1] <= end]
