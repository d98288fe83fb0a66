"""`spacy-nested distill`."""

from pathlib import Path
from typing import Annotated

import typer

from . import options
from . import training_options as shared


def distill(
    trained_teacher: Annotated[
        str, typer.Argument(metavar="TEACHER", help="A pipeline's folder or name.")
    ],
    raw: Annotated[Path, typer.Argument(help="Unannotated text, in any form that predict reads.")],
    output: shared.Output,
    data: Annotated[Path, typer.Option("--train", help="Gold data with the teacher's labels.")],
    dev: shared.Dev = None,
    lang: shared.Lang = None,
    terms: shared.Terms = None,
    minutes: shared.Minutes = None,
    preset: shared.Preset = "pretrained",
    transformer: shared.Transformer = None,
    raw_words: shared.RawWords = None,
    unit: shared.Unit = None,
    piece_megabytes: shared.PieceMegabytes = None,
    empty: shared.Empty = "auto",
    spans_key: options.SpansKey = None,
    format: options.Format = None,
    layer: options.Layer = None,
    seed: shared.Seed = 0,
    gpu_id: options.GpuId = -1,
    code: options.Code = None,
) -> None:
    """Have a pipeline label raw text, and train a fast student on that and the gold."""
    arguments = dict(locals())
    from ..workflows.request import Request

    shared.run_and_show(Request(**arguments))
