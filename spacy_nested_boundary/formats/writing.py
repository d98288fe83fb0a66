"""Writing records in any of the output formats, whole or not at all."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from ..errors import InputError, Location
from ..files import atomic_path, follow_links, is_stream
from ..records import DEFAULT_SPANS_KEY, Record
from .checks.alignment import Misaligned, align
from .detection import COLUMN_SUFFIXES
from .io.source import without_gz
from .report import Report
from .writers import (
    brat,
    columns,
    docbin,
    doccano,
    label_studio,
    page,
    prodigy,
    span_jsonl,
    webanno,
)
from .writers.losses import note_losses
from .writers.mention_rows import mention_rows
from .writers.opening import open_binary, open_text
from .writers.tables import TABLE_FORMATS, require_library, write_table

if TYPE_CHECKING:
    from spacy.language import Language

# Each output format, and how its files' names usually end; a folder's name has no ending.
WRITERS = {
    "docbin": ".spacy",
    "jsonl": ".jsonl",
    "columns": ".iob2",
    "brat": "",
    "label-studio": ".json",
    "prodigy": ".jsonl",
    "doccano": ".jsonl",
    "webanno": "",
    **{format: f".{format}" for format in (*TABLE_FORMATS, "html")},
}
# The formats that put each mention on tokens.
TOKEN_FORMATS = ("docbin", "columns", "prodigy", "webanno")
# Columns come last, and so keep .tsv.
_FORMAT_OF_SUFFIX = {
    WRITERS[format]: format for format in ("docbin", "jsonl", *TABLE_FORMATS, "html")
} | dict.fromkeys(COLUMN_SUFFIXES, "columns")


def format_of_name(path: Path) -> str | None:
    return _FORMAT_OF_SUFFIX.get(PurePath(without_gz(path.name)).suffix.lower())


def check_output(path: Path, format: str | None) -> str:
    """Return the format to write, or refuse an output that cannot be written."""
    format = format or format_of_name(path)
    if format is None:
        raise InputError(
            "the name does not tell the output format. End it in .spacy, .jsonl, .iob2, .csv, "
            f".xlsx, .parquet or .html, or pass --to with one of: {', '.join(WRITERS)}.",
            Location(path),
        )
    if format not in WRITERS:
        raise InputError(f"cannot write {format!r}. Use one of: {', '.join(WRITERS)}.")
    is_folder = not WRITERS[format]
    if not is_folder and path.is_dir():
        raise InputError("this is a folder. Name the file to write.", Location(path))
    # The folder may hold corrections that exist nowhere else.
    if is_folder and path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(
            f"{format} output needs a new or empty folder. Name another.", Location(path)
        )
    if format == "label-studio" and is_stream(path):
        raise InputError("the labelling config goes beside the tasks. Name a file.", Location(path))
    require_library(format)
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
    """Write `format`, which is one of `WRITERS`, or else the format that the name ends in.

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

    if format != "docbin" and (format in TOKEN_FORMATS or misaligned != "split"):
        records = _aligned(
            records, pipeline, misaligned, report, add_tokens=format in TOKEN_FORMATS
        )
    records = note_losses(records, format, report)
    with atomic_path(follow_links(path)) as scratch:
        if format == "docbin":
            with open_binary(scratch) as binary:
                docbin.write(records, binary, pipeline(), spans_key, misaligned, report)
        elif format == "brat":
            brat.write(records, scratch, report)
        elif format == "webanno":
            webanno.write(records, scratch, report)
        elif format == "label-studio":
            label_studio.write(records, scratch, _model_labels(nlp, spans_key), report)
        elif format in TABLE_FORMATS:
            write_table(mention_rows(records, report), scratch, format, report)
        else:
            _write_text(records, scratch, format, report)


def _write_text(records: Iterable[Record], path: Path, format: str, report: Report) -> None:
    with open_text(path) as file:
        if format == "columns":
            columns.write(records, file, report)
        elif format == "prodigy":
            prodigy.write(records, file)
        elif format == "doccano":
            doccano.write(records, file, report)
        elif format == "html":
            page.write(records, file, title=PurePath(without_gz(path.name)).stem)
        else:
            span_jsonl.write(records, file)


def _model_labels(nlp: "Language | None", spans_key: str) -> list[str]:
    pipes = (pipe for _, pipe in (nlp.pipeline if nlp else ()))
    writers = (pipe for pipe in pipes if getattr(pipe, "key", None) == spans_key)
    return [label for pipe in writers for label in getattr(pipe, "labels", ())]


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
