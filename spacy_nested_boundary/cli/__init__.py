"""The `spacy-nested` command."""

import atexit
import gc
import sys

import typer

from ..errors import InputError
from . import (
    audit,
    convert,
    distill,
    evaluate,
    init,
    inspect,
    models,
    predict,
    score,
    select,
    serve,
    terms,
    train,
    tune,
)

app = typer.Typer(
    help="Nested named entity recognition for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for command in (
    convert.convert,
    inspect.inspect,
    train.train,
    distill.distill,
    init.init,
    terms.terms,
    tune.tune,
    evaluate.evaluate,
    score.score,
    models.models,
    predict.predict,
    serve.serve,
    select.select,
    audit.audit,
):
    app.command()(command)


def main() -> None:
    # At its own rate and at exit, the collector spends seconds walking PyTorch and the corpus.
    gc.set_threshold(100_000, 30)
    atexit.register(gc.freeze)
    try:
        app(prog_name="spacy-nested")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
