"""What `predict` and `select` share: opening a collection of texts, and keeping count of it."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich import progress
from rich.console import Console

from ..errors import InputError, Location
from ..formats import Report
from ..formats.options import ReadOptions
from ..formats.report import Action, Case
from ..prediction.journal import work_folder
from ..prediction.outputs import FORMATS as OUTPUT_FORMATS
from ..prediction.texts import FORMATS, STANDARD_INPUT, DocumentUnit, RecordOrError, Texts
from ..records import DEFAULT_SPANS_KEY, Record
from ..results.brackets import printable

Source = Annotated[
    Path,
    typer.Argument(metavar="IN", help="Text, JSONL, a table, a folder, or - for standard input."),
]
To = Annotated[str | None, typer.Option(help=f"One of: {', '.join(OUTPUT_FORMATS)}.")]
Format = Annotated[
    str | None, typer.Option(help="The input's format: text, jsonl, or any that convert reads.")
]
Unit = Annotated[
    DocumentUnit | None,
    typer.Option(help="One document of plain text: a line, or in a folder a file, by default."),
]
TextColumn = Annotated[str, typer.Option(help="A table's column of texts; the rest is metadata.")]
Encoding = Annotated[str | None, typer.Option(help="For text that is not Unicode or Western.")]
MaxLength = Annotated[
    int | None, typer.Option(min=1, help="Characters in a document, if over 1,000,000.")
]


def open_texts(
    source: Path,
    output: Path | None,
    *,
    format: str | None,
    unit: DocumentUnit | None,
    text_column: str,
    encoding: str | None,
) -> Texts:
    if source != STANDARD_INPUT and not source.exists():
        raise InputError("no such file or folder. Check the path.", Location(source))
    if format not in (None, *FORMATS):
        raise InputError(f"{format!r} is not an input format. Use one of: {', '.join(FORMATS)}.")
    if output is not None and output.resolve() == source.resolve():
        raise InputError("the output would replace the input. Name another.", Location(output))
    try:
        b" ".decode(encoding or "utf-8", "ignore")
    except LookupError:
        raise InputError(f"{encoding!r} is not a text encoding. Pass one such as utf-8.") from None
    reading = ReadOptions(
        _SummaryReport(),
        DEFAULT_SPANS_KEY,
        encoding=encoding,
        exclude=[output, work_folder(output)] if output else [],
        text_column=text_column,
    )
    return Texts(source, reading, format=format, unit=unit)


class _SummaryReport(Report):
    """Counts each case as the first of its kind, so that a long run's notes take little memory."""

    def __init__(self) -> None:
        super().__init__()
        self._firsts: dict[tuple[str, str], Case] = {}

    def note(
        self, action: Action, reason: str, location: Location | None, detail: str = ""
    ) -> None:
        case = Case(action, reason, location, detail)
        self.cases.append(self._firsts.setdefault((action, reason), case))


class Tally:
    """Counts the results, reports the bad ones, and moves the progress bar."""

    def __init__(self, bar: progress.Progress, total: int | None) -> None:
        self.documents = self.mentions = self.failures = 0
        self._bar = bar
        self._task = bar.add_task("", total=total)

    def add(self, results: Iterable[RecordOrError]) -> None:
        for result in results:
            if isinstance(result, Record):
                self.documents += 1
                self.mentions += len(result.mentions or ())
            else:
                self.failures += 1
                print(printable(str(result)), file=sys.stderr)
        self._bar.update(self._task, completed=self.documents + self.failures)

    def require_no_failures(self) -> None:
        if self.failures:
            raise InputError(f"Bad records, reported above and left out: {self.failures:,}.")


@contextmanager
def keeping_tally(texts: Texts, *, is_printing: bool) -> Iterator[Tally]:
    is_shown = sys.stderr.isatty() and not (is_printing and sys.stdout.isatty())
    total = None
    if is_shown and texts.path != STANDARD_INPUT and (texts.path.is_file() or texts.path.is_dir()):
        options = replace(texts.options, report=_SummaryReport())
        total = sum(1 for _ in replace(texts, options=options))
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    bar = progress.Progress(
        *columns, console=Console(stderr=True), redirect_stdout=False, disable=not is_shown
    )
    # Older versions of rich end even a disabled bar with an empty line.
    with bar if is_shown else nullcontext():
        yield Tally(bar, total)


def print_cases(report: Report) -> None:
    for line in report.case_summary():
        typer.echo(printable(line), err=True)
