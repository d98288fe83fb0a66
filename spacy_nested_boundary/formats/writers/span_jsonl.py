"""Text with character spans, one JSON object a line. Predictions are written in this format."""

import json
from collections.abc import Iterable
from typing import Any, TextIO

from ...records import Record


def record_to_dict(record: Record, *, tokens: bool = True) -> dict[str, Any]:
    """One line of span JSONL. `tokens=False` leaves out the tokens and the sentence starts."""
    item: dict[str, Any] = {} if record.id is None else {"id": record.id}
    item["text"] = record.text
    if record.mentions is not None:
        item["spans"] = [
            {"start": start, "end": end, "label": label, "text": record.text[start:end]}
            | ({} if score is None else {"score": score})
            for start, end, label, score in record.mentions
        ]
    if tokens and record.tokens is not None:
        item["tokens"] = [list(token) for token in record.tokens]
    if tokens and record.sentence_starts is not None:
        item["sentence_starts"] = record.sentence_starts
    if record.annotated_labels is not None:
        item["annotated_labels"] = record.annotated_labels
    if record.meta:
        item["meta"] = record.meta
    return item


def write(records: Iterable[Record], file: TextIO) -> None:
    for record in records:
        file.write(json.dumps(record_to_dict(record), ensure_ascii=False) + "\n")
