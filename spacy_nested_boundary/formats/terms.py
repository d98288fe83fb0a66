"""A term list: a table of phrase and label."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import InputError, Location
from ..records import DEFAULT_SPANS_KEY
from .io import delimited
from .io.folders import open_sources
from .io.source import Source
from .io.tables import find_column, is_binary_table, read_table
from .options import ReadOptions
from .report import Report

_PHRASE_HEADINGS = ("phrase", "term", "text", "pattern", "name")
_LABEL_HEADINGS = ("label", "type", "category")
_ROWS_ABOVE_HEADINGS = 20
# Each label costs the model four features, and thousands mean that the columns are swapped.
_MOST_LABELS = 200

_Row = tuple[Location, Sequence[Any]]


def read_terms(path: Path | str) -> list[tuple[str, str]]:
    """From two columns, phrase first, or from the columns headed `phrase` and `label`."""
    options = ReadOptions(Report(), DEFAULT_SPANS_KEY, text_column="label")
    with open_sources(Path(path), options) as sources:
        terms = [term for source in sources for term in _terms(list(_rows(source)))]
    n_labels = len({label for _, label in terms})
    if not 0 < n_labels <= _MOST_LABELS:
        problem = f"{n_labels:,} labels, and the limit is {_MOST_LABELS}" if terms else "no terms"
        raise InputError(
            f"the term list has {problem}. Give a phrase and then its label in each row.",
            Location(path),
        )
    return terms


def _rows(source: Source) -> Iterator[_Row]:
    if is_binary_table(source):
        for number, record in enumerate(read_table(source, source.options.report)):
            if isinstance(record, InputError):
                raise record
            if not number:
                yield source.at(1), list(record[1])
            yield record[0], list(record[1].values())
        return
    for row in delimited.read_rows(source, "label"):
        if isinstance(row, InputError):
            raise row
        yield source.at(row[0]), row[1]


def _terms(rows: list[_Row]) -> Iterator[tuple[str, str]]:
    first, columns, width = 0, [0, 1], 2
    for number, (_, cells) in enumerate(islice(rows, _ROWS_ABOVE_HEADINGS)):
        phrase, label = _column(cells, _PHRASE_HEADINGS), _column(cells, _LABEL_HEADINGS)
        if phrase is not None and label is not None:
            first, columns, width = number + 1, [phrase, label], len(cells)
            break
    for location, cells in rows[first:]:
        texts = ["" if cell is None else str(cell).strip() for cell in cells]
        if not any(texts) or (first and cells == rows[first - 1][1]):
            continue
        term = [texts[column] if column < len(texts) else "" for column in columns]
        if not all(term) or any(texts[width:]):
            raise InputError(
                f"expected a phrase and a label, but found {texts}. Separate the two with a tab "
                "or a comma, quote a phrase that holds one, and head a wider table's columns "
                "`phrase` and `label`.",
                location,
            )
        yield term[0], term[1]


def _column(cells: Sequence[Any], headings: Sequence[str]) -> int | None:
    found = filter(None, (find_column(cells, heading) for heading in headings))
    return next((list(cells).index(heading) for heading in found), None)
