"""The errors as the rows of a table."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..formats.writers.mention_rows import (
    CONTEXT_COLUMNS,
    Rows,
    context_cells,
    metadata_cells,
    record_name,
)
from ..records import Mention
from .mistakes import find_mistakes
from .pairing import Pair

_PARTS = ("label", "text", "start", "end")
_COLUMNS = (
    *("kind", "score"),
    *(f"{side}_{part}" for side in ("gold", "predicted") for part in _PARTS),
    *(*CONTEXT_COLUMNS, "file", "line"),
)


def error_rows(pairs: Iterable[Pair]) -> Rows:
    """The most confident errors first, and those without a confidence last."""
    rows = [row for pair in pairs for row in _rows(pair)]
    rows.sort(key=lambda row: (row["score"] is None, -(row["score"] or 0)))
    return Rows(rows, first=("id",), last=_COLUMNS)


def _rows(pair: Pair) -> Iterator[dict[str, Any]]:
    record = pair.record
    for kind, gold, predicted in find_mistakes(pair):
        mentions = [mention for mention in (gold, predicted) if mention]
        start, end = min(m.start for m in mentions), max(m.end for m in mentions)
        yield {
            "id": record_name(record, pair.number),
            **metadata_cells(record, taken=("id", *_COLUMNS)),
            "kind": kind,
            "score": predicted and pair.confidences.get(predicted),
            **_side("gold", gold, record.text),
            **_side("predicted", predicted, record.text),
            **context_cells(record.text, start, end),
            "file": record.location and str(record.location.path),
            "line": record.location and record.location.line,
        }


def _side(side: str, mention: Mention | None, text: str) -> dict[str, Any]:
    if mention is None:
        return {f"{side}_{part}": None for part in _PARTS}
    values = (mention.label, text[mention.start : mention.end], mention.start, mention.end)
    return {f"{side}_{part}": value for part, value in zip(_PARTS, values, strict=True)}
