"""One token a line, with a column of IOB2 tags for each level of nesting."""

import tempfile
from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise
from typing import TextIO

from ...errors import InputError, Location
from ...records import Mention, Record
from ..checks.claims import Stretch
from ..checks.mentions import reading_order
from ..io import limits
from ..report import Report
from ..sentences import DOCUMENT_KEY
from ..tags import DOCUMENT_START, OUTSIDE, parse_tag


def write(records: Iterable[Record], file: TextIO, report: Report) -> None:
    """Write IOB2, outer mentions first, from records whose tokens fit their mentions."""
    width = 1
    document: object = None
    # Every line gets as many columns as the deepest sentence needs, known only at the end.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as unpadded:
        for record in records:
            sentences = _tagged_sentences(record, report)
            name = record.meta.get(DOCUMENT_KEY, object() if len(sentences) > 1 else None)
            if name != document or (name is None and document is not None):
                unpadded.write(f"{DOCUMENT_START}\n\n")
                document = object() if name is None else name
            for rows in sentences:
                width = max(width, len(rows[0]) - 1)
                unpadded.writelines("\t".join(row) + "\n" for row in rows)
                unpadded.write("\n")
        unpadded.seek(0)
        for line in unpadded:
            padding = f"\t{OUTSIDE}" * (width - line.count("\t")) if line != "\n" else ""
            file.write(f"{line[:-1]}{padding}\n")


def _tagged_sentences(record: Record, report: Report) -> list[list[list[str]]]:
    tokens = record.tokens or []
    words = [" ".join(record.text[start:end].split()) for start, end in tokens]
    if DOCUMENT_START in words:
        raise InputError(
            f"columns cannot hold the token {DOCUMENT_START}. Write span JSONL instead.",
            record.location,
        )
    if " ".join(words) != record.text:
        report.note("changed", "spacing, which columns do not keep", record.location)
    levels = _levels(record.mentions or [], tokens, record.location)
    rows = [list(row) for row in zip(words, *levels, strict=True)]
    starts = [start for start, _ in tokens]
    breaks = {0, len(rows)}
    for index in (bisect_left(starts, start) for start in record.sentence_starts or ()):
        if index < len(rows) and any(tag.startswith("I-") for tag in rows[index][1:]):
            report.note("merged", "sentences that a mention spans", record.location)
        else:
            breaks.add(index)
    return [rows[start:end] for start, end in pairwise(sorted(breaks))]


def _levels(
    mentions: list[Mention], tokens: list[Stretch], location: Location | None
) -> list[list[str]]:
    starts = [start for start, _ in tokens]
    levels: list[list[str]] = []
    for mention in sorted(mentions, key=reading_order):
        label = mention.label
        words = label.split(" ")
        is_ambiguous = len(words) > 1 and all(parse_tag(word) is not None for word in words[1:])
        if parse_tag(f"B-{label}") != (("B", label),) or not label.isprintable() or is_ambiguous:
            raise InputError(
                f"columns cannot hold the label {label!r}. Change it with --rename.", location
            )
        first, end = bisect_left(starts, mention.start), bisect_left(starts, mention.end)
        level = next((level for level in levels if level[first] == OUTSIDE), None)
        if level is None:
            if len(levels) == limits.MAX_DEPTH:
                raise InputError(
                    f"more than the limit of {limits.MAX_DEPTH} overlapping mentions for columns. "
                    "Write span JSONL instead.",
                    location,
                )
            level = [OUTSIDE] * len(tokens)
            levels.append(level)
        level[first:end] = [f"B-{label}"] + [f"I-{label}"] * (end - first - 1)
    return levels
