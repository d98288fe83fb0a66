"""Working out which column of a token file holds what."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from ..errors import InputError
from .options import ReadOptions
from .source import Source
from .tags import OUTSIDE, Stack, parse_tag

DOCUMENT_START = "-DOCSTART-"
_SAMPLE_LINES = 5000
_NO_TAG = ("_", "-")
_SPACES = re.compile(r"[ \t]+")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')
# The phrase chunks of CoNLL-2000 and CoNLL-2003 are tagged like entities.
_CHUNK_LABELS = {"ADJP", "ADVP", "CONJP", "INTJ", "LST", "NC", "NP", "PC", "PP", "PRT", "SBAR"}
_CHUNK_LABELS |= {"UCP", "VC", "VP"}
_TOKEN_HEADINGS = {"token", "tokens", "word", "words", "form", "text"}

Splitter = Callable[[str], list[str]]


@dataclass(frozen=True)
class Layout:
    split: Splitter
    width: int
    token: int
    tags: tuple[int, ...]
    # Tag columns with labels but no prefixes, in which a run of one label is one mention.
    bare: frozenset[int]
    is_numbered: bool
    heading_line: int | None

    def tag_columns(self, width: int) -> list[int]:
        """Some corpora give each sentence only as many tag columns as it needs."""
        extra = range(self.width, width) if self.tags[-1] == self.width - 1 else ()
        return [column for column in self.tags if column < width] + list(extra)

    def parse(self, cell: str, column: int) -> Stack | None:
        stack = parse_tag(cell)
        if stack is not None:
            return stack
        if cell in _NO_TAG:
            return ()
        return (("I", cell),) if cell and column in self.bare else None


def looks_like_columns(source: Source) -> bool:
    lines = [line for _, line in _sample(source, 200)]
    split = _choose_splitter(lines)
    rows = [split(line) for line in lines if not line.startswith("#")]
    rows = [cells for cells in rows if cells]
    tagged = [cells for cells in rows if _has_tag(cells)]
    # A sentence about a B-52 has a tag too, but not at its end or in a table of one width.
    if len(rows) == 1 or len({len(cells) for cells in tagged}) > 1:
        tagged = [cells for cells in tagged if parse_tag(cells[-1]) is not None]
    return bool(tagged) and 2 * len(tagged) >= len(rows)


def find_layout(source: Source, options: ReadOptions) -> Layout | None:
    """The layout that the file's first lines show, or None if it has no tokens."""
    sample = _sample(source, _SAMPLE_LINES)
    split = _choose_splitter([line for _, line in sample])
    numbered = [(number, cells) for number, line in sample if (cells := split(line))]
    numbered = [(number, cells) for number, cells in numbered if not _is_aside(cells)]
    if not numbered:
        return None
    heading_line = None
    first = numbered[0][1]
    headings = [cell.lower() in _TOKEN_HEADINGS for cell in first]
    if len(numbered) > 1 and any(headings) and len(first) > 1 and not _has_tag(first):
        heading_line = numbered.pop(0)[0]
    widths = Counter(len(cells) for _, cells in numbered)
    width = max(widths, key=lambda width: (width > 1, widths[width]))
    table = list(zip(*(cells for _, cells in numbered if len(cells) == width), strict=True))
    is_numbered = width > 2 and _counts_up(table[0]) and not _is_tag_column(table[1])
    if options.columns:
        token, *tags = (column - 1 for column in options.columns)
        if not tags or not all(0 <= column < width for column in (token, *tags)):
            raise InputError(
                f"--columns takes the token column and then the tag columns, from 1 to {width}.",
                source.at(numbered[0][0]),
            )
    else:
        token = headings.index(True) if heading_line else int(is_numbered)
        tags = _tag_columns(table, token)
    if not tags:
        raise InputError(
            "found no column of tags such as O, B-PER and I-PER. Each line needs a token and then "
            "its tags; name the columns with --columns if they are in another order.",
            source.at(numbered[0][0]),
        )
    for column in range(is_numbered, width):
        if column != token and column not in tags:
            examples = " ".join(table[column][:5])
            detail = f"column {column + 1} ({examples} ...)"
            options.report.note("skipped", "feature column (see --columns)", source.at(), detail)
    bare = frozenset(column for column in tags if _has_bare_labels(table[column]))
    if bare:
        options.report.note("assumed", "that a run of one bare label is one mention", source.at())
    return Layout(split, width, token, tuple(sorted(tags)), bare, is_numbered, heading_line)


