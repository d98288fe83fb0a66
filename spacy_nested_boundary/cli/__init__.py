"""The `spacy-nested` command."""

import sys

import typer

from ..errors import InputError

app = typer.Typer(
    help="Nested named entity recognition for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _group() -> None:
    pass


def main() -> None:
    try:
        app(prog_name="spacy-nested")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
