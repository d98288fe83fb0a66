"""Draw a fair sample of passages from a pile of raw text, in bounded memory."""

import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b

from ..spelling import plain_words

# A passage that shares this many words in a row with the dev data counts as part of it.
_SHARED_RUN = 8
_PASSAGE_CHARACTERS = 2000
# From the best place to cut a long text to the worst.
_BREAKS = tuple(map(re.compile, (r"\n\s*\n", r"[.!?]\s+(?=[^a-z])|[。！？।؟]", r"\s")))


@dataclass
class RawSample:
    passages: list[str]
    words: int
    overlapping: int  # passages left out because they overlap the held-out text


def count_words(text: str) -> int:
    """As the models count them: each symbol is one, and so is each Chinese character."""
    return sum(len(plain_words(token)) for token in text.split())


def sample_passages(texts: Iterable[str], held_out: Iterable[str], max_words: int) -> RawSample:
    """Distinct passages in the order of their hashes, so a larger sample begins with a smaller."""
    forbidden = {run for text in held_out for run in _runs(text)}
    heap: list[tuple[int, int, str]] = []  # the largest hash on top
    kept: set[int] = set()
    words = overlapping = 0
    for passage in (passage for text in texts for passage in _passages(text)):
        rank = -int.from_bytes(blake2b(passage.encode(errors="replace"), digest_size=8).digest())
        if rank in kept or (words >= max_words and rank < heap[0][0]):
            continue
        if not forbidden.isdisjoint(_runs(passage)):
            overlapping += 1
            continue
        size = count_words(passage)
        heapq.heappush(heap, (rank, size, passage))
        kept.add(rank)
        words += size
        while words - heap[0][1] >= max_words:
            rank, size, _ = heapq.heappop(heap)
            kept.remove(rank)
            words -= size
    return RawSample([passage for *_, passage in sorted(heap, reverse=True)], words, overlapping)


def first_passages(passages: Iterable[str], max_words: int) -> tuple[list[str], int]:
    """The passages that reach `max_words`, and the words in them."""
    first, words = [], 0
    for passage in passages:
        if words >= max_words:
            break
        first.append(passage)
        words += count_words(passage)
    return first, words


def _runs(text: str) -> Iterator[int]:
    """Hashes of each run of words, or of the whole of a shorter text."""
    words = [w.lower() for token in text.split() for w in plain_words(token) if w.isalnum()]
    starts = range(max(len(words) - _SHARED_RUN + 1, 1))
    return (hash(tuple(words[start : start + _SHARED_RUN])) for start in starts)


def _passages(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + _PASSAGE_CHARACTERS
        if end < len(text):
            cuts = (m for rule in _BREAKS for m in reversed([*rule.finditer(text, start, end)]))
            end = next((cut.end() for cut in cuts), end)
        if any(map(str.isalnum, text[start:end])):
            yield text[start:end].strip()
        start = end
