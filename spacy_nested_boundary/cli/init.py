"""`spacy-nested init`."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError, Location
from ..files import atomic_path
from ..presets import PRESETS


def init(
    output: Annotated[Path, typer.Argument(help="Where to write the config.")],
    preset: Annotated[str, typer.Option(help=f"One of: {', '.join(PRESETS)}.")] = "default",
    lang: Annotated[str, typer.Option(help="A spaCy language code, or xx for any.")] = "en",
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
) -> None:
    """Write a config for `spacy train`."""
    from spacy.util import get_lang_class

    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset!r}. Choose from: {', '.join(PRESETS)}.")
    if output.is_dir():
        raise InputError("this is a folder. Name a file, such as config.cfg.", Location(output))
    if output.exists() and not force:
        raise InputError("this file exists. Pass --force to replace it.", Location(output))
    try:
        lang = get_lang_class(lang).lang or lang
    except ImportError:
        raise InputError(f"spaCy has no language {lang!r}. Use a code such as de, or xx.") from None
    # Edited as text, because parsing a config drops its comments.
    text = PRESETS[preset].read_text(encoding="utf-8")
    text = re.sub(r"^lang = .*$", f"lang = {json.dumps(lang)}", text, flags=re.MULTILINE)
    with atomic_path(output) as scratch:
        scratch.write_text(text, encoding="utf-8")
    typer.echo(f"Wrote {output}. Train it with:")
    paths = "--paths.train TRAIN --paths.dev DEV"
    if "static_vectors = true" in text:
        paths += " --paths.vectors VECTORS"
    typer.echo(f"  spacy train {output} {paths} --output model")
    if lang != "en" and "Transformer" in text:
        typer.echo(f"Its transformer is English: set `name` in {output} to one for your language.")
