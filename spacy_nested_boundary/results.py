"""Small functions for working with predicted mentions."""

from collections.abc import Sequence

from spacy.tokens import Doc, Span


def store_confidences(doc: Doc, key: str, spans: Sequence[Span], scores: Sequence[float]) -> None:
    """Keep each score under its span's offsets, where reordering the spans cannot misplace it.

    The keys have the form that spaCy gives to span extensions, so `Doc.from_docs` and
    `Span.as_doc` shift them with the text.
    """
    name = _extension_name(key)
    entries: dict[tuple, dict[str, float]] = {}
    for span, score in zip(spans, scores, strict=True):
        entries.setdefault(("._.", name, span.start_char, span.end_char), {})[span.label_] = score
    doc.user_data.update(entries)


def _extension_name(key: str) -> str:
    return f"{key}_confidences"
