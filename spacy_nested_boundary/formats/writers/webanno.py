"""WebAnno TSV 3.3 for INCEpTION: a folder with a file for each record."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from pathlib import Path

from ...records import Record
from ..report import Report
from .file_names import file_name
from .opening import open_text

_HEADER = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|value

"""
_CONTROLS = {"\t": "t", "\n": "n", "\r": "r", "\f": "f"}
_SPECIAL_IN_TEXT = re.compile(r"[\\\t\r\f]")
_SPECIAL_IN_CELL = re.compile(r"->|[\\\[\]|_;*\t\n\r]")


def write(records: Iterable[Record], folder: Path, report: Report) -> None:
    """The records' tokens fit their mentions."""
    folder.mkdir()
    taken: set[str] = set()
    for number, record in enumerate(records, 1):
        if not record.tokens:
            report.note("skipped", "empty document, which webanno cannot hold", record.location)
            continue
        if record.text[: record.tokens[0][0]].strip(" ") or record.text[record.tokens[-1][1] :]:
            report.note("changed", "white space around a text", record.location)
        if record.mentions is None:
            report.note("changed", "unannotated document to one without mentions", record.location)
        with open_text(folder / f"{file_name(record, number, taken)}.tsv") as file:
            file.write(_HEADER)
            file.writelines(_lines(record, record.tokens))


def _lines(record: Record, tokens: list[tuple[int, int]]) -> Iterator[str]:
    text, starts = record.text, [start for start, _ in tokens]
    # Offsets count UTF-16 units, as Java does.
    units = [0, *accumulate(1 + (character > "\uffff") for character in text)]
    cells: list[list[str]] = [[] for _ in tokens]
    continued: set[int] = set()
    for number, (start, end, label, _) in enumerate(record.mentions or (), 1):
        covered = range(bisect_left(starts, start), bisect_left(starts, end))
        continued.update(covered[1:])
        for index in covered:
            cells[index].append(f"{_escape(_SPECIAL_IN_CELL, label)}[{number}]")
    edges = [0, *(i for i in _sentence_starts(record, tokens) if i not in continued), len(tokens)]
    for sentence, (first, last) in enumerate(pairwise(edges), 1):
        # The blank line goes first, as INCEpTION refuses one after the last sentence.
        yield "\n"
        for line in text[starts[first] : tokens[last - 1][1]].split("\n"):
            yield f"#Text={_escape(_SPECIAL_IN_TEXT, line)}\n"
        for number, index in enumerate(range(first, last), 1):
            start, end = tokens[index]
            word, cell = _escape(_SPECIAL_IN_CELL, text[start:end]), "|".join(cells[index]) or "_"
            yield f"{sentence}-{number}\t{units[start]}-{units[end]}\t{word}\t{cell}\t\n"


def _sentence_starts(record: Record, tokens: list[tuple[int, int]]) -> Iterator[int]:
    """The format keeps only the size of a gap between sentences, so none may hold a line break."""
    # Here, so that the command line starts without NumPy.
    from ...windows import SENTENCE_ENDS

    marked = set(record.sentence_starts or ())
    for index, ((previous_start, previous_end), (start, _)) in enumerate(pairwise(tokens), 1):
        follows_stop = record.text[previous_start:previous_end] in SENTENCE_ENDS
        is_likely = (
            follows_stop and record.text[start].isalpha() and not record.text[start].islower()
        )
        is_start = start in marked if marked else is_likely
        if is_start and not record.text[previous_end:start].strip(" "):
            yield index


def _escape(special: re.Pattern[str], text: str) -> str:
    return special.sub(lambda match: "\\" + _CONTROLS.get(match[0], match[0]), text)
