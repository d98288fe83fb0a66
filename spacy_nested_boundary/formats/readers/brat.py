"""brat standoff: a `.txt` file, and an `.ann` file of the same name."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...errors import InputError
from ...records import Mention, Record
from ..checks.claims import Claim, shorten
from ..checks.mentions import annotate
from ..io.source import Source
from ..options import ReadOptions
from ..report import Report

_OFFSETS = r"\d{1,12} +\d{1,12}"
_TEXT_BOUND = re.compile(
    rf"T\S*[ \t]+(\S[^\t]{{0,200}}?)[ \t]+({_OFFSETS}(?: *; *{_OFFSETS})*)(?:[ \t](.*))?"
)
_OTHER = re.compile(r"(?:([REAMN])\S*\d\S*|([#*])\S*)(?:[ \t]|$)")
_OTHER_NAMES = {
    "R": "relation",
    "E": "event",
    "A": "attribute",
    "M": "attribute",
    "N": "normalisation",
    "#": "note",
    "*": "equivalence",
}
# A line of an .ann file cannot hold these, so a mention is cut into fragments around them.
_ONE_LINE = re.compile(r"\S(?:[^\n\r\t\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")
_CONFIGURATION = """[entities]
{labels}

[relations]
<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>

[events]

[attributes]
"""


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    text_source = source if source.suffix == ".txt" else source.partner(".ann", ".txt")
    if text_source is None:
        raise InputError(
            "brat files come in pairs, NAME.ann and NAME.txt. Put both in one folder.", source.at()
        )
    annotations = text_source.partner(".txt", ".ann") if source is text_source else source
    name = source.key[: -len(source.suffix)]
    record = Record(text_source.text(), id=name, location=(annotations or source).at())
    if annotations is None:
        yield record
    else:
        yield annotate(record, _claims(annotations, record.text, options.report), options)


def _claims(source: Source, text: str, report: Report) -> list[Claim]:
    claims: list[Claim] = []
    for number, line in source.lines():
        location = source.at(number)
        if match := _TEXT_BOUND.fullmatch(line.lstrip()):
            offsets = [int(offset) for offset in re.findall(r"\d+", match[2])]
            fragments = tuple(zip(offsets[::2], offsets[1::2], strict=True))
            claims.append(Claim(fragments, match[1], location, (match[3] or "").strip() or None))
        elif not line.strip():
            continue
        elif claims and _continues_quote(claims[-1], line, text):
            claims[-1] = claims[-1]._replace(quote=f"{claims[-1].quote}\n{line}")
        elif match := _OTHER.match(line.lstrip()):
            report.note("skipped", f"brat {_OTHER_NAMES[match[1] or match[2]]}", location)
        else:
            raise InputError(
                f"{shorten(line)!r} is not a brat annotation. Write an id, a tab, the label with "
                "the start and the end, a tab and the text, as in 'T1\\tPER 0 3\\tAda'.",
                location,
            )
    return claims


def _continues_quote(claim: Claim, line: str, text: str) -> bool:
    """Some tools copy a mention's line breaks into the .ann file."""
    covered = text[claim.fragments[0][0] : claim.fragments[-1][1]]
    return claim.quote is not None and line.strip() in covered.partition("\n")[2]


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
