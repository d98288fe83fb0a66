"""What each output format cannot hold."""

from collections.abc import Iterable, Iterator

from ...records import Record
from ..report import Report
from ..sentences import DOCUMENT_KEY

# Tables and the page are for reading, and make no claim to hold a corpus.
_CANNOT_HOLD = {
    "columns": ("scores", "annotated_labels", "meta", "id"),
    "brat": ("scores", "annotated_labels", "meta", "tokens"),
    "webanno": ("scores", "annotated_labels", "meta"),
    "doccano": ("scores", "tokens"),
    "label-studio": ("tokens",),
}


def note_losses(records: Iterable[Record], format: str, report: Report) -> Iterator[Record]:
    """The records that `format` can take, with a note of each thing that it will leave out."""
    is_columns = format == "columns"
    for record in records:
        if is_columns and (record.mentions is None or not record.text.strip()):
            reason = "unannotated or empty document, which columns cannot hold"
            report.note("skipped", reason, record.location)
            continue
        has = {
            "scores": any(mention.score is not None for mention in record.mentions or ()),
            "annotated_labels": record.annotated_labels is not None,
            "meta": bool(record.meta.keys() - ({DOCUMENT_KEY} if is_columns else set())),
            "id": record.id is not None,
            "tokens": record.tokens is not None,
        }
        for name in (name for name in _CANNOT_HOLD.get(format, ()) if has[name]):
            reason = f"{name} of a document, which {format} cannot hold"
            report.note("skipped", reason, record.location)
        yield record
