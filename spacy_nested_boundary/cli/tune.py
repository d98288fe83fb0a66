"""`spacy-nested tune`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError, Location
from ..prediction.loading import find_pipe, load_pipeline
from . import options
from .printing import print_notes, print_table


def tune(
    model: Annotated[Path, typer.Argument(help="A pipeline's folder, which is changed in place.")],
    dev: Annotated[Path, typer.Argument(help="Development data; never the test set.")],
    spans_key: options.SpansKey = None,
    format: options.Format = None,
    layer: options.Layer = None,
    gpu_id: options.GpuId = -1,
    code: options.Code = None,
) -> None:
    """Find the threshold with the best F1 on development data, and store it in the pipeline."""
    from ..evaluation.reading import Reader
    from ..evaluation.tables import ADJUSTMENTS, score_table
    from ..evaluation.tuning import search_threshold, store_threshold

    if not model.is_dir():
        raise InputError("there is no such folder. Give one such as model-best.", Location(model))
    nlp = load_pipeline(str(model), gpu_id=gpu_id, code=code)
    pipe = find_pipe(nlp, spans_key)
    reader = Reader(pipe.key)
    gold = reader.gold(dev, format, layer)
    before, after = search_threshold(nlp, pipe, gold)
    store_threshold(model, nlp, pipe, after["threshold"], gold)
    rows = {f"{before['threshold']:g} (before)": before, f"{after['threshold']:g} (best)": after}
    print_table(score_table("Threshold", rows))
    if unannotated := sum(record.mentions is None for record in gold):
        reader.notes.append(f"{ADJUSTMENTS['unannotated_documents']}: {unannotated:,}")
    print_notes(reader.notes)
    print(f"Stored threshold {after['threshold']:g} and its scores in {model}")
