"""Telling from its cells, or its heading, what one column of a token file holds."""

import math
import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from ..brackets import is_bracket_cell
from ..tags import NO_TAG, OUTSIDE, parse_tag

Cells = Sequence[str]

NO_BRACKET = (*NO_TAG, "*", OUTSIDE)
TOKEN_HEADINGS = {"token", "tokens", "word", "words", "form", "text"}
_NUMBERING = r"[ _.-]*(id|idx|index|no|nr|num|number|name|#)?"
DOCUMENT_HEADING = re.compile(rf"(doc(ument)?|file|article|abstract|pmid){_NUMBERING}", re.I)
SENTENCE_HEADING = re.compile(rf"(global_)?sent(ence)?{_NUMBERING}", re.I)
ID_HEADING = re.compile(f"{DOCUMENT_HEADING.pattern}|{SENTENCE_HEADING.pattern}", re.I)
# The phrase chunks of CoNLL-2000 and CoNLL-2003 are tagged like entities.
_CHUNK_LABELS = {"ADJP", "ADVP", "CONJP", "INTJ", "LST", "NC", "NP", "PC", "PP", "PRT", "SBAR"}
_CHUNK_LABELS |= {"UCP", "VC", "VP"}
# OntoNotes writes syntax, semantic roles and coreference in brackets as well.
_OTHER_BRACKET = re.compile(r"\((TOP|ROOT|NP|VP|V|ARG[\dM][\w-]*)\b")
_CODE = re.compile(r"[A-Za-z_]{0,8}\d[\w.:-]*")


def counts_up(cells: Cells) -> bool:
    numbers = [_number(cell) for cell in cells[:200]]
    steps = [b == a + 1 or b in (0, 1) for a, b in pairwise(numbers)] or [numbers[0] in (0, 1)]
    return sum(steps) >= 0.75 * len(steps)


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan


def are_codes(cells: Cells) -> bool:
    """Offsets, or ids such as 3-14 and w27."""
    return len(cells) > 3 and all(map(_CODE.fullmatch, cells))


def repeats(cells: Cells, lines: Sequence[int]) -> bool:
    """Whether most rows have the value of the row just above, or leave it out, as no words do."""
    rows = pairwise(zip(lines, cells, strict=True))
    same = [b in (a, "") for (above, a), (line, b) in rows if line == above + 1]
    return bool(cells[0]) and bool(same) and 2 * sum(same) >= len(same)


def are_ids(cells: Cells) -> bool:
    """Codes in runs, of which none comes back."""
    runs = [value for value, _ in groupby(filter(None, cells))]
    return len(set(runs)) == len(runs) > 1 and all(map(_CODE.fullmatch, runs))


def spans_sentences(cells: Cells, lines: Sequence[int], blank_lines: set[int]) -> bool:
    rows = pairwise(zip(lines, cells, strict=True))
    return any(a == b and line - 1 in blank_lines for (_, a), (line, b) in rows)


def is_tag_column(cells: Cells) -> bool:
    filled = [cell for cell in cells if cell not in NO_TAG]
    tags = sum(parse_tag(cell) is not None for cell in filled)
    return tags > 0 and 2 * tags >= len(filled)


def has_brackets(cells: Cells) -> bool:
    filled = set(cells) - {*NO_BRACKET}
    return any("(" in cell for cell in filled) and all(map(is_bracket_cell, filled))


def has_mention_brackets(cells: Cells) -> bool:
    joined = " ".join(set(cells))
    has_labels = re.search(r"\([^()|\s]*[^\W\d]", joined)
    return has_brackets(cells) and bool(has_labels) and not _OTHER_BRACKET.search(joined)


def has_bare_labels(cells: Cells) -> bool:
    labels = set(cells) - {OUTSIDE, *NO_TAG}
    # A lone B or I, a digit or a small o is a slip or another scheme, never a label.
    are_names = all(len(label) > 1 and label[0].isalpha() and label[1] != "-" for label in labels)
    return bool(labels) and are_names and not any(map(parse_tag, labels))


def mention_columns(table: Sequence[Cells], token: int) -> list[int]:
    after = range(token + 1, len(table))
    columns = [i for i in after if is_tag_column(table[i]) or has_mention_brackets(table[i])]
    last = len(table) - 1
    if not columns and last > token and any(parse_tag(cell) is not None for cell in table[last]):
        return [last]
    # Chunks follow a column of parts of speech. Straight after the tokens, they are the mentions.
    if not columns or columns[0] == token + 1:
        return columns
    return [index for index in columns if index == columns[-1] or not _is_chunks(table[index])]


def _is_chunks(cells: Cells) -> bool:
    labels = {tag[1] for cell in set(cells) for tag in parse_tag(cell) or () if tag}
    return bool(labels & {"NP", "NC", "VP"}) and labels <= _CHUNK_LABELS
