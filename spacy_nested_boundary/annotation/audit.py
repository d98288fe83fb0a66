"""Find the likely errors in annotated records."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from spacy.language import Language

from ..errors import InputError
from ..formats import Report
from ..formats.checks.alignment import align
from ..formats.docs import blank_pipeline, tokenize, word_offsets
from ..formats.writers.mention_rows import CONTEXT_COLUMNS, Rows, context_cells, record_name
from ..records import Mention, Record
from .doubts import Doubt, find_doubts
from .held_out import predict_held_out
from .passages import Passage, cut_passages
from .phrases import PhraseUsage

_PASSAGE_TOKENS = 100
_LOWEST_DOUBT = 0.03
_COLUMNS = (
    *("id", "start", "end", "text", "label", "suggested", "doubt", "kind"),
    *("suggested_start", "suggested_end", "suggested_text", "elsewhere"),
    *(*CONTEXT_COLUMNS, "file", "line"),
)


class Finding(NamedTuple):
    number: int  # The record's place in the data, from 1.
    record: Record
    doubt: Doubt  # Its offsets are those of the whole record.


def audit_records(
    records: Sequence[Record],
    *,
    lang: str,
    folds: int,
    seed: int,
    report: Report,
    on_fold: Callable[[int, int], None] = lambda *_: None,
) -> list[Finding]:
    """The most doubtful first. `on_fold` is told each model's number, and how many there are."""
    numbered = list(_passages(records, blank_pipeline(lang, fine=True), report))
    passages = [passage.record for _, passage in numbered]
    if sum(bool(passage.mentions) for passage in passages) < 2:
        raise InputError(
            "an audit compares passages with each other, and fewer than two have mentions. "
            "Give more annotated data, or name the spans key or layer with --layer.",
            records[0].location if records else None,
        )
    predictions = predict_held_out(passages, lang=lang, folds=folds, seed=seed, on_fold=on_fold)
    usage = PhraseUsage(passages)
    findings = [
        Finding(number, records[number - 1], _shifted(doubt, start))
        for (number, (passage, start)), predicted in zip(numbered, predictions, strict=True)
        for doubt in find_doubts(passage, predicted, usage.elsewhere(passage))
        if doubt.weight >= _LOWEST_DOUBT
    ]
    return sorted(findings, key=lambda finding: -finding.doubt.weight)


def finding_rows(findings: Sequence[Finding]) -> Rows:
    return Rows(map(_row, findings), first=_COLUMNS)


def _passages(
    records: Sequence[Record], nlp: Language, report: Report
) -> Iterator[tuple[int, Passage]]:
    for number, record in enumerate(records, 1):
        if record.mentions is None:
            report.note("skipped", "unannotated document", record.location)
            continue
        # In the model's own tokens, so that a phrase is the same wherever it stands.
        tokenized = align(
            record, word_offsets(tokenize(record, nlp), record.text), "split", Report()
        )
        for passage in cut_passages(tokenized, nlp, _PASSAGE_TOKENS):
            if passage.record.tokens:
                yield number, passage


def _shifted(doubt: Doubt, offset: int) -> Doubt:
    def shift(mention: Mention | None) -> Mention | None:
        return mention and mention._replace(start=mention.start + offset, end=mention.end + offset)

    return doubt._replace(annotated=shift(doubt.annotated), suggested=shift(doubt.suggested))


def _row(finding: Finding) -> dict[str, Any]:
    number, record, (weight, kind, annotated, suggested, usage) = finding
    subject = annotated or suggested
    assert subject is not None
    counts = (f"{label or 'unmarked'} {count}" for label, count in usage.most_common())
    values = (
        record_name(record, number),
        subject.start,
        subject.end,
        record.text[subject.start : subject.end],
        annotated and annotated.label,
        suggested and suggested.label,
        round(weight, 4),
        kind,
        suggested and suggested.start,
        suggested and suggested.end,
        suggested and record.text[suggested.start : suggested.end],
        ", ".join(counts) or None,
        *context_cells(record.text, subject.start, subject.end).values(),
        record.location and str(record.location.path),
        record.location and record.location.line,
    )
    return dict(zip(_COLUMNS, values, strict=True))
