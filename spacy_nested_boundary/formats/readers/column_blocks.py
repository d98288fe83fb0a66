"""Parting the lines of a token file into the blocks that become records."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..io.source import Source
from ..report import Report
from ..tags import DOCUMENT_START, parse_tag
from .column_cells import split_bare_tabs
from .column_layout import SECTION_MARKER, Layout

# As HIPE, Universal NER and CoNLL-2012 write it.
_DOCUMENT_ID = re.compile(r"(?:(?:\w+:)?document_id|newdoc id)\s*=\s*(.+)|begin document\s+(.+)")


@dataclass
class Block:
    # What the last -DOCSTART- line, comment or column of ids called the document.
    document: str | None
    # The values of the columns of ids.
    ids: tuple[str, ...] = ()
    comments: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)


def read_blocks(source: Source, layout: Layout, report: Report) -> Iterator[Block]:
    block = Block(None)
    documents = 0
    is_inside = False
    # Nearly every line of a large corpus is bare cells between tabs, inside a sentence.
    is_simple = layout.split is split_bare_tabs and not (
        layout.token or layout.groups or layout.headings
    )
    for number, line in source.lines():
        if is_inside and is_simple and " " not in line and DOCUMENT_START not in line:
            cells = line.split("\t")
            if cells[-1].strip() and line[0] not in "#<":
                block.lines.append(number)
                block.rows.append(cells)
                continue
        cells = layout.split(line) if line else []
        if not cells:
            is_inside = is_inside and layout.names_sentences
            continue
        is_start = DOCUMENT_START in cells[: layout.token + 1]
        comment = _comment(line, cells, layout, is_inside)
        named = _DOCUMENT_ID.fullmatch(comment) if comment else None
        is_heading = comment is None and (number <= layout.heading_line or cells == layout.headings)
        is_row = not (is_start or is_heading) and comment is None
        ids = _ids(cells, layout, block.ids) if is_row and layout.groups else block.ids
        if layout.numbers_restart and block.rows:
            is_inside = _numbering_goes_on(block.rows[-1][0], cells[0], is_inside)
        # HIPE has a comment for each line of the printed page, even inside a mention.
        is_passing = layout.misc is not None and comment is not None and not named
        if block.rows and not (is_inside and (is_passing or (is_row and ids == block.ids))):
            yield block
            block = Block(block.document, block.ids)
        if is_start:
            documents += 1
            block.document = f"{source.key}#{documents}"
        elif comment is not None:
            block.comments.append(comment)
            block.document = (named[1] or named[2]) if named else block.document
        elif is_heading:
            reason = "row of" if cells == layout.headings else "row above the"
            report.note("skipped", f"{reason} column headings", source.at(number))
        else:
            block.ids = ids
            block.lines.append(number)
            block.rows.append(cells)
        is_inside = bool(block.rows)
    if block.rows:
        yield block


def _ids(cells: list[str], layout: Layout, earlier: tuple[str, ...]) -> tuple[str, ...]:
    """A spreadsheet may give an id only in its first row."""
    stated = ("".join(cells[column : column + 1]) for column in layout.groups)
    return tuple(value or "".join(earlier[i : i + 1]) for i, value in enumerate(stated))


def _numbering_goes_on(previous: str, current: str, is_adjacent: bool) -> bool:
    """Numbers show both a stray blank line and a missing one."""
    if is_adjacent:
        return current != "0" and (current != "1" or previous == "0")
    return current.isdecimal() and len(current) < 5 and previous == str(int(current) - 1)


def _comment(line: str, cells: list[str], layout: Layout, is_inside: bool) -> str | None:
    if cells[0].startswith("#") and _is_comment(cells, layout, is_inside):
        return line.partition("#")[2].strip()
    return line.strip(' \t,;"') if SECTION_MARKER.fullmatch(line) else None


def _is_comment(cells: list[str], layout: Layout, is_inside_sentence: bool) -> bool:
    """A line that starts with # may as well hold a hashtag or the sign itself."""
    if layout.is_numbered and cells[0] == "#":
        return True
    columns = layout.tag_columns(len(cells))
    if columns and all(parse_tag(cells[column]) is not None for column in columns):
        return False
    if layout.misc is not None:
        return len(cells) != layout.width or "=" in cells
    is_row = len(cells) == layout.width and cells[0] != "#" and cells[-1].isupper()
    return layout.token > 0 or not (is_inside_sentence or is_row)
