"""A seeded train, dev and test split that keeps each source document whole."""

import random
from collections.abc import Iterable, Sequence

from ..errors import InputError
from ..records import Record
from .sentences import DOCUMENT_KEY

SPLIT_NAMES = ("train", "dev", "test")


def split_records(
    records: Iterable[Record], shares: Sequence[float], seed: int
) -> dict[str, list[Record]]:
    """Deal out documents in proportion to `shares`, leaving out a part whose share is 0.

    A record that names no source document is one by itself, along with any copies of its text.
    """
    records = list(records)
    documents = list(dict.fromkeys(map(_document, records)))
    wanted = {name: share for name, share in zip(SPLIT_NAMES, shares, strict=False) if share}
    if len(documents) < len(wanted):
        raise InputError(
            f"cannot split {len(documents)} source document(s) into {len(wanted)} parts. "
            "Add documents, or mark where each starts with a -DOCSTART- line."
        )
    random.Random(seed).shuffle(documents)
    names = [name for name, size in _sizes(wanted, len(documents)).items() for _ in range(size)]
    part_of = dict(zip(documents, names, strict=True))
    parts: dict[str, list[Record]] = {name: [] for name in wanted}
    for record in records:
        parts[part_of[_document(record)]].append(record)
    return parts


def _document(record: Record) -> tuple[bool, str]:
    name = record.meta.get(DOCUMENT_KEY)
    return name is None, record.text if name is None else str(name)


def _sizes(shares: dict[str, float], total: int) -> dict[str, int]:
    """At least one document each, and the rest as near to the shares as whole numbers come."""
    exact = {name: total * share / sum(shares.values()) for name, share in shares.items()}
    sizes = {name: max(1, int(size)) for name, size in exact.items()}
    while sum(sizes.values()) < total:
        sizes[max(sizes, key=lambda name: exact[name] - sizes[name])] += 1
    while sum(sizes.values()) > total:
        sizes[max(sizes, key=lambda name: sizes[name])] -= 1
    return sizes
