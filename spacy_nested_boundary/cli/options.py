"""Arguments and options that the commands which run or score a pipeline share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError, Location

Model = Annotated[str, typer.Argument(help="A pipeline's folder or package name.")]
Gold = Annotated[Path, typer.Argument(help="Gold data: a file or folder in any readable format.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write every measure to this JSON file.")
]
Report = Annotated[
    Path | None, typer.Option(help="Write an HTML page with plots and an error browser.")
]
Errors = Annotated[
    Path | None, typer.Option(help="Write each error to a .csv, .xlsx, .parquet or .jsonl file.")
]
By = Annotated[
    str | None, typer.Option(metavar="FIELD", help="Break the scores down by this metadata field.")
]
Format = Annotated[str | None, typer.Option(help="The gold data's format, if it is not detected.")]
Layer = Annotated[
    str | None, typer.Option(help="The gold data's span group or layer, if it has several.")
]
SpansKey = Annotated[
    str | None, typer.Option(help="The pipeline's span group, if it writes more than one.")
]
Threshold = Annotated[
    float | None, typer.Option(min=0, max=1, help="Use this in place of the pipeline's own.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seed for the intervals and the significance test.")]
GpuId = Annotated[int, typer.Option("--gpu-id", "-g", help="The GPU to use, or -1 for the CPU.")]
Code = Annotated[
    Path | None,
    typer.Option(exists=True, dir_okay=False, help="A Python file that registers custom code."),
]


def check_destinations(outputs: Iterable[Path | None], inputs: Iterable[Path | str | None]) -> None:
    """Refuse, before the slow part, to write over a folder, an input or another output."""
    taken = {Path(path).resolve() for path in inputs if path is not None}
    for path in filter(None, outputs):
        if path.is_dir():
            raise InputError("this is a folder. Give the name of a file to write.", Location(path))
        if path.resolve() in taken:
            raise InputError(
                "the command already uses this file. Write to another one.", Location(path)
            )
        taken.add(path.resolve())
