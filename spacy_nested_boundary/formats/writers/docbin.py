"""spaCy's DocBin. spaCy is imported only once one is written."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, BinaryIO

from ...errors import InputError
from ...records import Record
from ..checks.alignment import Misaligned
from ..report import Report

if TYPE_CHECKING:
    from spacy.language import Language


def write(
    records: Iterable[Record],
    file: BinaryIO,
    nlp: "Language",
    spans_key: str,
    misaligned: Misaligned,
    report: Report,
) -> None:
    from spacy.tokens import DocBin

    from ..docs import record_to_doc

    doc_bin = DocBin(attrs=["NORM", "SENT_START"], store_user_data=True)
    for record in records:
        doc = record_to_doc(record, nlp, spans_key=spans_key, misaligned=misaligned, report=report)
        try:
            doc_bin.add(doc)
        except (OverflowError, TypeError, ValueError) as error:
            raise InputError(
                f"DocBin cannot hold this document's id or meta ({error}). Make it a string.",
                record.location,
            ) from None
    file.write(doc_bin.to_bytes())
