"""`spacy-nested predict`."""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import progress
from rich.console import Console

from ..errors import InputError, Location
from ..formats import Report
from ..formats.options import ReadOptions
from ..prediction.journal import open_journal, work_folder
from ..prediction.loading import find_pipe, load_pipeline
from ..prediction.texts import FORMATS, STANDARD_INPUT, DocumentUnit, RecordOrError, Texts
from ..prediction.thresholds import set_threshold
from ..records import DEFAULT_SPANS_KEY, Record
from ..results.brackets import printable
from . import options

if TYPE_CHECKING:
    from ..pipe import NestedBoundaryNER


def predict(
    model: options.Model,
    source: Annotated[
        Path, typer.Argument(metavar="IN", help="Text, JSONL, a folder, or - for standard input.")
    ],
    output: Annotated[
        Path | None,
        typer.Argument(metavar="[OUT]", help="A .jsonl, .spacy or .iob2 file; else it is printed."),
    ] = None,
    to: Annotated[
        str | None, typer.Option(help="One of: jsonl, brackets, docbin, columns, brat.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(help="The input's format: text, jsonl, or any that convert reads.")
    ] = None,
    unit: Annotated[
        DocumentUnit | None,
        typer.Option(help="One document of plain text: a line, or in a folder a file, by default."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="For text that is not Unicode or Western.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with an unfinished run.")] = False,
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="Use this in place of the pipeline's own.")
    ] = None,
    batch_size: Annotated[int, typer.Option(min=1, help="Documents to read at a time.")] = 1000,
    max_length: Annotated[
        int | None, typer.Option(min=1, help="Characters in a document, if over 1,000,000.")
    ] = None,
    spans_key: options.SpansKey = None,
    gpu_id: options.GpuId = -1,
    code: options.Code = None,
) -> None:
    """Find nested mentions in a collection of texts."""
    from ..prediction.outputs import LINE_FORMATS, as_line, choose_format, publish
    from ..prediction.predictor import Predictor, batches

    output = None if output in (None, Path("-")) else output
    to = choose_format(output, to)
    _check_arguments(source, output, format, encoding, resume)
    excluded = [output, work_folder(output)] if output else []
    reading = ReadOptions(Report(), DEFAULT_SPANS_KEY, encoding=encoding, exclude=excluded)
    texts = Texts(source, reading, format, unit)
    nlp = load_pipeline(model, gpu_id=gpu_id, code=code)
    nlp.max_length = max_length or nlp.max_length
    pipe = find_pipe(nlp, spans_key)
    if threshold is not None:
        set_threshold(pipe, threshold)
    predictor = Predictor(nlp, pipe.key)
    if source == STANDARD_INPUT and sys.stdin.isatty():
        batch_size = 1

    items = iter(texts)
    with _tally(texts, is_printing=output is None) as tally:
        if output is None:
            for batch in batches(items, batch_size):
                results = predictor.predict(batch)
                lines = "".join(as_line(r, to) for r in results if isinstance(r, Record))
                sys.stdout.buffer.write(lines.encode(errors="backslashreplace"))
                sys.stdout.buffer.flush()
                tally.add(results)
        else:
            output = output.resolve()
            with open_journal(output, _fingerprint(pipe, to), resume=resume) as journal:
                tally.add(journal.skip_finished(items))
                for batch in batches(items, batch_size):
                    results = predictor.predict(batch)
                    # Tokens are most of a record's size, and these formats do not need them.
                    if to in (*LINE_FORMATS, "brat"):
                        results = [_without_tokens(result) for result in results]
                    journal.add(batch, results)
                    tally.add(results)
                # With nothing to show for it, a run does not replace an earlier output.
                if tally.documents:
                    publish(journal, output, to, nlp, pipe.key, reading.report)
    for line in reading.report.case_summary():
        typer.echo(printable(line), err=True)
    if output is not None and tally.documents:
        counts = f"{tally.mentions:,} mentions in {tally.documents:,} documents"
        typer.echo(f"Wrote {output}: {counts}", err=True)
    if tally.failures:
        raise InputError(f"Bad records, reported above and left out: {tally.failures:,}.")
    if not tally.documents and (output is not None or source != STANDARD_INPUT):
        raise InputError("there is no text here. Check the path.", Location(source))


def _check_arguments(
    source: Path, output: Path | None, format: str | None, encoding: str | None, resume: bool
) -> None:
    if source != STANDARD_INPUT and not source.exists():
        raise InputError("no such file or folder. Check the path.", Location(source))
    if format not in (None, *FORMATS):
        raise InputError(f"{format!r} is not an input format. Use one of: {', '.join(FORMATS)}.")
    if output is None and resume:
        raise InputError("--resume needs an output file. Name one after the input.")
    if output is not None and output.resolve() == source.resolve():
        raise InputError("the output would replace the input. Name another.", Location(output))
    try:
        b" ".decode(encoding or "utf-8", "ignore")
    except LookupError:
        raise InputError(f"{encoding!r} is not a text encoding. Pass one such as utf-8.") from None


def _fingerprint(pipe: "NestedBoundaryNER", format: str) -> str:
    # A setting that is not in use is left out, so that a run begun without it can be resumed.
    settings = {name: value for name, value in pipe.cfg.items() if value != {}}
    return hashlib.sha256(pipe.model.to_bytes() + repr((settings, format)).encode()).hexdigest()


def _without_tokens(result: RecordOrError) -> RecordOrError:
    return replace(result, tokens=None) if isinstance(result, Record) else result


class _Tally:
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


@contextmanager
def _tally(texts: Texts, *, is_printing: bool) -> Iterator[_Tally]:
    is_shown = sys.stderr.isatty() and not (is_printing and sys.stdout.isatty())
    total = None
    if is_shown and texts.path != STANDARD_INPUT and (texts.path.is_file() or texts.path.is_dir()):
        total = sum(1 for _ in replace(texts, options=replace(texts.options, report=Report())))
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(
        *columns, console=Console(stderr=True), redirect_stdout=False, disable=not is_shown
    ) as bar:
        yield _Tally(bar, total)
