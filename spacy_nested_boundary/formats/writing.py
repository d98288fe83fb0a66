"""Writing records in any of the output formats, whole or not at all."""

import gzip
import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, BinaryIO, TextIO, cast

from ..errors import InputError, Location
from ..files import atomic_path
from ..records import DEFAULT_SPANS_KEY, Record
from .checks.alignment import Misaligned, align
from .detection import COLUMN_SUFFIXES
from .io.source import without_gz
from .report import Report
from .sentences import DOCUMENT_KEY
from .writers import brat, columns, docbin, span_jsonl

if TYPE_CHECKING:
    from spacy.language import Language

# Each output format, and how its files' names usually end.
WRITERS = {"docbin": ".spacy", "jsonl": ".jsonl", "columns": ".iob2", "brat": ""}
_FORMAT_OF_SUFFIX = {".spacy": "docbin", ".jsonl": "jsonl"} | dict.fromkeys(
    COLUMN_SUFFIXES, "columns"
)


def format_of_name(path: Path) -> str | None:
    return _FORMAT_OF_SUFFIX.get(PurePath(without_gz(path.name)).suffix.lower())


def check_output(path: Path, format: str | None) -> str:
    """Return the format to write, or refuse an output that cannot be written."""
    format = format or format_of_name(path)
    if format is None:
        raise InputError(
            "the name does not tell the output format. End it in .spacy, .jsonl or .iob2, or pass "
            "--to brat for a folder.",
            Location(path),
        )
    if format not in WRITERS:
        raise InputError(f"cannot write {format!r}. Use one of: {', '.join(WRITERS)}.")
    if format != "brat" and path.is_dir():
        raise InputError("this is a folder. Name the file to write.", Location(path))
    # The folder may hold corrections that exist nowhere else.
    if format == "brat" and path.exists() and (path.is_file() or any(path.iterdir())):
        raise InputError("brat output needs a new or empty folder. Name another.", Location(path))
    return format


def write_records(
    records: Iterable[Record],
    path: Path | str,
    *,
    format: str | None = None,
    nlp: "Language | None" = None,
    spans_key: str = DEFAULT_SPANS_KEY,
    misaligned: Misaligned = "split",
    report: Report | None = None,
    lang: str = "en",
    fine_tokens: bool = True,
) -> None:
    """Write DocBin, span JSONL, columns or brat: `format`, or else what the name ends in.

    Where tokens are needed and a record has none, `nlp` makes them. Without it, a blank
    pipeline for `lang` does, with the finer tokenizer if `fine_tokens`.
    """
    path = Path(path)
    format = check_output(path, format)
    report = report or Report()

    @cache
    def pipeline() -> "Language":
        from .docs import blank_pipeline

        return nlp or blank_pipeline(lang, fine=fine_tokens)

    if format in ("columns", "brat"):
        records = _note_losses(records, format, report)
    if format == "columns" or (format != "docbin" and misaligned != "split"):
        records = _aligned(records, pipeline, misaligned, report, add_tokens=format == "columns")
    with atomic_path(path.resolve()) as scratch:
        if format == "brat":
            brat.write(records, scratch, report)
        elif format == "docbin":
            with _open(scratch) as binary:
                docbin.write(records, binary, pipeline(), spans_key, misaligned, report)
        elif format == "columns":
            with open_text(scratch) as file:
                columns.write(records, file, report)
        else:
            with open_text(scratch) as file:
                span_jsonl.write(records, file)


def _open(path: Path) -> BinaryIO:
    if path.suffix.lower() == ".gz":
        return cast(BinaryIO, gzip.GzipFile(path, "wb", compresslevel=6, mtime=0))
    return path.open("wb")


def open_text(path: Path) -> TextIO:
    # In JSON, the backslash form of half a character is the right escape.
    return io.TextIOWrapper(_open(path), "utf-8", errors="backslashreplace", newline="\n")


def _aligned(
    records: Iterable[Record],
    pipeline: Callable[[], "Language"],
    policy: Misaligned,
    report: Report,
    *,
    add_tokens: bool,
) -> Iterator[Record]:
    for record in records:
        tokens = record.tokens
        if tokens is None:
            from .docs import tokenize, word_offsets

            tokens = word_offsets(tokenize(record, pipeline()))
        aligned = align(record, tokens, policy, report)
        yield aligned if add_tokens else replace(aligned, tokens=record.tokens)


def _note_losses(records: Iterable[Record], format: str, report: Report) -> Iterator[Record]:
    is_columns = format == "columns"
    for record in records:
        if is_columns and (record.mentions is None or not record.text.strip()):
            reason = "unannotated or empty document, which columns cannot hold"
            report.note("skipped", reason, record.location)
            continue
        losses = {
            "scores": any(mention.score is not None for mention in record.mentions or ()),
            "annotated_labels": record.annotated_labels is not None,
            "meta": bool(record.meta.keys() - ({DOCUMENT_KEY} if is_columns else set())),
            "id": is_columns and record.id is not None,
            "tokens": not is_columns and record.tokens is not None,
        }
        for name in (name for name, is_lost in losses.items() if is_lost):
            report.note(
                "skipped", f"{name} of a document, which {format} cannot hold", record.location
            )
        yield record
