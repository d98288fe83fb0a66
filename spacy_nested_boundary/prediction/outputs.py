"""Predictions in the format asked for."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError, Location
from ..files import atomic_path, follow_links, is_stream, move_into_place
from ..formats import Report, record_to_dict, write_records
from ..formats.writers.opening import open_text
from ..formats.writing import WRITERS, check_output, format_of_name
from ..records import Record
from ..results.brackets import insert_brackets
from ..results.diagram import Bar
from .journal import Journal

if TYPE_CHECKING:
    from spacy.language import Language

LINE_FORMATS = ("jsonl", "brackets")
FORMATS = (*WRITERS, "brackets")


def choose_format(output: Path | None, format: str | None) -> str:
    if format not in (None, *FORMATS):
        raise InputError(f"cannot write {format!r}. Use one of: {', '.join(FORMATS)}.")
    if output is None:
        if format not in (None, *LINE_FORMATS):
            raise InputError(f"--to {format} cannot be printed. Name the output after the input.")
        return format or "jsonl"
    if format is None and is_stream(output):
        format = format_of_name(output) or "jsonl"
    if format != "brackets":
        return check_output(output, format)
    if output.is_dir():
        raise InputError("this is a folder. Name the file to write.", Location(output))
    return format


def as_line(record: Record, format: str) -> str:
    if format == "jsonl":
        return json.dumps(record_to_dict(record, tokens=False), ensure_ascii=False) + "\n"
    bars = [Bar(start, end, label, {}) for start, end, label, _ in record.mentions or ()]
    return insert_brackets(record.text, bars) + "\n"


def write_predictions(
    records: Iterable[Record],
    path: Path,
    format: str,
    *,
    nlp: "Language",
    spans_key: str,
    report: Report,
) -> None:
    if format in LINE_FORMATS:
        with atomic_path(follow_links(path)) as scratch, open_text(scratch) as file:
            file.writelines(as_line(record, format) for record in records)
    else:
        write_records(records, path, format=format, nlp=nlp, spans_key=spans_key, report=report)


def publish(
    journal: Journal, output: Path, format: str, *, nlp: "Language", spans_key: str, report: Report
) -> None:
    """Write the output within the work folder, where a kill leaves no litter, and move it out."""
    staged = journal.folder / "staging" / output.name
    shutil.rmtree(staged.parent, ignore_errors=True)
    records = journal.records()
    write_predictions(records, staged, format, nlp=nlp, spans_key=spans_key, report=report)
    move_into_place(staged, output)