def _sample(source: Source, size: int) -> list[tuple[int, str]]:
    return list(islice(((n, line) for n, line in source.lines() if line.strip()), size))


def _has_tag(cells: list[str]) -> bool:
    return any(parse_tag(cell) is not None for cell in cells[1:])


def _is_aside(cells: list[str]) -> bool:
    return cells[0] == DOCUMENT_START or (cells[0].startswith("#") and not _has_tag(cells))


def _choose_splitter(lines: list[str]) -> Splitter:
    # A spreadsheet doubles a quote and wraps it in quotes; corpus tools leave it bare.
    cells = {cell for line in lines if '"' in line for cell in line.split("\t") if '"' in cell}
    is_quoted = all(map(_QUOTED.fullmatch, cells)) and (
        '""""' in cells
        or any(_QUOTED.fullmatch(cell) and _has_tag(["", cell[1:-1]]) for cell in cells)
    )
    splitters = [
        _split_quoted if is_quoted else _split_plain,
        _csv_splitter(","),
        _csv_splitter(";"),
    ]
    return max(splitters, key=lambda split: sum(_has_tag(split(line)) for line in lines[:200]))


def _split_plain(line: str) -> list[str]:
    line = line.rstrip(" \t")
    if "\t" not in line:
        return _SPACES.split(line.lstrip(" ")) if line.strip() else []
    cells = line.split("\t")
    if " " in line or "" in cells:
        # Tabs that line columns up leave empty cells, but an empty first cell is a blank token.
        cells = [cells[0].strip(" "), *(kept for cell in cells[1:] if (kept := cell.strip(" ")))]
        words = _SPACES.split(" ".join(cells[1:]))
        if all(parse_tag(word) is not None for word in words):
            cells[1:] = words
    return cells


def _split_quoted(line: str) -> list[str]:
    return [
        cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell
        for cell in _split_plain(line)
    ]


def _csv_splitter(delimiter: str) -> Splitter:
    def split(line: str) -> list[str]:
        try:
            cells = [cell.strip(" ") for cell in next(csv.reader([line], delimiter=delimiter))]
        except csv.Error:
            return [line]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    return split


def _counts_up(cells: Sequence[str]) -> bool:
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells[:200]):
        return False
    steps = [int(b) == int(a) + 1 or int(b) <= 1 for a, b in pairwise(cells[:200])]
    return int(cells[0]) <= 1 and sum(steps) >= 0.9 * len(steps)


def _is_tag_column(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell not in _NO_TAG]
    tags = sum(parse_tag(cell) is not None for cell in filled)
    return tags > 0 and 2 * tags >= len(filled)


def _has_bare_labels(cells: Sequence[str]) -> bool:
    labels = set(cells) - {OUTSIDE, *_NO_TAG}
    # A lone B or I, a digit or a small o is a slip or another scheme, never a label.
    are_names = all(len(label) > 1 and label[0].isalpha() and label[1] != "-" for label in labels)
    return bool(labels) and are_names and not any(map(parse_tag, labels))


def _tag_columns(table: Sequence[Sequence[str]], token: int) -> list[int]:
    columns = [index for index in range(token + 1, len(table)) if _is_tag_column(table[index])]
    last = len(table) - 1
    if not columns and last > token and any(parse_tag(cell) is not None for cell in table[last]):
        return [last]
    return [index for index in columns if index == columns[-1] or not _is_chunks(table[index])]


def _is_chunks(cells: Sequence[str]) -> bool:
    labels = {tag[1] for cell in set(cells) for tag in parse_tag(cell) or () if tag}
    return bool(labels & {"NP", "NC", "VP"}) and labels <= _CHUNK_LABELS
