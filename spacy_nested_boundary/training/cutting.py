"""Cut long annotated documents into pieces for training, never through a mention."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import SENT_START
from spacy.tokens import Doc, Span, SpanGroup

from ..windows import SENTENCE_ENDS

# More tokens than this between a cut and the nearest mention are no better.
_ENOUGH_CONTEXT = 10


def cut_doc(doc: Doc, max_length: int) -> Iterator[Doc]:
    """Pieces that hold every token and every span once. 0 leaves the document whole.

    A piece ends with a sentence where it can, and may reach twice `max_length` to do so. It is
    longer than that only if overlapping spans leave no place to cut.
    """
    if not max_length or len(doc) <= max_length:
        yield doc
        return
    cuts = choose_cuts(doc, max_length)
    groups: list[dict[str, list[Span]]] = [{key: [] for key in doc.spans} for _ in cuts[1:]]
    for key, group in doc.spans.items():
        homes = np.searchsorted(cuts[:-1], [span.start for span in group], side="right") - 1
        for span, home in zip(group, homes.tolist(), strict=True):
            groups[home][key].append(span)
    # Given these, `as_doc` does not export the whole document again for each piece.
    head: Any = doc._get_array_attrs()
    array = doc.to_array(head)
    for (start, end), spans_by_key in zip(pairwise(cuts), groups, strict=True):
        piece = doc[start:end].as_doc(array_head=head, array=array)  # type: ignore[call-arg]
        for key, spans in spans_by_key.items():
            moved = [Span(piece, s.start - start, s.end - start, s.label) for s in spans]
            attrs = {k: v for k, v in doc.spans[key].attrs.items() if k != "scores"}
            piece.spans[key] = SpanGroup(piece, name=key, spans=moved, attrs=attrs)
        yield piece


def choose_cuts(doc: Doc, max_length: int) -> list[int]:
    """Where the pieces of `cut_doc` start, and then the document's length."""
    context = _context_at_cuts(doc)
    is_sentence_start = _sentence_starts(doc) & (context >= 0)
    cuts = [0]
    while len(doc) - cuts[-1] > max_length:
        first = cuts[-1] + 1
        limit = first + max_length
        if len(within := np.flatnonzero(is_sentence_start[first:limit])):
            cuts.append(first + int(within[-1]))
        elif len(beyond := np.flatnonzero(is_sentence_start[limit : limit + max_length])):
            cuts.append(limit + int(beyond[0]))
        else:
            # The latest of the places in the second half that are furthest from any mention.
            cut = limit - 1 - int(context[first + max_length // 2 : limit][::-1].argmax())
            while context[cut] < 0:
                cut += 1
            cuts.append(cut)
    return cuts if cuts[-1] == len(doc) else [*cuts, len(doc)]


def _context_at_cuts(doc: Doc) -> np.ndarray:
    """Before each token and at the end: tokens to the nearest span, or -1 inside one."""
    context = np.full(len(doc) + 1, _ENOUGH_CONTEXT)
    for span in [*doc.ents, *(span for group in doc.spans.values() for span in group)]:
        near = np.arange(
            max(span.start - _ENOUGH_CONTEXT, 0), min(span.end + _ENOUGH_CONTEXT, len(doc)) + 1
        )
        distance = np.maximum(span.start - near, near - span.end).clip(min=-1)
        context[near] = np.minimum(context[near], distance)
    return context


def _sentence_starts(doc: Doc) -> np.ndarray:
    """Before each token and at the end: the marked starts, or else a guess from punctuation."""
    marked = doc.to_array(SENT_START) == 1
    if not marked[1:].any():
        marked[1:] = [
            "\n" in before.text
            or (before.text in SENTENCE_ENDS and not (token.is_lower or token.is_digit))
            for before, token in pairwise(doc)
        ]
    return np.append(marked, True)
