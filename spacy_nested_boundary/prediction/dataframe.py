"""Mentions as a pandas DataFrame."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc

from ..formats import Report
from ..formats.docs import doc_to_record
from ..formats.writers.mention_rows import mention_rows
from ..formats.writers.tables import require_library, spooled
from ..records import DEFAULT_SPANS_KEY, Record
from ..results.confidences import require_group

if TYPE_CHECKING:
    from pandas import DataFrame

Document = Doc | tuple[Doc, Mapping[str, Any]] | Record


def to_dataframe(
    docs: Doc | Iterable[Document], *, spans_key: str = DEFAULT_SPANS_KEY
) -> "DataFrame":
    """One row for each mention, as in the tables that `predict` writes. Needs the tables extra.

    Takes Docs, the (Doc, metadata) pairs of `nlp.pipe(as_tuples=True)`, or the records of
    `read_records`. A Doc without an "id" in its metadata or user data is numbered, from 1.
    """
    require_library("dataframe")
    from pandas import DataFrame

    records = (_record(item, spans_key) for item in ([docs] if isinstance(docs, Doc) else docs))
    with spooled(mention_rows(records, Report())) as (columns, rows):
        return DataFrame(list(rows), columns=list(columns)).astype({"score": float})


def _record(item: Document, spans_key: str) -> Record:
    if isinstance(item, Record):
        return item
    doc, metadata = item if isinstance(item, tuple) else (item, {})
    require_group(doc, spans_key)
    record = doc_to_record(doc, spans_key=spans_key)
    record.mentions = list(dict.fromkeys(record.mentions or ()))
    record.meta.update(metadata if isinstance(metadata, Mapping) else {"id": metadata})
    record.id = record.meta.pop("id", record.id)
    return record
