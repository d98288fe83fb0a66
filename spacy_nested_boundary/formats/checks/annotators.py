"""One set of mentions from the work of several annotators."""

from collections import Counter

from ...errors import InputError, shorten
from ...records import Mention, Record
from ..options import ReadOptions
from .claims import Claim
from .mentions import clean_mentions, reading_order
from .offsets import check_offsets

# Each annotator's claims on one text, in the order of the file.
Versions = dict[str, list[Claim]]
UNNAMED = "unnamed"


def reconcile(record: Record, versions: Versions, options: ReadOptions) -> Record:
    """Check each annotator's claims, and give the record the mentions that the policy picks."""
    is_wanted = options.annotator is None or options.annotator in versions
    cleaned = {
        name: clean_mentions(
            record.text, check_offsets(record.text, claims, options, from_browser=True), options
        )
        if is_wanted
        else []
        for name, claims in versions.items()
    }
    return choose_mentions(record, cleaned, options)


def choose_mentions(
    record: Record, versions: dict[str, list[Mention]], options: ReadOptions
) -> Record:
    """Apply the policy for several annotators. With no version, the record is unannotated."""
    record.mentions = None
    note, location = options.report.note, record.location
    names = ", ".join(versions)
    if versions and options.annotator is not None and options.annotator not in versions:
        note(
            "skipped", f"annotations of a text that {options.annotator} did not do", location, names
        )
        return record
    if len(versions) > 1 and options.annotator is None and options.annotators == "fail":
        raise InputError(
            f"several annotators did this text: {names}. Choose one with --annotator, or pass "
            "--annotators first, union or majority.",
            location,
        )
    if not versions:
        return record
    record.mentions = _choose(versions, options)
    kept = {mention[:3] for mention in record.mentions}
    if len(versions) > 1:
        policy = (
            f"--annotator {options.annotator}"
            if options.annotator
            else f"--annotators {options.annotators}"
        )
        note("merged", f"text with several annotators, by {policy}", location, names)
    for name, mentions in versions.items():
        for start, end, label, _ in mentions:
            if (start, end, label) not in kept:
                detail = f"{label} {shorten(record.text[start:end])!r} by {name}"
                note("skipped", "mention that the annotators disagree on", location, detail)
    return record


def _choose(versions: dict[str, list[Mention]], options: ReadOptions) -> list[Mention]:
    if options.annotator is not None:
        return versions[options.annotator]
    if options.annotators == "first":
        return next(iter(versions.values()))
    everyones = [mention for mentions in versions.values() for mention in mentions]
    votes = Counter(mention[:3] for mention in everyones)
    needed = len(versions) // 2 + 1 if options.annotators == "majority" else 1
    chosen = {mention[:3]: mention for mention in everyones if votes[mention[:3]] >= needed}
    return sorted(chosen.values(), key=reading_order)
