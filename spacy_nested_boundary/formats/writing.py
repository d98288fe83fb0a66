"""Writing records in any of the output formats, whole or not at all."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ..files import atomic_path
from ..records import DEFAULT_SPANS_KEY, Record
from . import columns, docbin, span_jsonl
from .alignment import Misaligned, align
from .report import Report

if TYPE_CHECKING:
    from spacy.language import Language


def write_records(
    records: Iterable[Record],
    path: Path | str,
    *,
    format: str | None = None,
    nlp: "Language | None" = None,
    spans_key: str = DEFAULT_SPANS_KEY,
    misaligned: Misaligned = "split",
    report: Report | None = None,
) -> None:
    path = Path(path)
    format = format or {".spacy": "docbin", ".jsonl": "jsonl"}.get(path.suffix, "columns")
    with atomic_path(path) as scratch:
        if format == "jsonl":
            with scratch.open("w", encoding="utf-8") as file:
                span_jsonl.write(records, file)
            return
        import spacy

        from ..conversion import record_to_doc, word_offsets

        nlp = nlp or spacy.blank("en")
        if format == "docbin":
            scratch.write_bytes(
                docbin.to_bytes(record_to_doc(r, nlp, spans_key=spans_key) for r in records)
            )
        else:
            aligned = (
                align(r, r.tokens or word_offsets(nlp.tokenizer(r.text)), misaligned, Report())
                for r in records
            )
            with scratch.open("w", encoding="utf-8") as file:
                columns.write(aligned, file, Report())
