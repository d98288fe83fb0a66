"""Making a record's tokens and mentions agree."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import pairwise
from typing import Literal

from ...errors import InputError, shorten
from ...records import Mention, Record
from ..report import Report
from .claims import Stretch
from .mentions import reading_order

Misaligned = Literal["split", "expand", "drop", "fail"]

_WORD = re.compile(r"\S+")


def cover_text(text: str, tokens: list[Stretch]) -> list[Stretch]:
    """The tokens, and one more for each word of the text that they leave out."""
    covered = []
    position = 0
    for start, end in [*tokens, (len(text), len(text))]:
        if start > position and text[position:start] != " ":
            covered += [word.span() for word in _WORD.finditer(text, position, start)]
        if start < end:
            covered.append((start, end))
        position = end
    return covered


def align(record: Record, tokens: list[Stretch], policy: Misaligned, report: Report) -> Record:
    """A copy of the record with these tokens, in which no mention starts or ends inside one."""
    tokens = cover_text(record.text, tokens)
    if not record.mentions:
        return replace(record, tokens=tokens)
    starts = [start for start, _ in tokens]

    def token_around(offset: int) -> Stretch | None:
        index = bisect_left(starts, offset) - 1
        return tokens[index] if index >= 0 and offset < tokens[index][1] else None

    cuts: set[int] = set()
    kept: dict[tuple[int, int, str], Mention] = {}
    for mention in record.mentions:
        first, last = token_around(mention.start), token_around(mention.end)
        if token := first or last:
            quote = shorten(record.text[mention.start : mention.end])
            word = shorten(record.text[token[0] : token[1]])
            detail = f"{mention.label} {quote!r} cuts the token {word!r}"
            if policy == "split":
                report.note("changed", "tokens, to keep a mention exact", record.location, detail)
                cuts.update((mention.start, mention.end))
            elif policy == "expand":
                report.note("changed", "mention to whole tokens", record.location, detail)
                mention = mention._replace(
                    start=first[0] if first else mention.start, end=last[1] if last else mention.end
                )
            elif policy == "drop":
                report.note("skipped", "mention that cuts a token", record.location, detail)
                continue
            else:
                raise InputError(
                    f"{detail}. Pass --misaligned split, expand or drop.", record.location
                )
        if mention[:3] in kept:
            report.note("merged", "duplicate mention", record.location, mention.label)
        kept.setdefault((mention.start, mention.end, mention.label), mention)
    # With every mention dropped, an empty list would teach that there are none.
    mentions = sorted(kept.values(), key=reading_order) or None
    return replace(record, tokens=_cut(record.text, tokens, sorted(cuts)), mentions=mentions)


def _cut(text: str, tokens: list[Stretch], cuts: list[int]) -> list[Stretch]:
    if not cuts:
        return tokens
    pieces: list[Stretch] = []
    for start, end in tokens:
        inside = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        pieces += [(a, b) for a, b in pairwise([start, *inside, end]) if text[a:b].strip()]
    return pieces
