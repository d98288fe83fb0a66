"""Mentions as labelled brackets in one line of text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from .diagram import Bar


def insert_brackets(text: str, bars: Sequence[Bar]) -> str:
    ordered = sorted(bars, key=lambda bar: (bar.start, -bar.end, bar.caption))
    numbers = {index: f"#{n}" for n, index in enumerate(_crossing(ordered), start=1)}
    openings: defaultdict[int, list[str]] = defaultdict(list)
    closings: defaultdict[int, list[str]] = defaultdict(list)
    for index, bar in enumerate(ordered):
        number = numbers.get(index, "")
        opening, closing = f"[{_literal(bar.caption)}{number} ", f"{number and ' '}{number}]"
        if bar.start == bar.end:
            openings[bar.start].append(opening + closing)
        else:
            openings[bar.start].append(opening)
            closings[bar.end].append(closing)
    offsets = sorted({0, len(text), *openings, *closings})
    pieces = []
    for offset, following in pairwise([*offsets, len(text)]):
        pieces += [*reversed(closings[offset]), *openings[offset], _literal(text[offset:following])]
    return "".join(pieces)


def printable(text: str) -> str:
    """Spell out the control characters that a terminal would act on."""
    return "".join(
        ascii(character)[1:-1] if unicodedata.category(character) == "Cc" else character
        for character in text
    )


def _crossing(ordered: list[Bar]) -> list[int]:
    """The indices of the bars that overlap another without either containing the other."""
    crossing = set()
    still_open: list[int] = []
    for index, bar in enumerate(ordered):
        still_open = [earlier for earlier in still_open if ordered[earlier].end > bar.start]
        if crossed := [earlier for earlier in still_open if ordered[earlier].end < bar.end]:
            crossing.update([index, *crossed])
        still_open.append(index)
    return sorted(crossing)


def _literal(text: str) -> str:
    return printable(re.sub(r"[\[\]\\]", r"\\\g<0>", re.sub(r"\s+", " ", text)))
