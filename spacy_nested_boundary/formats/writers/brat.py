"""brat standoff: a folder with a `.txt` and an `.ann` file for each record."""

import re
from collections.abc import Iterable
from pathlib import Path

from ...records import Mention, Record
from ..report import Report

# A line of an .ann file cannot hold these, so a mention is cut into fragments around them.
_ONE_LINE = re.compile(r"\S(?:[^\n\r\t\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")
_CONFIGURATION = """[entities]
{labels}

[relations]
<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>

[events]

[attributes]
"""


def write(records: Iterable[Record], folder: Path, report: Report) -> None:
    folder.mkdir()
    taken: set[str] = set()
    labels: set[str] = set()
    for number, record in enumerate(records, 1):
        name = _file_name(record, number, taken)
        (folder / f"{name}.txt").write_bytes(record.text.encode())
        if record.mentions is None:
            continue
        lines = []
        for index, mention in enumerate(record.mentions, 1):
            label = "_".join(mention.label.split())
            if label != mention.label:
                report.note("changed", "spaces in a label to _", record.location, mention.label)
            labels.add(label)
            lines.append(f"T{index}\t{label} {_offsets_and_quote(mention, record.text)}\n")
        (folder / f"{name}.ann").write_bytes("".join(lines).encode())
    configuration = _CONFIGURATION.format(labels="\n".join(sorted(labels)))
    (folder / "annotation.conf").write_bytes(configuration.encode())


def _file_name(record: Record, number: int, taken: set[str]) -> str:
    stem = "" if record.id is None else re.sub(r"[^\w.-]+", "_", str(record.id)).strip("._")
    # File systems limit a name to 255 bytes, and some do not tell capitals from small letters.
    name = stem.encode()[:200].decode(errors="ignore") or f"{number:06}"
    while name.lower() in taken:
        name = f"{name}-{number}"
    taken.add(name.lower())
    return name


def _offsets_and_quote(mention: Mention, text: str) -> str:
    pieces = list(_ONE_LINE.finditer(text, mention.start, mention.end))
    offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
    return f"{offsets}\t{' '.join(piece[0] for piece in pieces)}"
