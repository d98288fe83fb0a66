"""`spacy-nested evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from ..prediction.loading import is_pipeline, load_pipeline
from . import options
from .printing import show_evaluation


def evaluate(
    model: options.Model,
    data: options.Gold,
    output: options.Output = None,
    report: options.Report = None,
    errors: options.Errors = None,
    by: options.By = None,
    against: Annotated[
        str | None, typer.Option(help="A second pipeline, or its predictions, to compare with.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="Use this in place of the pipeline's own threshold.")
    ] = None,
    spans_key: options.SpansKey = None,
    format: options.Format = None,
    layer: options.Layer = None,
    seed: options.Seed = 0,
    gpu_id: options.GpuId = -1,
    code: options.Code = None,
) -> None:
    """Run a pipeline on the text of gold data, and show how well it finds nested mentions."""
    from spacy.language import Language

    from ..evaluation import evaluate_pipeline

    options.check_destinations([output, report, errors], inputs=[data, against, code])
    nlp = load_pipeline(model, gpu_id=gpu_id, code=code)
    other: Language | str | None = against
    if against is not None and (is_pipeline(against) or Path(against, "model-best").is_dir()):
        other = load_pipeline(against)
    summary = evaluate_pipeline(
        nlp,
        data,
        spans_key=spans_key,
        format=format,
        layer=layer,
        threshold=threshold,
        against=other,
        report=report,
        seed=seed,
        by=by,
        errors=errors,
    )
    show_evaluation(summary, output, also_written=[report, errors])
