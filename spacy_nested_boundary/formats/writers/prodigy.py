"""Prodigy's tasks for `spans.manual`: JSONL with tokens, and spans that point at them."""

import json
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any, TextIO

from ...records import Record
from .span_jsonl import record_to_dict


def write(records: Iterable[Record], file: TextIO) -> None:
    """The records' tokens fit their mentions."""
    for record in records:
        task = record_to_dict(record, tokens=False)
        task["tokens"] = _tokens(record)
        starts = [token["start"] for token in task["tokens"]]
        for span in task.get("spans", ()):
            span["token_start"] = bisect_left(starts, span["start"])
            span["token_end"] = bisect_left(starts, span["end"]) - 1  # Inclusive.
        file.write(json.dumps(task, ensure_ascii=False) + "\n")


def _tokens(record: Record) -> list[dict[str, Any]]:
    """Prodigy draws the tokens and not the text, so line breaks are tokens too."""
    from ..docs import words_and_spaces

    tokens, start = [], 0
    for index, (word, has_space) in enumerate(zip(*words_and_spaces(record), strict=True)):
        end = start + len(word)
        tokens.append({"text": word, "start": start, "end": end, "id": index, "ws": has_space})
        start = end + has_space
    return tokens
