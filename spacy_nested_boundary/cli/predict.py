"""`spacy-nested predict`."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..errors import InputError, Location
from ..files import follow_links, is_stream, naming_write_errors
from ..formats.writing import TOKEN_FORMATS
from ..prediction.journal import fingerprint, open_journal
from ..prediction.loading import find_pipe, load_pipeline
from ..prediction.outputs import as_line, choose_format, publish
from ..prediction.texts import STANDARD_INPUT, RecordOrError
from ..prediction.thresholds import set_threshold
from ..records import Record
from . import collection, options

if TYPE_CHECKING:
    from ..prediction.predictor import Predictor


def predict(
    model: options.Model,
    source: collection.Source,
    output: Annotated[
        Path | None,
        typer.Argument(
            metavar="[OUT]", help="A file such as .jsonl, .csv, .xlsx or .html; else it is printed."
        ),
    ] = None,
    to: collection.To = None,
    format: collection.Format = None,
    unit: collection.Unit = None,
    encoding: collection.Encoding = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with an unfinished run.")] = False,
    threshold: options.Threshold = None,
    batch_size: Annotated[int, typer.Option(min=1, help="Documents to read at a time.")] = 1000,
    max_length: collection.MaxLength = None,
    spans_key: options.SpansKey = None,
    gpu_id: options.GpuId = -1,
    code: options.Code = None,
    text_column: collection.TextColumn = "text",
    keep: Annotated[
        Literal["all", "no_pronouns", "names"] | None,
        typer.Option(help="Leave out English pronouns, or all that holds no name."),
    ] = None,
    label: Annotated[
        list[str] | None, typer.Option(help="Give only this label. Repeatable.")
    ] = None,
) -> None:
    """Find nested mentions in a collection of texts."""
    from ..prediction.predictor import Predictor, batches

    output = None if output in (None, Path("-")) else output
    chosen = choose_format(output, to)
    if resume and (output is None or is_stream(output)):
        raise InputError("--resume needs an output file. Name one after the input.")
    texts = collection.open_texts(
        source, output, format=format, unit=unit, text_column=text_column, encoding=encoding
    )
    nlp = load_pipeline(model, gpu_id=gpu_id, code=code)
    nlp.max_length = max_length or nlp.max_length
    pipe = find_pipe(nlp, spans_key)
    if threshold is not None:
        set_threshold(pipe, threshold)
    pipe.cfg["keep"] = keep or pipe.cfg["keep"]
    pipe.cfg["keep_labels"] = label or pipe.cfg["keep_labels"]
    pipe.check_labels()
    predictor = Predictor(nlp, pipe.key)
    if source == STANDARD_INPUT and sys.stdin.isatty():
        batch_size = 1

    items, report = iter(texts), texts.options.report
    with collection.keeping_tally(texts, is_printing=output is None) as tally:
        if output is None:
            _print_predictions(predictor, batches(items, batch_size), chosen, tally)
        else:
            output = follow_links(output)
            with open_journal(output, fingerprint(pipe, chosen), resume=resume) as journal:
                tally.add(journal.skip_finished(items))
                for batch in batches(items, batch_size):
                    results = predictor.predict(batch)
                    # Tokens are most of a record's size.
                    if chosen not in TOKEN_FORMATS:
                        results = [_without_tokens(result) for result in results]
                    journal.add(batch, results)
                    tally.add(results)
                # With nothing to show for it, a run does not replace an earlier output.
                if tally.documents:
                    publish(journal, output, chosen, nlp=nlp, spans_key=pipe.key, report=report)
    collection.print_cases(report)
    if output is not None and tally.documents:
        counts = f"{tally.mentions:,} mentions in {tally.documents:,} documents"
        typer.echo(f"Wrote {output}: {counts}", err=True)
        if to is None and output.suffix.lower() == ".tsv":
            typer.echo("That is a token a line. For a row a mention, pass --to tsv.", err=True)
    tally.require_no_failures()
    if not tally.documents and (output is not None or source != STANDARD_INPUT):
        raise InputError("there is no text here. Check the path.", Location(source))


def _print_predictions(
    predictor: "Predictor",
    batches: Iterable[list[RecordOrError]],
    format: str,
    tally: collection.Tally,
) -> None:
    for batch in batches:
        results = predictor.predict(batch)
        lines = "".join(as_line(result, format) for result in results if isinstance(result, Record))
        with naming_write_errors(Path("standard output")):
            sys.stdout.buffer.write(lines.encode(errors="backslashreplace"))
            sys.stdout.buffer.flush()
        tally.add(results)


def _without_tokens(result: RecordOrError) -> RecordOrError:
    return replace(result, tokens=None) if isinstance(result, Record) else result
