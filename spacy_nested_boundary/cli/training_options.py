"""What `train` and `distill` share: their options, and how they show a run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..results.brackets import printable
from .printing import print_notes, print_table

if TYPE_CHECKING:
    from ..workflows.request import Request

Output = Annotated[Path, typer.Argument(metavar="OUT", help="The folder for model-best.")]
Lang = Annotated[str | None, typer.Option(help="A spaCy language code, or xx for any.")]
Dev = Annotated[Path | None, typer.Option(help="Dev data; without it, documents are held out.")]
Terms = Annotated[Path | None, typer.Option(help="A table of phrase and label, as a feature.")]
Minutes = Annotated[float | None, typer.Option(help="A budget: the stages shrink to fit it.")]
Preset = Annotated[
    Literal["pretrained", "default"],
    typer.Option(help="The fast model: with a table of word pieces, or with no download."),
]
Transformer = Annotated[
    str | None, typer.Option(help="A Hugging Face model or folder, in place of the usual one.")
]
RawWords = Annotated[int | None, typer.Option(min=1, help="The most raw words to label.")]
Unit = Annotated[
    Literal["line", "file"] | None,
    typer.Option(help="One passage of raw text: a line, or in a folder a file, by default."),
]
Empty = Annotated[
    Literal["auto", "keep", "skip"],
    typer.Option(help="Documents without mentions; auto skips them if they look unannotated."),
]
PieceMegabytes = Annotated[
    float | None, typer.Option(min=0.1, help="The size of the table of word pieces.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seed for the split and the training.")]


def run_and_show(request: "Request") -> None:
    from ..evaluation.tables import Table, headline, notes, percent, score_table
    from ..workflows.running import run_training

    outcome = run_training(request, lambda line: print(printable(line), flush=True))
    print()
    print_table(score_table("Label", outcome.model["labels"]))
    if outcome.teacher is not None:
        rows = [
            [name, percent(scores["overall"]["f"]), f"{scores['model']['words_per_second']:,.0f}"]
            for name, scores in (("teacher", outcome.teacher), ("student", outcome.model))
        ]
        print_table(Table(["Model", "F1", "Words a second"], rows))
    print_notes(notes(outcome.model))
    print(headline(outcome.model))
    print(
        "These scores are on the dev data, which chose the model. Expect a little less on new text."
    )
    print(f"Wrote {request.output / 'model-best'} and {request.output / 'report.html'}")
