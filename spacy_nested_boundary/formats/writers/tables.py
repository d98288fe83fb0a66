"""CSV, TSV, XLSX and Parquet, a row at a time. A user's text never turns into a formula."""

import csv
import json
import math
import numbers
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from ...errors import InputError, Location
from ..io.encodings import HALF_CHARACTER
from ..report import Report
from .mention_rows import Rows
from .opening import open_binary, open_text

TABLE_FORMATS = ("csv", "tsv", "xlsx", "parquet")
Cell = str | int | float | bool | None
Columns = dict[str, set[type]]  # In order, each with the types of its cells.

_LIBRARIES = {"xlsx": "openpyxl", "parquet": "pyarrow", "dataframe": "pandas"}
_FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-]\d+([.,]\d+)?")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_575, 16_384, 32_767
_ROW_GROUP = 20_000
# A double, which is all that a spreadsheet has, holds whole numbers of this many digits.
_EXACT_DIGITS = 15
# The types of our own columns, for where they have no cell to tell by.
_TYPE_WHEN_EMPTY = {"start": int, "end": int, "depth": int, "score": float}


def require_library(format: str) -> None:
    if format in _LIBRARIES and find_spec(_LIBRARIES[format]) is None:
        raise InputError(
            f"{format} output needs {_LIBRARIES[format]}. Install the tables extra: "
            'pip install "spacy-nested-boundary[tables]".'
        )


def write_table(table: Rows, path: Path, format: str, report: Report) -> None:
    with spooled(table, max_rows=_SHEET_ROWS if format == "xlsx" else None) as (columns, rows):
        if format == "xlsx":
            _write_xlsx(columns, rows, path, report)
        elif format == "parquet":
            _write_parquet(columns, rows, path)
        else:
            _write_separated(columns, rows, path, "," if format == "csv" else "\t")


@contextmanager
def spooled(
    table: Rows, max_rows: int | None = None
) -> Iterator[tuple[Columns, Iterator[list[Cell]]]]:
    """The columns are known only after the last row, so the rows wait on disk."""
    seen: Columns = {name: set() for name in (*table.first, *table.last)}
    with tempfile.TemporaryFile("w+", encoding="ascii") as spool:
        for count, row in enumerate(table.rows, 1):
            if max_rows is not None and count > max_rows:
                raise InputError(f"a sheet holds {max_rows:,} rows. Write .csv or .parquet.")
            cells = {str(_cell(name)): _cell(value) for name, value in row.items()}
            for name, cell in cells.items():
                seen.setdefault(name, set()).update([type(cell)] if cell is not None else [])
            spool.write(json.dumps(cells) + "\n")
        spool.seek(0)
        names = [*(name for name in seen if name not in table.last), *table.last]
        rows = ([cells.get(name) for name in names] for cells in map(json.loads, spool))
        yield {name: seen[name] for name in names}, rows


def _cell(value: Any) -> Cell:
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        value = int(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or (isinstance(value, int) and abs(value) < 2**63):
        return value
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return HALF_CHARACTER.sub("\ufffd", text)


def _write_separated(columns: Columns, rows: Iterator[list[Cell]], path: Path, mark: str) -> None:
    with open_text(path) as file:
        # By this mark Excel knows UTF-8.
        file.write("\ufeff")
        writer = csv.writer(file, delimiter=mark)
        writer.writerow(map(_defuse, columns))
        writer.writerows(map(_defuse, row) for row in rows)


def _defuse(cell: Cell) -> Cell:
    if isinstance(cell, str) and _FORMULA_START.match(cell) and not _SIGNED_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def _write_xlsx(columns: Columns, rows: Iterator[list[Cell]], path: Path, report: Report) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    if len(columns) > _SHEET_COLUMNS:
        raise InputError(f"a sheet holds {_SHEET_COLUMNS:,} columns. Write .csv or .parquet.")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("mentions")
    sheet.freeze_panes = "A2"
    for number, types in enumerate(columns.values(), 1):
        sheet.column_dimensions[get_column_letter(number)].width = 24 if str in types else 10

    def convert(cell: Cell, row: int) -> Any:
        if isinstance(cell, int) and abs(cell) >= 10**_EXACT_DIGITS:
            cell = str(cell)
        if not isinstance(cell, str):
            return cell
        text = _NOT_IN_XML.sub("\ufffd", cell[:_CELL_CHARACTERS])
        if text != cell:
            reason = "cell that is too long for a sheet, or has control characters"
            report.note("changed", reason, Location(path.name, row))
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"  # Never a formula or an error code.
        return written

    sheet.append([convert(name, 1) for name in columns])
    number = 1
    for number, row in enumerate(rows, 2):
        sheet.append([convert(cell, number) for cell in row])
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{number}"
    with open_binary(path) as file:
        workbook.save(file)


def _write_parquet(columns: Columns, rows: Iterator[list[Cell]], path: Path) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    arrow = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string()}
    types = {name: _common_type(name, seen) for name, seen in columns.items()}
    schema = pa.schema({name: arrow[kind] for name, kind in types.items()})
    with open_binary(path) as file, ParquetWriter(file, schema) as writer:
        while group := list(islice(rows, _ROW_GROUP)):
            arrays = [
                [None if cell is None else kind(cell) for cell in cells]
                for kind, cells in zip(types.values(), zip(*group, strict=True), strict=True)
            ]
            writer.write_table(pa.table(arrays, schema=schema))


def _common_type(name: str, types: set[type]) -> type:
    if len(types) == 1:
        return next(iter(types))
    if not types:
        return _TYPE_WHEN_EMPTY.get(name, str)
    return float if types == {int, float} else str
