"""Tables and notes in the terminal."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..files import atomic_path

if TYPE_CHECKING:
    from ..evaluation.tables import Table


def show_evaluation(
    summary: dict[str, Any], output: Path | None, *, also_written: Iterable[Path | None] = ()
) -> None:
    from ..evaluation.tables import headline, notes, tables, verdict

    if output is not None:
        with atomic_path(output) as scratch:
            scratch.write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
    for table in tables(summary):
        print_table(table)
    print_notes(notes(summary))
    print(headline(summary))
    if "comparison" in summary:
        print(verdict(summary["comparison"]))
    for path in filter(None, (output, *also_written)):
        print(f"Wrote {path}")


def print_notes(notes: Iterable[str]) -> None:
    from ..results.brackets import printable

    for note in notes:
        print(f"Note: {printable(note)}")


def print_table(table: "Table") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as RichTable
    from rich.text import Text

    from ..results.brackets import printable

    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    drawn.add_column(Text(printable(table.header[0])), min_width=16)
    for name in table.header[1:]:
        drawn.add_column(Text(printable(name)), justify="right", min_width=6)
    for row in table.rows:
        # As Text, a label such as [bold] is not taken for markup.
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    # A narrow terminal had better wrap a row than have rich cut digits from it.
    Console(width=1000).print(drawn, "")
