"""Predictions in the format asked for."""

import json
import shutil
from pathlib import Path

from spacy.language import Language

from ..errors import InputError, Location
from ..formats import Report, record_to_dict, write_records
from ..formats.writing import WRITERS, check_output, open_text
from ..records import Record
from ..results.brackets import insert_brackets
from ..results.diagram import Bar
from .journal import Journal

LINE_FORMATS = ("jsonl", "brackets")
FORMATS = (*WRITERS, "brackets")


def choose_format(output: Path | None, format: str | None) -> str:
    if format not in (None, *FORMATS):
        raise InputError(f"cannot write {format!r}. Use one of: {', '.join(FORMATS)}.")
    if output is None:
        if format not in (None, *LINE_FORMATS):
            raise InputError(f"--to {format} cannot be printed. Name the output after the input.")
        return format or "jsonl"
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


def publish(
    journal: Journal, output: Path, format: str, nlp: Language, spans_key: str, report: Report
) -> None:
    """Write the output within the work folder, where a kill leaves no litter, and move it out."""
    staging = journal.folder / "staging"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    staged = staging / output.name
    if format in LINE_FORMATS:
        with open_text(staged) as file:
            file.writelines(as_line(record, format) for record in journal.records())
    else:
        records = journal.records()
        write_records(records, staged, format=format, nlp=nlp, spans_key=spans_key, report=report)
    staged.replace(output)
