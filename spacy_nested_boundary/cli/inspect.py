"""`spacy-nested inspect`."""

from pathlib import Path
from typing import Annotated

import typer

from ..records import DEFAULT_SPANS_KEY
from .printing import print_notes, print_table


def inspect(
    data: Annotated[
        list[Path],
        typer.Argument(help="Training data in any readable format, then any to compare it with."),
    ],
    lang: Annotated[str, typer.Option(help="The spaCy language, for its tokenizer.")] = "en",
    format: Annotated[str | None, typer.Option(help="The format, if it is not detected.")] = None,
    layer: Annotated[
        str | None, typer.Option(help="The span group or layer, if the data has several.")
    ] = None,
    spans_key: Annotated[str, typer.Option(help="The key in doc.spans.")] = DEFAULT_SPANS_KEY,
) -> None:
    """Describe a corpus's labels and nesting, what a model can reach, and what to fix."""
    from ..formats import Report, read_records
    from ..formats.docs import blank_pipeline
    from ..inspection.advice import advise
    from ..inspection.profile import FINE, STANDARD, profile_records
    from ..inspection.tables import tables

    tokenizers = {name: blank_pipeline(lang, fine=name == FINE) for name in (FINE, STANDARD)}
    profiles = {}
    reading = []
    for name, path in zip(_names(data), data, strict=True):
        report = Report()
        # A mention with wrong offsets is a finding here, not a reason to stop.
        records = read_records(
            path, format=format, spans_key=spans_key, layer=layer, invalid="skip", report=report
        )
        profiles[name] = profile_records(records, tokenizers)
        reading += [f"Reading {name} {line}" for line in report.case_summary()]
    for table in tables(profiles):
        print_table(table)
    if reading:
        reading.append("`spacy-nested convert --invalid skip --cases` lists each of these cases.")
    findings = [*reading, *advise(profiles)]
    print_notes(findings)
    if not findings:
        typer.echo("No problems found.")


def _names(paths: list[Path]) -> list[str]:
    """The files' own names, or as much more as tells them apart."""
    for names in [path.absolute().name for path in paths], list(map(str, paths)):
        if len(set(names)) == len(names):
            return names
    return [f"{path} ({number})" for number, path in enumerate(paths, 1)]
