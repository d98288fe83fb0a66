"""Small functions for working with predicted mentions.

One mention contains another when it covers it and is longer. Two labels on the same tokens
are siblings.
"""

from collections.abc import Sequence
from typing import Any, Literal

from spacy.tokens import Doc, Span

from ..errors import InputError
from ..records import DEFAULT_SPANS_KEY


def confidence(span: Span, *, spans_key: str = DEFAULT_SPANS_KEY) -> float:
    """The model's confidence in a mention, however the spans were sorted or filtered since."""
    score = _stored_confidence(span, spans_key)
    if score is None:
        score = _positional_confidences(span.doc, spans_key).get(_identity(span))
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
    for span, score in _scored(doc, spans_key):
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
    scores = {_identity(span): score or 0.0 for span, score in _scored(doc, spans_key)}
    spans = (_outermost if layer == "outermost" else _innermost)(_mentions(doc, spans_key))
    taken: set[int] = set()
    ents = []
    for span in sorted(spans, key=lambda span: -scores[_identity(span)]):
        if taken.isdisjoint(range(span.start, span.end)):
            taken.update(range(span.start, span.end))
            ents.append(span)
    doc.set_ents(ents)
    return doc


def store_confidences(doc: Doc, key: str, spans: Sequence[Span], scores: Sequence[float]) -> None:
    """Keep each score under its span's offsets, where reordering the spans cannot misplace it."""
    entries: dict[tuple, dict[str, float]] = {}
    for span, score in zip(spans, scores, strict=True):
        entries.setdefault(_user_data_key(span, key), {})[span.label_] = score
    doc.user_data.update(entries)


def _user_data_key(span: Span, key: str) -> tuple:
    # The form of a span extension's key, which `Doc.from_docs` and `as_doc` shift with the text.
    return ("._.", f"{key}_confidences", span.start_char, span.end_char)


def _stored_confidence(span: Span, key: str) -> float | None:
    user_data: dict[Any, Any] = span.doc.user_data
    return user_data.get(_user_data_key(span, key), {}).get(span.label_)


def _positional_confidences(doc: Doc, key: str) -> dict[tuple[int, int, str], float]:
    """From `attrs["scores"]`, which is all that a DocBin keeps by default."""
    group = doc.spans.get(key)
    if group is None or len(scores := group.attrs.get("scores", ())) != len(group):
        return {}
    return {_identity(span): float(score) for span, score in zip(group, scores, strict=True)}


def _scored(doc: Doc, key: str) -> list[tuple[Span, float | None]]:
    positional = _positional_confidences(doc, key)
    stored = ((span, _stored_confidence(span, key)) for span in _mentions(doc, key))
    return [(s, positional.get(_identity(s)) if score is None else score) for s, score in stored]


def _mentions(doc: Doc, key: str) -> list[Span]:
    if key not in doc.spans:
        raise InputError(
            f'The doc has no span group "{key}"; it has {list(doc.spans) or "none"}. '
            "Run a trained pipeline on the text, or pass spans_key."
        )
    return sorted(doc.spans[key], key=lambda span: (span.start, -span.end))


def _identity(span: Span) -> tuple[int, int, str]:
    return span.start, span.end, span.label_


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
