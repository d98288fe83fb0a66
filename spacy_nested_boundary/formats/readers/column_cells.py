"""Cutting the lines of a token file into cells, however it was saved."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from ..tags import parse_tag

Splitter = Callable[[str], list[str]]

_SPACES = re.compile(" +")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_TRIAL_LINES = 200


def has_tag(cells: list[str]) -> bool:
    return any(parse_tag(cell) is not None for cell in cells[1:])


def choose_splitter(lines: list[str]) -> Splitter:
    """The way of splitting that finds tags on the most lines, and then the most even table."""

    def fit(split: Splitter) -> tuple[int, int]:
        rows = [
            cells
            for cells in map(split, lines[:_TRIAL_LINES])
            if len(cells) > 1 and has_tag(["", *cells])
        ]
        # Words that all end in a comma are the cells of "Ada, B-PER".
        if len(rows) > 1 and all(len(cells[0]) > 1 and cells[0][-1] in ",;" for cells in rows):
            return 0, 0
        widths = Counter(map(len, rows))
        return widths.total(), max(widths.values(), default=0)

    unquote = _is_from_spreadsheet(lines)
    tabs = partial(_split_tabs, unquote=unquote)
    splitters: list[Splitter] = [
        tabs if unquote else split_bare_tabs,
        partial(tabs, is_aligned=True),
        partial(_split_csv, delimiter=","),
        partial(_split_csv, delimiter=";"),
    ]
    return max(splitters, key=fit)


def _is_from_spreadsheet(lines: list[str]) -> bool:
    """A spreadsheet doubles a quote and wraps it in quotes; corpus tools leave it bare."""
    cells = {cell for line in lines if '"' in line for cell in line.split("\t") if '"' in cell}
    return '"O"' in cells or ('""""' in cells and all(map(_QUOTED.fullmatch, cells)))


def split_bare_tabs(line: str) -> list[str]:
    return _split_tabs(line, unquote=False)


def _split_tabs(line: str, *, unquote: bool, is_aligned: bool = False) -> list[str]:
    cells = line.split("\t")
    if " " in line:
        cells = _split_spaces(cells)
    if unquote:
        cells = [c[1:-1].replace('""', '"') if _QUOTED.fullmatch(c) else c for c in cells]
    return [cell for cell in cells if cell] if is_aligned else _without_empty_end(cells)


def _split_spaces(cells: list[str]) -> list[str]:
    """Spaces part cells on a line without tabs, and where there is nothing but tags after them."""
    token, *rest = _without_empty_end([cell.strip(" ") for cell in cells]) or [""]
    if not rest:
        return _SPACES.split(token)
    words = _SPACES.split(" ".join(rest))
    return [token, *(words if all(parse_tag(word) is not None for word in words) else rest)]


def _split_csv(line: str, *, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, strict=True))
    except csv.Error:
        cells = line.split(delimiter)
    return _without_empty_end([cell.strip(" ") for cell in cells])


def _without_empty_end(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells
