"""brat standoff: a `.txt` file, and an `.ann` file of the same name."""

import re
from collections.abc import Iterator

from ...errors import InputError, shorten
from ...records import Record
from ..checks.claims import Claim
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
