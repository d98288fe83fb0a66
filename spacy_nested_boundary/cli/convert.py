"""`spacy-nested convert`."""

import math
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ..errors import InputError, Location
from ..files import atomic_path
from ..formats import Report, read_records, write_records
from ..formats.checks.alignment import Misaligned
from ..formats.io.source import without_gz
from ..formats.options import (
    AceSpan,
    AnnotatorPolicy,
    Discontinuous,
    DocumentUnit,
    GeniaLabels,
    Invalid,
    Offsets,
    TokenEnds,
)
from ..formats.reading import READERS
from ..formats.splits import SPLIT_NAMES, split_records
from ..formats.writing import WRITERS, check_output, format_of_name
from ..records import DEFAULT_SPANS_KEY
from ..results.brackets import printable


def _option(panel: str, help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **settings)


_reading = partial(_option, "Reading")
_policy = partial(_option, "Policies")
_writing = partial(_option, "Writing")


def convert(
    source: Annotated[
        Path,
        typer.Argument(metavar="IN", help="A file, a folder, an archive, or - for standard input."),
    ],
    output: Annotated[
        Path, typer.Argument(metavar="OUT", help="A .spacy, .jsonl or .iob2 file, or a folder.")
    ],
    format: Annotated[
        str | None, _reading(f"Skip detection, and read one of: {', '.join(sorted(READERS))}.")
    ] = None,
    encoding: Annotated[str | None, _reading("For text that is not Unicode or Western.")] = None,
    documents: Annotated[
        bool, _reading("Join the sentences of each source document.", "--documents")
    ] = False,
    columns: Annotated[
        str | None, _reading("The token column and the tag columns, as in 2,3,4.")
    ] = None,
    token_ends: Annotated[TokenEnds | None, _reading("For spans that count tokens.")] = None,
    layer: Annotated[
        str | None, _reading("The layer, spans key, JSON field or XML elements to read.")
    ] = None,
    ace_span: Annotated[AceSpan, _reading("The part of an ACE mention to read.")] = "extent",
    genia_labels: Annotated[GeniaLabels, _reading("The classes of GENIA XML to read.")] = "five",
    rename: Annotated[
        list[str] | None, _policy("OLD=NEW renames a label, and OLD= drops it. Repeatable.")
    ] = None,
    misaligned: Annotated[Misaligned, _policy("For a mention that cuts a token.")] = "split",
    discontinuous: Annotated[Discontinuous, _policy("For a mention with gaps.")] = "cover",
    annotators: Annotated[
        AnnotatorPolicy, _policy("For a text with several annotators.")
    ] = "first",
    annotator: Annotated[str | None, _policy("Read only this annotator's work.")] = None,
    invalid: Annotated[Invalid, _policy("For offsets that do not fit the text.")] = "fail",
    to: Annotated[str | None, _writing(f"One of: {', '.join(WRITERS)}.")] = None,
    lang: Annotated[str, _writing("The spaCy language, for text without tokens.")] = "en",
    tokenizer: Annotated[
        Literal["fine", "standard"], _writing("For text without tokens; the presets use fine.")
    ] = "fine",
    spans_key: Annotated[str, _writing("The key in doc.spans.")] = DEFAULT_SPANS_KEY,
    split: Annotated[
        str | None, _writing("Shares of documents for train, dev and test, as in 80,10,10.")
    ] = None,
    seed: Annotated[int, _writing("The seed of the split.")] = 0,
    cases: Annotated[
        bool, _writing("List all that was trimmed, merged or skipped, by file and line.", "--cases")
    ] = False,
    text_column: Annotated[str, _reading("The column or JSON key that holds the text.")] = "text",
    text_folder: Annotated[
        Path | None, _reading("Where the texts are, if the export holds only their paths.")
    ] = None,
    unit: Annotated[
        DocumentUnit | None, _reading("One document of plain text: a line, or in a folder a file.")
    ] = None,
    offsets: Annotated[
        Offsets | None, _reading("What the offsets in JSON or a table count.")
    ] = None,
    tag_names: Annotated[
        str | None, _reading("The tags that 0, 1, 2 ... stand for, as in O,B-PER,I-PER.")
    ] = None,
    trust_offsets: Annotated[
        bool, _policy("Keep a mention whose quote differs from the text.", "--trust-offsets")
    ] = False,
) -> None:
    """Convert annotations between formats, and account for all that changes on the way."""
    shares = None if split is None else _parse_shares(split)
    renames = _parse_renames(rename or [])
    if shares:
        to = to or format_of_name(output) or "docbin"
    targets = _split_paths(output, to, shares) if shares else {"": output}
    for target in targets.values():
        to = check_output(target, to)
        if target.resolve() == source.resolve():
            raise InputError("the output would replace the input. Name another.", Location(target))
    report = Report()
    records = read_records(
        source,
        format=format,
        spans_key=spans_key,
        report=report,
        documents=documents,
        encoding=encoding,
        rename=renames,
        discontinuous=discontinuous,
        annotators=annotators,
        annotator=annotator,
        invalid=invalid,
        columns=None if columns is None else _parse_columns(columns),
        token_ends=token_ends,
        layer=layer,
        ace_span=ace_span,
        genia_labels=genia_labels,
        text_column=text_column,
        text_folder=text_folder,
        plain_texts=True,
        unit=unit,
        offsets=offsets,
        tag_names=None if tag_names is None else [name.strip() for name in tag_names.split(",")],
        trust_offsets=trust_offsets,
        exclude=list(targets.values()),
    )
    write = partial(
        write_records,
        format=to,
        spans_key=spans_key,
        misaligned=misaligned,
        report=report,
        lang=lang,
        fine_tokens=tokenizer == "fine",
    )
    if shares:
        parts = split_records(records, shares, seed)
        # No part replaces an older one until all of them are written.
        with ExitStack() as stack:
            for name, part in parts.items():
                write(part, stack.enter_context(atomic_path(targets[name])))
        written = [f"{targets[name]} ({len(part):,} documents)" for name, part in parts.items()]
    else:
        write(records, output)
        written = [str(output)]
    _print_report(report, renames, list_cases=cases)
    for line in written:
        typer.echo(f"Wrote {line}")


