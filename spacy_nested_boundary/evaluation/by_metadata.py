"""Scores for each value of a metadata field."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ..errors import InputError, Location
from ..records import Record
from .counts import Counts
from .pairing import Pair
from .significance import f1_interval

NO_VALUE = "(none)"


def require_field(records: Sequence[Record], field: str) -> None:
    if all(_value(record, field) is None for record in records):
        fields = sorted({key for record in records for key in record.meta})
        location = records[0].location
        raise InputError(
            f"no document has the metadata field {field!r}. "
            + (f"Pass --by with one of: {', '.join(fields)}." if fields else "Leave out --by."),
            location and Location(location.path),
        )


def scores_by(pairs: Sequence[Pair], field: str, seed: int) -> dict[str, Any]:
    groups: defaultdict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        groups[_name(_value(pair.record, field))].append(pair)
    names = sorted(groups, key=lambda name: (name == NO_VALUE, name.isdigit() and len(name), name))
    return {"field": field, "values": {name: _scores(groups[name], seed) for name in names}}


def _value(record: Record, field: str) -> Any:
    return record.meta.get(field, record.id if field == "id" else None)


def _name(value: Any) -> str:
    if value is None:
        return NO_VALUE
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _scores(pairs: Sequence[Pair], seed: int) -> dict[str, Any]:
    correct = sum(len(pair.gold & pair.predicted) for pair in pairs)
    counts = Counts(
        gold=sum(len(pair.gold) for pair in pairs),
        predicted=sum(len(pair.predicted) for pair in pairs),
        found=correct,
        correct=correct,
    )
    return {**counts.to_json(), "documents": len(pairs), "f_interval": f1_interval(pairs, seed)}
