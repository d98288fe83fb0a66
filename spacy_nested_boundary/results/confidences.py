"""Where a Doc keeps its mentions' confidences. Whatever shows or writes one asks here.

They are kept twice: under each span's offsets, which sorting and filtering cannot disturb, and in
the group's `attrs["scores"]`, which is spancat's way and all that a DocBin keeps by default.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..errors import InputError

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span


def store_confidences(
    doc: "Doc", key: str, spans: Sequence["Span"], scores: Sequence[float]
) -> None:
    """Keep each score under its span's offsets, in place of those of an earlier prediction."""
    user_data: dict[Any, Any] = doc.user_data
    prefix = _entry_prefix(key)
    for stale in [name for name in user_data if _has_prefix(name, prefix)]:
        del user_data[stale]
    for span, score in zip(spans, scores, strict=True):
        user_data.setdefault((*prefix, span.start_char, span.end_char), {})[span.label_] = score
    if not spans:
        # An empty entry tells a doc in which nothing was found from a gold one.
        user_data[*prefix, 0, 0] = {}


def was_predicted(doc: "Doc", key: str) -> bool:
    prefix = _entry_prefix(key)
    return any(_has_prefix(name, prefix) for name in doc.user_data)


def find_confidences(doc: "Doc", key: str, spans: Sequence["Span"]) -> list[float | None]:
    """The confidence in each of `spans`; None for one that a rule or a person added."""
    scores: list[float | None]
    if was_predicted(doc, key):
        user_data: dict[Any, Any] = doc.user_data
        prefix = _entry_prefix(key)
        scores = [
            user_data.get((*prefix, span.start_char, span.end_char), {}).get(span.label_)
            for span in spans
        ]
    else:
        by_position = _confidences_by_position(doc, key)
        scores = [by_position.get(identity(span)) for span in spans]
    return [score if score is not None and math.isfinite(score) else None for score in scores]


def require_group(doc: "Doc", key: str) -> None:
    if key not in doc.spans:
        raise InputError(
            f"The doc has no span group {key!r}; it has {list(doc.spans) or 'none'}. "
            "Run a trained pipeline on the text, or pass spans_key."
        )


def distinct_mentions(doc: "Doc", key: str) -> list[tuple["Span", float | None]]:
    """Each mention once, with its confidence, by start and longest first."""
    require_group(doc, key)
    distinct: dict[tuple[int, int, str], Span] = {}
    for span in doc.spans[key]:
        distinct.setdefault(identity(span), span)
    spans = sorted(distinct.values(), key=lambda span: (span.start, -span.end))
    return list(zip(spans, find_confidences(doc, key, spans), strict=True))


def identity(span: "Span") -> tuple[int, int, str]:
    return span.start, span.end, span.label_


def _entry_prefix(key: str) -> tuple[str, str]:
    # With offsets after it, a span extension's key, which `Doc.from_docs` shifts with the text.
    return "._.", f"{key}_confidences"


def _has_prefix(name: Any, prefix: tuple[str, str]) -> bool:
    return isinstance(name, tuple) and name[:2] == prefix


def _confidences_by_position(doc: "Doc", key: str) -> dict[tuple[int, int, str], float]:
    group = doc.spans.get(key)
    scores = None if group is None else group.attrs.get("scores")
    if group is None or scores is None or len(scores) != len(group):
        return {}
    pairs = zip(group, scores, strict=True)
    return {identity(span): float(score) for span, score in pairs if score is not None}
