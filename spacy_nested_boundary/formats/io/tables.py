"""The rows of CSV, TSV, XLSX and Parquet files as JSON objects, one at a time."""

import datetime
import json
import math
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from ...errors import InputError, Location
from ..report import Report
from . import delimited
from .extras import import_extra
from .json_items import JsonObject
from .source import Source, check_size

DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_ROWS_ABOVE_HEADINGS = 20
_PARQUET_BATCH = 512

RowOrError = tuple[Location, JsonObject] | InputError
_Cells = tuple[int, Sequence[Any]] | InputError


def is_binary_table(source: Source) -> bool:
    return _is_parquet(source) or _is_workbook(source)


def has_text_heading(source: Source) -> bool:
    """Whether a text file starts as a table with the column of texts does."""
    heading = source.options.text_column
    rows = delimited.first_rows(source, heading)
    if source.suffix not in DELIMITED_SUFFIXES:
        rows = [row for row in rows[:1] if len(row) > 1]
    return any(find_column(row, heading) for row in rows[:_ROWS_ABOVE_HEADINGS])


def find_column(headings: Sequence[Any] | JsonObject, name: str) -> str | None:
    """The heading that is `name`, if need be but for case and space."""
    alike = (h for h in headings if isinstance(h, str) and h.strip().casefold() == name.casefold())
    return name if name in headings else next(alike, None)


def read_table(source: Source, report: Report) -> Iterator[RowOrError]:
    """Each row that is not blank, by heading. An empty cell is None."""
    if _is_parquet(source):
        return _parquet(source)
    if _is_workbook(source):
        return _workbook(source, report)
    return _under_headings(
        delimited.read_rows(source, source.options.text_column), source, None, report
    )


def _is_parquet(source: Source) -> bool:
    return source.suffix == ".parquet" or next(source.chunks(), b"").startswith(b"PAR1\x15")


def _is_workbook(source: Source) -> bool:
    start = next(source.chunks(), b"")
    is_zipped_sheet = start.startswith(b"PK\3\4") and b"xl/worksheets/" in start
    return is_zipped_sheet or source.suffix in (".xlsx", ".xlsm")


def _is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def _under_headings(
    rows: Iterator[_Cells], source: Source, sheet: str | None, report: Report
) -> Iterator[RowOrError]:
    note = report.note
    rows = (row for row in rows if isinstance(row, InputError) or any(map(_is_filled, row[1])))
    top = list(islice(rows, _ROWS_ABOVE_HEADINGS))
    readable = [row for row in top if not isinstance(row, InputError)]
    if not readable:
        yield from (error for error in top if isinstance(error, InputError))
        return
    heading_line, headings = _heading_row(readable, source.options.text_column)
    names = _column_names(headings)
    # A sheet leaves out a row's empty end. In a text file, such a row is a broken line.
    text = find_column(names, source.options.text_column)
    fewest = [*names].index(text) + 1 if text and sheet is None else 0
    for row in chain(top, rows):
        if isinstance(row, InputError):
            yield row
            continue
        line, cells = row
        location = Location(source.name + (sheet or ""), line)
        if line < heading_line:
            note("skipped", "row above the column headings", location)
        elif len(names) > 1 and line > heading_line and cells == headings:
            note("skipped", "repeated row of column headings", location)
        elif len(cells) < fewest or any(map(_is_filled, cells[len(names) :])):
            yield InputError(
                f"{len(cells)} cells under {len(names)} headings. Give each column a heading, and "
                "put quotes around a cell that holds a separator or a line break.",
                location,
            )
        elif line > heading_line:
            values = chain((None if cell == "" else cell for cell in cells), [None] * len(names))
            pairs = zip(names, values, strict=False)
            yield location, {name: v for name, v in pairs if names[name] or v is not None}


