"""Checking offsets against the text, and finding the unit that a tool counted in."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ...errors import shorten
from ..options import ReadOptions
from .claims import Claim

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_ACCENTED = re.compile(".[\u0300-\u036f\u3099\u309a]+")
_BARE_LF = re.compile(r"(?<!\r)\n")


class OffsetUnit(NamedTuple):
    """A way of counting, as the places where it parts from code points."""

    name: str
    # In the tool's count, where each character of another width starts.
    positions: list[int]
    # How far ahead of code points the tool's count is after each of them.
    drifts: list[int]
    # 1 where an end is the mention's last character, and not the one after it.
    end_shift: int = 0

    def to_code_point(self, offset: int) -> int:
        passed = bisect_left(self.positions, offset)
        return offset - self.drifts[passed - 1] if passed else offset

    def convert(self, claim: Claim) -> Claim:
        convert = self.to_code_point
        return claim._replace(
            fragments=tuple((convert(a), convert(b + self.end_shift)) for a, b in claim.fragments)
        )


CODE_POINTS = OffsetUnit("code points", [], [])
INCLUSIVE_ENDS = OffsetUnit("the end as part of the mention", [], [], end_shift=1)


def utf16_unit(text: str) -> OffsetUnit:
    return make_unit("UTF-16 units", _extra_widths(_ASTRAL, text, 1))


def check_offsets(
    text: str,
    claims: list[Claim],
    options: ReadOptions,
    *,
    from_browser: bool = False,
    also_try: Sequence[OffsetUnit] = (),
) -> list[Claim]:
    """Return the claims in code points, less those that do not fit the text.

    Quotes decide the unit. Without any, word edges do, but only for tools known to miscount.
    """
    is_quoted = any(claim.quote is not None for claim in claims)
    faults = partial(_count_faults, text, claims, by_word_edges=from_browser and not is_quoted)
    if claims and (is_quoted or from_browser) and faults(CODE_POINTS):
        unit = min([CODE_POINTS, *also_try, *_other_units(text, is_quoted)], key=faults)
        if unit is not CODE_POINTS:
            options.report.note("changed", f"offsets that count {unit.name}", claims[0].location)
            claims = [unit.convert(claim) for claim in claims]
    valid = []
    for claim in _within_text(text, claims, options) if from_browser else claims:
        problem = _problem(text, claim)
        if problem is None:
            valid.append(claim)
        elif _problem(text, claim._replace(quote=None)):
            options.reject_mention(problem, claim.location)
        elif options.trust_offsets:
            options.report.note(
                "assumed", "the offsets where a quote differs", claim.location, problem
            )
            valid.append(claim._replace(quote=None))
        else:
            fix = "Correct it, pass --trust-offsets if only the quote is wrong"
            options.reject_mention(problem, claim.location, fix)
    return valid


def _within_text(text: str, claims: list[Claim], options: ReadOptions) -> Iterator[Claim]:
    """A tool keeps its spans when a text is shortened, and then cannot show them to be fixed."""
    for claim in claims:
        start, end = claim.fragments[0]
        detail = f"{claim.label} at {start}-{end}, in {len(text):,} characters"
        if claim.quote is not None or not (0 <= start < end and end > len(text)):
            yield claim
        elif start < len(text):
            options.report.note(
                "trimmed", "mention that runs past the text", claim.location, detail
            )
            yield claim._replace(fragments=((start, len(text)),))
        else:
            options.report.lose_mention("mention that lies past the text", claim.location, detail)


def same_text(found: str, quote: str) -> bool:
    """Tools flatten or escape line breaks in a quote, and tokenizers add spaces."""
    return found == quote or _squeeze(found) == _squeeze(quote)


def _squeeze(text: str) -> str:
    text = text.replace("\\n", "").replace("\\r", "")
    return unicodedata.normalize("NFC", "".join(text.split()))


def _problem(text: str, claim: Claim) -> str | None:
    for start, end in claim.fragments:
        if not 0 <= start <= end <= len(text):
            return (
                f"the {claim.label} mention at {start}-{end} does not fit a text of "
                f"{len(text):,} characters (offsets count from 0, and the end is exclusive)"
            )
    if claim.quote is None:
        return None
    found = " ".join(text[start:end] for start, end in claim.fragments)
    if same_text(found, claim.quote):
        return None
    start, end = claim.fragments[0][0], claim.fragments[-1][1]
    cause = ""
    if text[start : end + 1] == claim.quote:
        cause = " (the end seems to be inclusive, and must be exclusive)"
    return (
        f"the {claim.label} mention at {start}-{end} says {shorten(claim.quote)!r}, "
        f"but the text there is {shorten(found)!r}{cause}"
    )


def _count_faults(text: str, claims: list[Claim], unit: OffsetUnit, *, by_word_edges: bool) -> int:
    faults = 0
    for claim in map(unit.convert, claims):
        if _problem(text, claim):
            faults += 2
        elif by_word_edges:
            for start, end in claim.fragments:
                faults += _cuts_word(text, start) or not text[start : start + 1].strip()
                faults += _cuts_word(text, end) or not text[end - 1 : end].strip()
    return faults


def _cuts_word(text: str, offset: int) -> bool:
    if not 0 < offset < len(text):
        return False
    return text[offset - 1 : offset + 1].isalnum() or bool(_ACCENTED.match(text, offset - 1))


def _other_units(text: str, is_quoted: bool) -> Iterator[OffsetUnit]:
    astral = _extra_widths(_ASTRAL, text, 1)
    line_ends = {"CRLF as one character": _extra_widths(re.compile("\r(?=\n)"), text, -1)}
    if is_quoted:
        line_ends["each line end as CRLF"] = _extra_widths(_BARE_LF, text, 1)
    yield make_unit("UTF-16 units", astral)
    for name, widths in line_ends.items():
        yield make_unit(name, widths)
        yield make_unit(f"UTF-16 units and {name}", sorted(astral + widths))
    accented = [(match.start(), 1 - len(match[0])) for match in _ACCENTED.finditer(text)]
    yield make_unit("a letter and its accents as one character", accented)
    if is_quoted:
        yield OffsetUnit("a byte order mark", [0], [1])
        wide = re.finditer(r"[^\x00-\x7f]", text)
        sizes = [(match.start(), len(match[0].encode(errors="replace")) - 1) for match in wide]
        yield make_unit("UTF-8 bytes", sizes)
        yield INCLUSIVE_ENDS


def _extra_widths(pattern: re.Pattern[str], text: str, extra: int) -> list[tuple[int, int]]:
    return [(match.start(), extra) for match in pattern.finditer(text)]


def make_unit(name: str, extra_widths: list[tuple[int, int]]) -> OffsetUnit:
    """From the index of each character that the tool counts otherwise, and what it adds for it."""
    unit = OffsetUnit(name, [], [])
    drift = 0
    for index, extra in extra_widths:
        unit.positions.append(index + drift)
        drift += extra
        unit.drifts.append(drift)
    return unit
