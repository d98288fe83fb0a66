"""From what a file claims to a record's mentions, by the same rules for every format."""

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
        label = options.rename.get(claim.label, claim.label)
        if claim.label in options.rename:
            options.report.renamed.add(claim.label)
        if not label:
            reason = "dropped by --rename" if claim.label else "without a label"
            note("skipped", f"mention {reason}", claim.location, claim.describe(text))
            continue
        if label != claim.label:
            note("changed", f"label {claim.label} to {label}", claim.location)
        for stretch in _stretches(text, claim, options):
            start, end = _trim(text, *stretch)
            if start == end:
                note("skipped", "empty mention", claim.location, claim.describe(text))
                continue
            if (start, end) != stretch:
                note("trimmed", "space at a mention's edge", claim.location, claim.describe(text))
            if (start, end, label) in mentions:
                note("merged", "duplicate mention", claim.location, claim.describe(text))
            else:
                mentions[start, end, label] = Mention(start, end, label, claim.score)
    return sorted(mentions.values(), key=reading_order)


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
        note("skipped", "discontinuous mention", where, detail)
    else:
        raise InputError(
            f"{detail} is discontinuous. Pass --discontinuous cover, split or drop.", where
        )
