"""`spacy-nested audit`."""

from pathlib import Path
from typing import Annotated

import typer

from ..formats import Report, read_records
from ..formats.row_files import check_rows_output, write_rows
from ..records import DEFAULT_SPANS_KEY
from . import options
from .printing import print_notes


def audit(
    data: Annotated[Path, typer.Argument(help="Annotated data in any readable format.")],
    output: Annotated[
        Path, typer.Argument(metavar="OUT", help="A .jsonl, .csv, .tsv, .xlsx or .parquet file.")
    ],
    lang: Annotated[str, typer.Option(help="The spaCy language, for its tokenizer.")] = "en",
    folds: Annotated[int, typer.Option(min=2, help="Models to train; more take longer.")] = 5,
    seed: Annotated[int, typer.Option(min=0, help="Seed for the folds and the models.")] = 0,
    format: options.Format = None,
    layer: options.Layer = None,
    spans_key: Annotated[str, typer.Option(help="The key in doc.spans.")] = DEFAULT_SPANS_KEY,
) -> None:
    """List the likely errors in annotated data, the most doubtful first."""
    from ..annotation.audit import audit_records, finding_rows

    options.check_destinations([output], inputs=[data])
    check_rows_output(output)
    report = Report()
    records = list(
        read_records(
            data, format=format, spans_key=spans_key, layer=layer, exclude=[output], report=report
        )
    )
    findings = audit_records(
        records,
        lang=lang,
        folds=folds,
        seed=seed,
        report=report,
        on_fold=lambda fold, total: typer.echo(f"Training model {fold} of {total}", err=True),
    )
    write_rows(finding_rows(findings), output, report)
    print_notes(report.case_summary())
    typer.echo(f"Wrote {output}: {len(findings):,} places to check, the most doubtful first")
