"""CSV and its kin as rows of cells, whatever the separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from ...errors import InputError
from . import limits
from .encodings import find_undecodable
from .source import Source, check_length, whole_lines

_SEPARATORS = "\t,;|"
# Excel reads, and some programs write, a first line that names the separator.
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*[\r\n]')
_TRIAL_ROWS = 50

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_CHARACTERS))


def first_rows(source: Source, heading: str) -> list[list[str]]:
    """A look at the top of the file, which raises no error."""
    head = source.head()
    return _trial(head, _separator(head, heading))


def read_rows(source: Source, heading: str) -> Iterator[tuple[int, list[str]] | InputError]:
    """Each row with its first line. `heading` is a cell that the right separator sets apart."""
    separator = _separator(source.head(), heading)
    is_bare = separator == "\t" and _has_bare_quotes(source)
    reader = csv.reader(
        _lines(source),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL,
        strict=True,
    )
    while True:
        line = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield InputError(
                f"the row that starts here is not valid CSV: {error}. Put quotes around a whole "
                "cell, and double those inside it.",
                source.at(line),
            )
            continue
        if any(find_undecodable(cell) is not None for cell in cells):
            yield source.undecodable(line)
        elif line > 1 or not _SEPARATOR_LINE.match(separator.join(cells) + "\n"):
            yield line, cells


def _lines(source: Source) -> Iterator[str]:
    for piece in whole_lines(source.unchecked_text()):
        for line in io.StringIO(piece, newline=""):
            check_length(len(line), source.at())
            yield line


def _trial(head: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
    return list(islice((row for row in rows if any(row)), _TRIAL_ROWS))


def _separator(head: str, heading: str) -> str:
    if (stated := _SEPARATOR_LINE.match(head)) and stated[1] in _SEPARATORS:
        return stated[1]

    def fit(separator: str) -> tuple[bool, bool, int]:
        rows = _trial(head, separator)
        named = (row for row in rows if heading.casefold() in (c.strip().casefold() for c in row))
        if header := next(named, None):
            # A table of one column has no separator: take one that splits none of its rows.
            return True, len(header) > 1, sum(len(row) == len(header) for row in rows)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return False, bool(rows) and len(rows[0]) > 1, max(widths.values(), default=0)

    return max(_SEPARATORS, key=fit)


def _has_bare_quotes(source: Source) -> bool:
    """Spreadsheets quote the cells of a tab-separated file; scripts leave quotes as they are."""
    widths = set()

    def counted(lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            widths.add(line.count("\t") if line.strip() else None)
            yield line

    reader = csv.reader(counted(_lines(source)), delimiter="\t", strict=True)
    try:
        rows = sum(1 for _ in reader)
    except csv.Error:
        return True
    # Lines that are each a whole row have been joined by quotes that happen to pair up.
    return rows < reader.line_num and len(widths - {None}) == 1 and 0 not in widths
