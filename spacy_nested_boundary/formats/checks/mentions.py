"""From what a file claims to a record's mentions, by the same rules for every format."""

import unicodedata
from collections.abc import Iterable, Iterator

from ...errors import InputError
from ...records import Mention, Record
from ..options import ReadOptions
from .claims import Claim, Stretch
from .offsets import check_offsets


def reading_order(mention: Mention) -> tuple[int, int, str]:
    """The sort key of mentions: by start, longest first."""
    return mention.start, -mention.end, mention.label


def annotate(record: Record, claims: list[Claim], options: ReadOptions) -> Record:
    """Check the claims, and give them to the record as unique, sorted mentions."""
    record.mentions = clean_mentions(
        record.text, check_offsets(record.text, claims, options), options
    )
    return record


def clean_mentions(text: str, claims: Iterable[Claim], options: ReadOptions) -> list[Mention]:
    """Rename, join, trim and merge claims whose offsets have been checked."""
    note = options.report.note
    mentions: dict[tuple[int, int, str], Mention] = {}
    for claim in claims:
        if not (label := _final_label(text, claim, options)):
            continue
        for stretch in _stretches(text, claim, options):
            start, end = _trim(text, *stretch)
            if start == end:
                options.report.lose_mention("empty mention", claim.location, claim.describe(text))
                continue
            if (start, end) != stretch:
                note("trimmed", "space at a mention's edge", claim.location, claim.describe(text))
            if (start, end, label) in mentions:
                note("merged", "duplicate mention", claim.location, claim.describe(text))
            else:
                mentions[start, end, label] = Mention(start, end, label, claim.score)
    return sorted(mentions.values(), key=reading_order)


def normal_label(label: str) -> str:
    """macOS and some keyboards write an accent apart from its letter; it is still one label."""
    return unicodedata.normalize("NFC", label)


def _final_label(text: str, claim: Claim, options: ReadOptions) -> str:
    report, label = options.report, normal_label(claim.label)
    if label != claim.label:
        report.note("changed", "label to its composed Unicode form", claim.location, label)
    old = (
        next((old for old in options.rename if normal_label(old) == label), None)
        if options.rename
        else None
    )
    if old is None:
        if not label:
            report.lose_mention("mention without a label", claim.location, claim.describe(text))
        return label
    report.renamed.add(old)
    new = normal_label(options.rename[old])
    if not new:
        report.note("skipped", "mention dropped by --rename", claim.location, claim.describe(text))
    elif new != label:
        report.note("changed", f"label {label} to {new}", claim.location)
    return new


def _trim(text: str, start: int, end: int) -> Stretch:
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return start, end


def _stretches(text: str, claim: Claim, options: ReadOptions) -> Iterator[Stretch]:
    if len(claim.fragments) == 1:
        yield claim.fragments[0]
        return
    pieces: list[Stretch] = []
    for start, end in sorted(claim.fragments):
        if pieces and not text[pieces[-1][1] : start].strip():
            pieces[-1] = (pieces[-1][0], max(end, pieces[-1][1]))
        else:
            pieces.append((start, end))
    note, where, detail = options.report.note, claim.location, claim.describe(text)
    if len(pieces) == 1:
        note("merged", "fragments with only space between them", where, detail)
        yield pieces[0]
    elif options.discontinuous == "cover":
        note("merged", "discontinuous mention into one span (see --discontinuous)", where, detail)
        yield pieces[0][0], pieces[-1][1]
    elif options.discontinuous == "split":
        note("changed", "discontinuous mention into one for each fragment", where, detail)
        yield from pieces
    elif options.discontinuous == "drop":
        options.report.lose_mention("discontinuous mention", where, detail)
    else:
        raise InputError(
            f"{detail} is discontinuous. Pass --discontinuous cover, split or drop.", where
        )
