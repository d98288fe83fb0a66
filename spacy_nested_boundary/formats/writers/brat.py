"""brat standoff: a folder with a `.txt` and an `.ann` file for each record."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from itertools import chain, count
from pathlib import Path

from ...records import Mention, Record
from ..report import Report
from .file_names import file_name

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
    names: dict[str, str] = {}
    for number, record in enumerate(records, 1):
        name = file_name(record, number, taken)
        (folder / f"{name}.txt").write_bytes(record.text.encode())
        if record.mentions is None:
            continue
        lines = []
        for index, mention in enumerate(record.mentions, 1):
            if mention.label not in names:
                names[mention.label] = _accepted_name(mention.label, names.values())
            if (label := names[mention.label]) != mention.label:
                reason = f"label {mention.label} to {label}, which brat accepts"
                report.note("changed", reason, record.location)
            lines.append(f"T{index}\t{label} {_offsets_and_quote(mention, record.text)}\n")
        (folder / f"{name}.ann").write_bytes("".join(lines).encode())
    configuration = _CONFIGURATION.format(labels="\n".join(sorted(names.values())))
    (folder / "annotation.conf").write_bytes(configuration.encode())
    if renamed := {name: label for label, name in names.items() if name != label}:
        (folder / "visual.conf").write_bytes(_display_names(renamed).encode())


def _accepted_name(label: str, taken: Collection[str]) -> str:
    """brat takes ASCII letters, digits, _ and -. Two labels never get one name."""
    letters = (c for c in unicodedata.normalize("NFKD", label) if not unicodedata.combining(c))
    spelled = "".join(f"u{ord(c):04X}" if c.isalnum() and not c.isascii() else c for c in letters)
    # In its config, a line of hyphens is a separator.
    stem = re.sub(r"[^a-zA-Z0-9_-]|^-(?=-*$)", "_", spelled) or "_"
    candidates = chain([stem], (f"{stem}_{number}" for number in count(2)))
    return next(name for name in candidates if name not in taken)


def _display_names(labels: dict[str, str]) -> str:
    """With these, annotators still see the labels as they were."""
    shown = {name: " ".join(label.replace("|", "/").split()) for name, label in labels.items()}
    lines = (f"{name} | {label}" for name, label in shown.items())
    return "[labels]\n{}\n\n[drawing]\n".format("\n".join(lines))


def _offsets_and_quote(mention: Mention, text: str) -> str:
    pieces = list(_ONE_LINE.finditer(text, mention.start, mention.end))
    offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
    return f"{offsets}\t{' '.join(piece[0] for piece in pieces)}"
