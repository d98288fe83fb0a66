"""Write a list of findings or errors, as JSONL or as a table, by the file's name."""

import json
from pathlib import Path, PurePath

from ..errors import InputError, Location
from ..files import atomic_path, follow_links, is_stream
from .io.source import without_gz
from .report import Report
from .writers.mention_rows import Rows
from .writers.opening import open_text
from .writers.tables import TABLE_FORMATS, require_library, write_table


def check_rows_output(path: Path) -> str:
    """Return the format to write, or refuse a name that tells none."""
    format = PurePath(without_gz(path.name)).suffix.lower().removeprefix(".")
    if format not in ("jsonl", *TABLE_FORMATS) and not is_stream(path):
        raise InputError(
            "the name does not tell the output format. End it in .jsonl, .csv, .tsv, .xlsx or "
            ".parquet.",
            Location(path),
        )
    require_library(format)
    return format


def write_rows(table: Rows, path: Path, report: Report) -> None:
    format = check_rows_output(path)
    with atomic_path(follow_links(path)) as scratch:
        if format in TABLE_FORMATS:
            write_table(table, scratch, format, report)
        else:
            with open_text(scratch) as file:
                file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in table.rows)