def _print_report(report: Report, renames: dict[str, str], *, list_cases: bool) -> None:
    for case in report.cases if list_cases else ():
        typer.echo(printable(str(case)))
    for line in report.summary().split("\n"):
        typer.echo(printable(line))
    for label in renames.keys() - report.renamed:
        typer.echo(f"--rename found no label {label!r}.")
    if report.cases and not list_cases:
        typer.echo("Add --cases to list each case by file and line.")


def _split_paths(output: Path, format: str | None, shares: list[float]) -> dict[str, Path]:
    names = [name for name, share in zip(SPLIT_NAMES, shares, strict=False) if share]
    if format_of_name(output) is None:
        return {name: output / (name + WRITERS.get(format or "", "")) for name in names}
    stem = Path(without_gz(output.name)).stem
    return {name: output.with_name(f"{stem}.{name}{output.name[len(stem) :]}") for name in names}


def _parse_shares(text: str) -> list[float]:
    try:
        shares = [float(share.strip(" %")) for share in text.replace("/", ",").split(",")]
    except ValueError:
        shares = []
    if len(shares) not in (2, 3) or min(shares) < 0 or not 0 < sum(shares) < math.inf:
        raise InputError(f"--split {text} is not valid. Give two or three shares, as in 80,10,10.")
    return shares


def _parse_renames(entries: list[str]) -> dict[str, str]:
    renames = {}
    for entry in entries:
        old, equals, new = entry.partition("=")
        if not old.strip() or not equals:
            raise InputError(f"--rename {entry} is not valid. Write OLD=NEW, or OLD= to drop it.")
        renames[old.strip()] = new.strip()
    return renames


def _parse_columns(text: str) -> list[int]:
    try:
        return [int(column) for column in text.split(",")]
    except ValueError:
        raise InputError(f"--columns {text} is not valid. Give numbers, as in 2,3,4.") from None