def _heading_row(rows: list[tuple[int, Sequence[Any]]], name: str) -> tuple[int, Sequence[Any]]:
    """The row that names the text column, else the first that is no mere title."""
    widths = [sum(map(_is_filled, cells)) for _, cells in rows]
    # A cell of data may be the word "text" too, but then the headings above it are as wide.
    widest = [row for i, row in enumerate(rows) if widths[i] > max(widths[:i], default=0)]
    full = (row for row, width in zip(rows, widths, strict=True) if width >= min(2, max(widths)))
    return next((row for row in widest if find_column(row[1], name)), None) or next(full)


def _column_names(headings: Sequence[Any]) -> dict[str, bool]:
    """A name of its own for each column, and whether the file gave it a heading."""
    names: dict[str, bool] = {}
    for number, heading in enumerate(headings, 1):
        name = str(heading).strip() if _is_filled(heading) else f"column {number}"
        names[f"{name} {number}" if name in names else name] = _is_filled(heading)
    return names


def _workbook(source: Source, report: Report) -> Iterator[RowOrError]:
    openpyxl = import_extra("openpyxl", extra="tables", location=source.at())
    try:
        with source.open() as file:
            check_size(sum(p.file_size for p in zipfile.ZipFile(file).infolist()), source.at())
            # It warns of styles and extensions that it would lose in saving.
            with warnings.catch_warnings(action="ignore"):
                sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            chosen = [sheet for sheet in sheets if _has_texts(sheet, source)] or sheets[:1]
            for sheet in sheets:
                if sheet in chosen:
                    name = f"!{sheet.title}" if len(chosen) > 1 else ""
                    yield from _under_headings(_sheet_rows(sheet), source, name, report)
                elif any(any(cells) for _, cells in islice(_sheet_rows(sheet), 100)):
                    reason = "sheet without the text column"
                    report.note("skipped", reason, source.at(), sheet.title)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, OSError, LookupError, ValueError, SyntaxError) as error:
        raise _damaged("an XLSX workbook", error, source) from None


def _has_texts(sheet: Any, source: Source) -> bool:
    top = islice(_sheet_rows(sheet), 100)
    return any(find_column(cells, source.options.text_column) for _, cells in top)


def _sheet_rows(sheet: Any) -> Iterator[tuple[int, Sequence[Any]]]:
    # Some programs state a sheet's size wrongly, which would hide rows.
    sheet.reset_dimensions()
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        # Excel escapes the CR of a line break.
        yield number, [c.replace("_x000D_", "\r") if type(c) is str else _plain(c) for c in cells]


def _parquet(source: Source) -> Iterator[RowOrError]:
    arrow = import_extra("pyarrow", extra="tables", location=source.at())
    parquet = import_extra("pyarrow.parquet", extra="tables", location=source.at())
    try:
        with source.open() as file:
            table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            class_names = _class_names(table.schema_arrow.metadata or {})
            batches = table.iter_batches(_PARQUET_BATCH, use_threads=False)
            for number, row in enumerate(chain.from_iterable(b.to_pylist() for b in batches), 1):
                row.pop("__index_level_0__", None)
                for column, names in class_names.items():
                    if isinstance(row.get(column), list):
                        row[column] = [names.get(value, value) for value in row[column]]
                yield source.at(number), _plain(row)
    except (arrow.ArrowException, OSError, UnicodeError) as error:
        raise _damaged("a Parquet file", error, source) from None


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[int, str]]:
    """Hugging Face stores a list of tags as numbers, and their names beside the table."""
    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        lists = {k: v[0] if isinstance(v, list) else v.get("feature") for k, v in features.items()}
        return {k: dict(enumerate(v["names"])) for k, v in lists.items() if v and "names" in v}
    except (LookupError, ValueError, TypeError, AttributeError):
        return {}


def _plain(value: Any) -> Any:
    """The value as JSON can hold it."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): _plain(child) for key, child in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(child) for child in value]
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _damaged(kind: str, error: Exception, source: Source) -> InputError:
    cause = str(error).partition("\n")[0].rstrip(".")
    return InputError(
        f"this is not {kind}, or it is damaged ({cause}). Save it again.", source.at()
    )
