"""`spacy-nested score`."""

from pathlib import Path
from typing import Annotated

import typer

from ..records import DEFAULT_SPANS_KEY
from . import options
from .printing import show_evaluation


def score(
    gold: options.Gold,
    predictions: Annotated[Path, typer.Argument(help="A system's output on the same texts.")],
    output: options.Output = None,
    report: options.Report = None,
    errors: options.Errors = None,
    by: options.By = None,
    against: Annotated[
        Path | None, typer.Option(help="A second system's output, to compare with.")
    ] = None,
    spans_key: Annotated[
        str, typer.Option(help="The span group to read from .spacy files.")
    ] = DEFAULT_SPANS_KEY,
    format: options.Format = None,
    layer: options.Layer = None,
    seed: options.Seed = 0,
) -> None:
    """Score any system's predictions against gold data."""
    from ..evaluation import score_predictions

    options.check_destinations([output, report, errors], inputs=[gold, predictions, against])
    summary = score_predictions(
        gold,
        predictions,
        spans_key=spans_key,
        format=format,
        layer=layer,
        against=against,
        report=report,
        seed=seed,
        by=by,
        errors=errors,
    )
    show_evaluation(summary, output, also_written=[report, errors])
