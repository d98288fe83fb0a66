"""What a file's offsets count: as the user says, or checked against the edges of words."""

import re
from collections import Counter
from functools import partial

from ...errors import InputError, shorten
from ...records import Record
from ..options import ReadOptions
from .claims import Claim, Stretch
from .offsets import INCLUSIVE_ENDS, same_text

# Scripts that put no space between words, or before particles, say nothing about offsets.
_SPACED_LETTER = r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\uffff]"
_INSIDE_WORD = re.compile(_SPACED_LETTER * 2)
_MISCOUNTED = re.compile("[\r\u0300-\u036f\U00010000-\U0010ffff]")
_WORD = re.compile(r"\S+")
_SAMPLE_MENTIONS = 200
_ENOUGH_WITHOUT_A_CAUSE = 10


class OffsetConvention:
    """Sees the claims of one file's records in turn, and then must be told to `judge`."""

    def __init__(self, options: ReadOptions, *, from_browser: bool = False) -> None:
        self._from_browser = from_browser
        self._options = options
        self._is_decided = False
        self._counts: Counter[str] = Counter()
        self._example: tuple[Claim, str] | None = None

    def to_characters(self, record: Record, claims: list[Claim]) -> list[Claim]:
        if self._options.offsets == "inclusive":
            return [INCLUSIVE_ENDS.convert(claim) for claim in claims]
        if self._options.offsets == "words":
            words, is_inclusive = _words(record), self._options.token_ends == "inclusive"
            place = partial(place_on_tokens, places=words, options=self._options)
            return [moved for claim in claims for moved in place(claim, is_inclusive=is_inclusive)]
        if self._options.offsets == "characters":
            return claims
        text, counts = record.text, self._counts
        quoted = [(claim.quote, *claim.fragments[0]) for claim in claims if claim.quote]
        for quote, start, end in quoted:
            counts["quoted inclusive"] += end < len(text) and quote == text[start : end + 1]
            counts["quoted exclusive"] += quote == text[start:end]
        is_inclusive = counts["quoted inclusive"] > max(1, counts["quoted exclusive"])
        if is_inclusive and claims and not quoted:
            reason = "inclusive ends, as quoted mentions have"
            self._options.report.note("assumed", reason, record.location)
            return [INCLUSIVE_ENDS.convert(claim) for claim in claims]
        # A browser's miscounts are put right later, text by text.
        if not (self._is_decided or (self._from_browser and _MISCOUNTED.search(text))):
            self._tally(record, claims)
            if self._counts["unquoted"] >= _SAMPLE_MENTIONS:
                self.judge()
        return claims

    def judge(self) -> None:
        """Refuse offsets without quotes that make little sense as they stand."""
        if self._is_decided or self._example is None:
            return
        self._is_decided = True
        counts, (claim, shown) = self._counts, self._example
        total, cutting = counts["unquoted"], counts["cuts"]
        # Where words have no edges, mentions of one character still show inclusive ends.
        fits_inclusive = counts["inclusive"] >= 0.9 * total
        is_one_short = fits_inclusive and counts["empty"] >= max(3, total / 50)
        if 2 * cutting <= total and not is_one_short:
            return
        if fits_inclusive:
            cause, fix = "The ends seem to be inclusive", "--offsets inclusive"
        elif counts["words"] == total:
            cause, fix = "The offsets seem to count words", "--offsets words"
        else:
            cause, fix = "The offsets may be of another version of the text", ""
        if total < 2 or not (fix or 4 * cutting > 3 * total >= 3 * _ENOUGH_WITHOUT_A_CAUSE):
            reason = f"that mentions which cut words are meant so (see {fix or '--offsets'})"
            self._options.report.note("assumed", reason, claim.location, shown)
            return
        raise InputError(
            f"{cutting + counts['empty']} of {total} mentions cut a word or are empty, such as "
            f"{shown}. {cause}. {f'Pass {fix}' if fix else 'Correct them'}, or pass --offsets "
            "characters if they are right.",
            claim.location,
        )

    def _tally(self, record: Record, claims: list[Claim]) -> None:
        text, counts = record.text, self._counts
        doubtful = (claim for claim in claims if claim.quote != text[slice(*claim.fragments[0])])
        claims = list({claim.fragments: claim for claim in doubtful}.values())
        if not claims:
            return
        words = _words(record)
        edges = {edge for token in record.tokens or () for edge in token}

        def cuts(*offsets: int) -> bool:
            return any(i and i not in edges and _INSIDE_WORD.match(text, i - 1) for i in offsets)

        for claim in claims:
            start, end = claim.fragments[0]
            if claim.quote is not None:
                self._refuse_quoted_words(claim, text, words)
                continue
            counts["unquoted"] += 1
            counts["empty"] += start == end
            goes_on = bool(text[end : end + 1].strip())
            counts["inclusive"] += goes_on and not cuts(start, end + 1)
            counts["words"] += end <= len(words) and len(words) > 1
            if start == end or cuts(start, end):
                counts["cuts"] += start != end
                self._example = self._example or (claim, claim.describe(text))

    def _refuse_quoted_words(self, claim: Claim, text: str, words: list[Stretch]) -> None:
        (start, end), quote = claim.fragments[0], claim.quote or ""
        if not 0 <= start < len(words) or quote == text[start : end + 1]:
            return
        lasts = words[max(start, end - 1) : end + 1]
        fits_words = any(same_text(text[words[start][0] : last], quote) for _, last in lasts)
        if fits_words and end - start < len(quote) - 2 and self._options.invalid == "fail":
            raise InputError(
                f"the offsets {start}-{end} of {shorten(quote)!r} seem to count words. "
                "Pass --offsets words.",
                claim.location,
            )


def place_on_tokens(
    claim: Claim, places: list[Stretch], options: ReadOptions, *, is_inclusive: bool
) -> list[Claim]:
    """A claim that counts tokens as one that counts characters, or none if it does not fit."""
    start, end = claim.fragments[0]
    last = end if is_inclusive else end - 1
    if 0 <= start <= last < len(places):
        return [claim._replace(fragments=((places[start][0], places[last][1]),))]
    options.reject_mention(
        f"the {claim.label} mention at tokens {start}-{end} does not fit {len(places)} tokens "
        f"(counting from 0, with {'inclusive' if is_inclusive else 'exclusive'} ends; see "
        "--token-ends)",
        claim.location,
    )
    return []


def _words(record: Record) -> list[Stretch]:
    return record.tokens or [word.span() for word in _WORD.finditer(record.text)]
