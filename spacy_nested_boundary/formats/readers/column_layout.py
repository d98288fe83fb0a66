"""Working out which column of a token file holds what."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from ...errors import InputError
from ..io.source import Source
from ..options import ReadOptions
from ..tags import DOCUMENT_START, NO_TAG, OUTSIDE, Stack, are_tags, parse_tag
from . import column_roles as roles
from .column_cells import Splitter, choose_splitter, has_tag

# A line such as FiNER's <HEADLINE>, or <doc id="7">.
SECTION_MARKER = re.compile(r"""\s*"?</?[A-Za-z][^<>\t]*>[\s,;"]*""")
_SAMPLE_LINES = 5000
_ROWS_ABOVE_HEADINGS = 5

_Rows = list[tuple[int, list[str]]]


@dataclass(frozen=True, kw_only=True)
class Layout:
    split: Splitter
    width: int
    token: int
    tags: tuple[int, ...]
    # Tag columns with labels but no prefixes, in which a run of one label is one mention.
    bare: frozenset[int]
    brackets: frozenset[int]
    # Whether O fills the levels that a token is not in. If not, it has only the tags it needs.
    is_padded: bool
    is_numbered: bool
    # Whether the numbers start again in each sentence, and do not run through the file.
    numbers_restart: bool
    # Columns of ids, in which a new value starts a new record. One may name its document.
    groups: tuple[int, ...]
    document: int | None
    # Whether a heading says that they name sentences, so that a blank line adds nothing.
    names_sentences: bool
    # HIPE's last column, which has spacing and sentence ends.
    misc: int | None
    headings: list[str]
    heading_line: int

    def tag_columns(self, width: int) -> list[int]:
        """Some corpora give each sentence only as many tag columns as it needs."""
        extra = range(self.width, width) if self.tags[-1] == self.width - 1 else ()
        return [column for column in self.tags if column < width] + list(extra)

    def parse(self, cell: str, column: int) -> Stack | None:
        stack = parse_tag(cell)
        if stack is not None:
            return stack
        if cell in NO_TAG:
            return ()
        return (("I", cell),) if cell and column in self.bare else None


def looks_like_columns(source: Source) -> bool:
    lines = [line for _, line in _sample(source, 200) if not SECTION_MARKER.fullmatch(line)]
    split = choose_splitter(lines)
    rows = [split(line) for line in lines if not line.startswith("#")]
    rows = [cells for cells in rows if cells]
    if len(rows) > 1 and _headings([(1, rows[0]), (2, rows[1])])[0]:
        # Under headings, the tags may come before the words.
        rows = [["", *cells[1:], *cells[:1]] if not has_tag(cells) else cells for cells in rows]
    tagged = [cells for cells in rows if has_tag(cells)]
    # A sentence about a B-52 has a tag too, but not at its end or in a table of one width.
    if len(rows) == 1 or len({len(cells) for cells in tagged}) > 1:
        tagged = [cells for cells in tagged if parse_tag(cells[-1]) is not None]
    if tagged and 2 * len(tagged) >= len(rows):
        return True
    # The first row may be headings.
    tables = (list(zip(*part, strict=False)) for part in (rows, rows[1:]) if len(part) > 1)
    return any(roles.has_mention_brackets(cells) for table in tables for cells in table[1:])


def find_layout(source: Source, options: ReadOptions) -> Layout | None:
    """The layout that the file's first lines show, or None if it has no tokens."""
    sample = _sample(source, _SAMPLE_LINES)
    split = choose_splitter([line for _, line in sample])
    filled = [(number, cells, line) for number, line in sample if (cells := split(line))]
    rows = [(number, cells) for number, cells, line in filled if not _is_aside(cells, line)]
    if not rows:
        return None
    heading_line, headings = _headings(rows)
    rows = [row for row in rows if row[0] > heading_line]
    place = source.at(rows[0][0])
    widths = Counter(len(cells) for _, cells in rows)
    width = max(widths, key=lambda width: (width > 1, widths[width]))
    lines = [number for number, cells in rows if len(cells) == width]
    table = list(zip(*(cells for _, cells in rows if len(cells) == width), strict=True))
    leading = _leading_columns(table, lines)
    if options.columns:
        token, *tags = (column - 1 for column in options.columns)
        if not tags or not all(0 <= column < width for column in (token, *tags)):
            raise InputError(
                f"--columns takes the token column and then the tag columns, from 1 to {width}.",
                place,
            )
    else:
        named = (i for i, name in enumerate(headings) if name.lower() in roles.TOKEN_HEADINGS)
        token = next(named, leading)
        tags = roles.mention_columns(table, token)
        if not tags and headings:
            tags = [column for column in range(token) if roles.is_tag_column(table[column])]
    if not tags:
        raise InputError(
            "found no column of tags such as O, B-PER and I-PER. Each line needs a token and then "
            "its tags; name the columns with --columns if they are in another order.",
            place,
        )
    if not any(table[token]) or (len(lines) > 2 and not options.columns and are_tags(table[token])):
        raise InputError(
            f"column {token + 1} holds no tokens. Name the token column and then the tag "
            "columns with --columns.",
            place,
        )
    names = dict(enumerate(headings))
    others = [column for column in range(width) if column != token and column not in tags]
    misc = next((c for c in others if names.get(c, "").upper() == "MISC"), None)
    blank_lines = set(range(lines[0], lines[-1])) - {number for number, _, _ in filled}
    groups = []
    for column in (column for column in others if column != misc):
        values, heading = table[column], names.get(column, "")
        is_named = roles.ID_HEADING.fullmatch(heading)
        # After the words, only a column without which nothing would part the sentences.
        may_be_ids = column < min(leading, token) or (not blank_lines and roles.are_ids(values))
        if is_named or (may_be_ids and roles.repeats(values, lines)):
            groups.append(column)
    sentences = [c for c in groups if roles.SENTENCE_HEADING.match(names.get(c, ""))]
    is_numbered = leading > 0 and 0 not in groups and roles.counts_up(table[0])
    for column in others[is_numbered and others[:1] == [0] :]:
        if column not in (*groups, misc):
            detail = f"column {column + 1} ({' '.join(table[column][:5])} ...)"
            options.report.note("skipped", "feature column (see --columns)", source.at(), detail)
    brackets = frozenset(column for column in tags if roles.has_brackets(table[column]))
    bare = frozenset(c for c in tags if c not in brackets and roles.has_bare_labels(table[c]))
    if bare:
        options.report.note("assumed", "that a run of one bare label is one mention", source.at())
    documents = (
        column
        for column in groups
        if column not in sentences
        if len(groups) > 1
        or roles.DOCUMENT_HEADING.match(names.get(column) or table[column][0])
        or roles.spans_sentences(table[column], lines, blank_lines)
    )
    first = min(tags)
    return Layout(
        split=split,
        width=width,
        token=token,
        tags=tuple(sorted(tags)),
        bare=bare,
        brackets=brackets,
        is_padded=bool(bare or brackets)
        or sorted(tags) != list(range(first, width))
        or any(cell in (OUTSIDE, *NO_TAG) for _, cells in rows for cell in cells[first + 1 :]),
        is_numbered=is_numbered,
        numbers_restart=is_numbered and table[0].count("1") > 1,
        groups=tuple(groups),
        document=next(documents, None),
        names_sentences=bool(sentences),
        misc=misc,
        headings=headings,
        heading_line=heading_line,
    )


