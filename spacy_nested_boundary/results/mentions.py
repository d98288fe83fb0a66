"""Small functions for working with predicted mentions.

One mention contains another when it covers it and is longer. Two labels on the same tokens
are siblings.
"""

from collections.abc import Sequence
from typing import Any, Literal

from spacy.tokens import Doc, Span

from ..errors import InputError
from ..records import DEFAULT_SPANS_KEY
from .confidences import distinct_mentions, find_confidences, identity


def confidence(span: Span, *, spans_key: str = DEFAULT_SPANS_KEY) -> float:
    """The model's confidence in a mention, however the spans were sorted or filtered since."""
    (score,) = find_confidences(span.doc, spans_key, [span])
    if score is None:
        raise InputError(
            f'{span.label_} {span.text!r} has no confidence under "{spans_key}". Either the model '
            "did not predict it, or the doc was saved without user data and its spans then changed."
        )
    return score


def parent(span: Span, *, spans_key: str = DEFAULT_SPANS_KEY) -> Span | None:
    """The shortest mention that contains `span`; of several, the first."""
    around = (other for other in _mentions(span.doc, spans_key) if _contains(other, span))
    return min(around, key=len, default=None)


def children(span: Span, *, spans_key: str = DEFAULT_SPANS_KEY) -> list[Span]:
    """The mentions within `span` that no other mention within it contains."""
    return _outermost([other for other in _mentions(span.doc, spans_key) if _contains(span, other)])


def to_json(doc: Doc, *, spans_key: str = DEFAULT_SPANS_KEY) -> dict[str, Any]:
    """The text and its mentions, with character offsets, as one line of span JSONL holds them."""
    spans = []
    for span, score in distinct_mentions(doc, spans_key):
        fields = {"start": span.start_char, "end": span.end_char, "label": span.label_}
        spans.append({**fields, "text": span.text, **({} if score is None else {"score": score})})
    return {"text": doc.text, "spans": spans}


def set_ents(
    doc: Doc,
    layer: Literal["outermost", "innermost"] = "outermost",
    *,
    spans_key: str = DEFAULT_SPANS_KEY,
) -> Doc:
    """Replace `doc.ents` with one flat layer; where two of it overlap, the more confident wins."""
    if layer not in ("outermost", "innermost"):
        raise InputError(f'layer must be "outermost" or "innermost", not {layer!r}.')
    scores = {identity(span): score or 0.0 for span, score in distinct_mentions(doc, spans_key)}
    spans = (_outermost if layer == "outermost" else _innermost)(_mentions(doc, spans_key))
    taken: set[int] = set()
    ents = []
    for span in sorted(spans, key=lambda span: -scores[identity(span)]):
        if taken.isdisjoint(range(span.start, span.end)):
            taken.update(range(span.start, span.end))
            ents.append(span)
    doc.set_ents(ents)
    return doc


def _mentions(doc: Doc, key: str) -> list[Span]:
    return [span for span, _ in distinct_mentions(doc, key)]


def _contains(outer: Span, inner: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and len(inner) < len(outer)


def _outermost(ordered: Sequence[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in ordered:
        if not (kept and _contains(kept[-1], span)):
            kept.append(span)
    return kept


def _innermost(ordered: Sequence[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in reversed(ordered):
        if not (kept and _contains(span, kept[-1])):
            kept.append(span)
    return kept[::-1]
