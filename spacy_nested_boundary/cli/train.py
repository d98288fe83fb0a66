"""`spacy-nested train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from . import options
from . import training_options as shared


def train(
    data: options.Gold,
    output: shared.Output,
    lang: shared.Lang = None,
    dev: shared.Dev = None,
    raw: Annotated[
        Path | None, typer.Option(help="Unannotated text, which a teacher labels for the model.")
    ] = None,
    terms: shared.Terms = None,
    start_from: Annotated[
        str | None, typer.Option("--from", help="A ready-made model or a pipeline to start from.")
    ] = None,
    minutes: shared.Minutes = None,
    preset: shared.Preset = "pretrained",
    teacher: Annotated[
        Literal["transformer", "fast"] | None,
        typer.Option(help="For --raw: a transformer, or the fast model as its own teacher."),
    ] = None,
    transformer: shared.Transformer = None,
    raw_words: shared.RawWords = None,
    unit: shared.Unit = None,
    piece_megabytes: shared.PieceMegabytes = None,
    empty: shared.Empty = "auto",
    format: options.Format = None,
    layer: options.Layer = None,
    seed: shared.Seed = 0,
    gpu_id: options.GpuId = -1,
) -> None:
    """Train a model from annotations in any format. Run it again to go on after a stop."""
    arguments = dict(locals())
    from ..workflows.request import Request

    shared.run_and_show(Request(**arguments))