def _sample(source: Source, size: int) -> list[tuple[int, str]]:
    return list(islice(((n, line) for n, line in source.lines() if line.strip()), size))


def _is_aside(cells: list[str], line: str) -> bool:
    is_comment = cells[0].startswith("#") and not has_tag(cells)
    return cells[0] == DOCUMENT_START or is_comment or bool(SECTION_MARKER.fullmatch(line))


def _headings(rows: _Rows) -> tuple[int, list[str]]:
    """The line and the cells of the headings, which may stand below a title; else 0 and none."""
    for number, cells in rows[: min(_ROWS_ABOVE_HEADINGS, len(rows) - 1)]:
        if has_tag(cells) or any(cell in roles.NO_BRACKET or "(" in cell for cell in cells[1:]):
            break
        if len(cells) > 1 and any(cell.lower() in roles.TOKEN_HEADINGS for cell in cells):
            return number, cells
    return 0, []


def _leading_columns(table: Sequence[roles.Cells], lines: list[int]) -> int:
    """How many columns of ids and numbers stand before the words."""
    for index, cells in enumerate(table[:-2]):
        following = table[index + 1]
        is_no_text = roles.repeats(cells, lines) or roles.counts_up(cells) or roles.are_codes(cells)
        if not is_no_text or roles.is_tag_column(following) or roles.has_brackets(following):
            return index
    return max(0, len(table) - 2)
