"""Records as the rows of a table, one for each mention."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ...nesting import parents, places
from ...records import Record
from ..report import Report

CONTEXT_CHARACTERS = 60
CONTEXT_COLUMNS = ("left_context", "right_context")
MENTION_COLUMNS = ("label", "text", "start", "end", "score", "depth", "parent", *CONTEXT_COLUMNS)


class Rows(NamedTuple):
    """A table. A column that is not among `first` or `last` goes between them."""

    rows: Iterable[dict[str, Any]]
    first: tuple[str, ...]
    last: tuple[str, ...] = ()


def mention_rows(records: Iterable[Record], report: Report) -> Rows:
    rows = (row for numbered in enumerate(records, 1) for row in _rows(*numbered, report))
    return Rows(rows, first=("id",), last=MENTION_COLUMNS)


def record_name(record: Record, number: int) -> str | int:
    """What leads a reader back to the record: its id, its file and line, or its number from 1."""
    if record.id is not None:
        return record.id
    return number if record.location is None else str(record.location)


def metadata_cells(record: Record, taken: tuple[str, ...]) -> dict[str, Any]:
    """The record's metadata, with `meta_` before each name that a column has `taken`."""
    cells = {}
    for key, value in record.meta.items():
        name = key
        while name in taken or name in cells or (name != key and name in record.meta):
            name = f"meta_{name}"
        cells[name] = value
    return cells


def context_cells(text: str, start: int, end: int) -> dict[str, str]:
    sides = text[max(start - CONTEXT_CHARACTERS, 0) : start], text[end : end + CONTEXT_CHARACTERS]
    return dict(zip(CONTEXT_COLUMNS, sides, strict=True))


def _rows(number: int, record: Record, report: Report) -> Iterator[dict[str, Any]]:
    if not record.mentions:
        report.note("skipped", "document without mentions, which has no row", record.location)
        return
    place_of, parent_of = places(record.mentions), parents(record.mentions)
    metadata = metadata_cells(record, taken=("id", *MENTION_COLUMNS))
    for start, end, label, score in record.mentions:
        parent = parent_of[start, end]
        yield {
            "id": record_name(record, number),
            **metadata,
            "label": label,
            "text": record.text[start:end],
            "start": start,
            "end": end,
            "score": score,
            "depth": place_of[start, end].depth,
            "parent": parent and record.text[slice(*parent)],
            **context_cells(record.text, start, end),
        }
