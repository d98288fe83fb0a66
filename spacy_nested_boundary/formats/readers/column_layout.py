"""Working out which column of a token file holds what."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from ...errors import InputError
from ..io.source import Source
from ..options import ReadOptions
from ..tags import DOCUMENT_START, OUTSIDE, Stack, parse_tag
from .column_cells import Splitter, choose_splitter, has_tag

_SAMPLE_LINES = 5000
_NO_TAG = ("_", "-")
# The phrase chunks of CoNLL-2000 and CoNLL-2003 are tagged like entities.
_CHUNK_LABELS = {"ADJP", "ADVP", "CONJP", "INTJ", "LST", "NC", "NP", "PC", "PP", "PRT", "SBAR"}
_CHUNK_LABELS |= {"UCP", "VC", "VP"}
_TOKEN_HEADINGS = {"token", "tokens", "word", "words", "form", "text"}


@dataclass(frozen=True)
class Layout:
    split: Splitter
    width: int
    token: int
    tags: tuple[int, ...]
    # Tag columns with labels but no prefixes, in which a run of one label is one mention.
    bare: frozenset[int]
    is_numbered: bool
    # Whether the numbers start again in each sentence, and do not run through the file.
    numbers_restart: bool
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
    split = choose_splitter(lines)
    rows = [split(line) for line in lines if not line.startswith("#")]
    rows = [cells for cells in rows if cells]
    tagged = [cells for cells in rows if has_tag(cells)]
    # A sentence about a B-52 has a tag too, but not at its end or in a table of one width.
    if len(rows) == 1 or len({len(cells) for cells in tagged}) > 1:
        tagged = [cells for cells in tagged if parse_tag(cells[-1]) is not None]
    return bool(tagged) and 2 * len(tagged) >= len(rows)


def find_layout(source: Source, options: ReadOptions) -> Layout | None:
    """The layout that the file's first lines show, or None if it has no tokens."""
    sample = _sample(source, _SAMPLE_LINES)
    split = choose_splitter([line for _, line in sample])
    numbered = [(number, cells) for number, line in sample if (cells := split(line))]
    numbered = [(number, cells) for number, cells in numbered if not _is_aside(cells)]
    if not numbered:
        return None
    heading_line = None
    first = numbered[0][1]
    headings = [cell.lower() in _TOKEN_HEADINGS for cell in first]
    if len(numbered) > 1 and any(headings) and len(first) > 1 and not has_tag(first):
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
    if not any(table[token]):
        raise InputError(
            f"column {token + 1} holds no tokens. Name the token column and then the tag "
            "columns with --columns.",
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
    restart = is_numbered and table[0].count("1") > 1
    return Layout(
        split, width, token, tuple(sorted(tags)), bare, is_numbered, restart, heading_line
    )


def _sample(source: Source, size: int) -> list[tuple[int, str]]:
    return list(islice(((n, line) for n, line in source.lines() if line.strip()), size))


def _is_aside(cells: list[str]) -> bool:
    return cells[0] == DOCUMENT_START or (cells[0].startswith("#") and not has_tag(cells))


def _counts_up(cells: Sequence[str]) -> bool:
    numbers = [_number(cell) for cell in cells[:200]]
    steps = [b == a + 1 or b in (0, 1) for a, b in pairwise(numbers)] or [numbers[0] in (0, 1)]
    return sum(steps) >= 0.75 * len(steps)


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan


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
    # Chunks follow a column of parts of speech. Straight after the tokens, they are the mentions.
    if not columns or columns[0] == token + 1:
        return columns
    return [index for index in columns if index == columns[-1] or not _is_chunks(table[index])]


def _is_chunks(cells: Sequence[str]) -> bool:
    labels = {tag[1] for cell in set(cells) for tag in parse_tag(cell) or () if tag}
    return bool(labels & {"NP", "NC", "VP"}) and labels <= _CHUNK_LABELS
