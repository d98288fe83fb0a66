"""`spacy-nested terms`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError, Location
from ..files import atomic_path
from ..prediction.loading import find_pipe, load_pipeline
from . import options


def terms(
    model: options.Model,
    table: Annotated[Path, typer.Argument(help="A table of phrase and label.")],
    output: Annotated[Path, typer.Argument(metavar="OUT", help="A new folder for the pipeline.")],
    spans_key: options.SpansKey = None,
    code: options.Code = None,
) -> None:
    """Copy a pipeline that was trained with a term list, and give the copy another list."""
    if output.exists():
        raise InputError("this exists. Name a new folder.", Location(output))
    nlp = load_pipeline(model, code=code)
    find_pipe(nlp, spans_key).set_terms(table)
    with atomic_path(output) as scratch:
        nlp.to_disk(scratch)
    print(f"Wrote {output}")
