"""`spacy-nested select`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError, Location
from ..formats.writing import TOKEN_FORMATS
from ..prediction.loading import find_pipe, load_pipeline
from ..prediction.outputs import choose_format, write_predictions
from . import collection, options


def select(
    model: options.Model,
    source: collection.Source,
    output: Annotated[Path, typer.Argument(metavar="OUT", help="Where to write the passages.")],
    number: Annotated[int, typer.Option("--number", "-n", min=1, help="Passages to pick.")] = 200,
    exclude: Annotated[
        list[Path] | None,
        typer.Option(help="Texts to leave out, such as the training and test data. Repeatable."),
    ] = None,
    passage_tokens: Annotated[
        int, typer.Option(min=0, help="Cut longer documents into passages; 0 keeps them whole.")
    ] = 100,
    to: collection.To = None,
    format: collection.Format = None,
    unit: collection.Unit = None,
    text_column: collection.TextColumn = "text",
    encoding: collection.Encoding = None,
    max_length: collection.MaxLength = None,
    spans_key: options.SpansKey = None,
    gpu_id: options.GpuId = -1,
    code: options.Code = None,
) -> None:
    """Pick the passages that are most worth annotating, and pre-annotate them."""
    from ..annotation.known_texts import KnownTexts
    from ..annotation.selection import Selector
    from ..prediction.predictor import batches

    to = choose_format(output, to)
    if exclude and output.resolve() in (path.resolve() for path in exclude):
        raise InputError(
            "the output would replace a file to exclude. Name another.", Location(output)
        )
    texts = collection.open_texts(
        source, output, format=format, unit=unit, text_column=text_column, encoding=encoding
    )
    known = KnownTexts(text for path in exclude or () for text in _texts_of(path, text_column))
    nlp = load_pipeline(model, gpu_id=gpu_id, code=code)
    nlp.max_length = max_length or nlp.max_length
    pipe = find_pipe(nlp, spans_key)
    selector = Selector(nlp, pipe, wanted=number, max_tokens=passage_tokens, known=known)
    with collection.keeping_tally(texts, is_printing=False) as tally:
        for batch in batches(texts, 1000):
            tally.add(selector.add(batch))
    chosen = list(islice(selector.best(), number))
    tokens = sum(len(passage.tokens or ()) for passage in chosen)
    if to not in TOKEN_FORMATS:
        chosen = [replace(passage, tokens=None) for passage in chosen]
    report = texts.options.report
    if chosen:
        write_predictions(chosen, output, to, nlp=nlp, spans_key=pipe.key, report=report)
    collection.print_cases(report)
    if selector.known_passages:
        typer.echo(f"Passages left out by --exclude: {selector.known_passages:,}", err=True)
    if chosen:
        counts = f"{len(chosen):,} of {selector.new_passages:,} passages, {tokens:,} tokens"
        typer.echo(f"Wrote {output}: {counts}", err=True)
    tally.require_no_failures()
    if not chosen:
        problem = (
            "every text here is excluded" if selector.known_passages else "there is no text here"
        )
        raise InputError(f"{problem}. Check the path.", Location(source))


def _texts_of(path: Path, text_column: str) -> Iterator[str]:
    texts = collection.open_texts(
        path, None, format=None, unit=None, text_column=text_column, encoding=None
    )
    for item in texts:
        if isinstance(item, InputError):
            raise item
        yield item.text
