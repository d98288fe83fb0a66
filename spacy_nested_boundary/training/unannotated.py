"""Tell documents that nobody has annotated from documents that have no mentions."""

from collections.abc import Iterable
from itertools import groupby

_LEAST_DOCUMENTS = 10
_USUAL_EMPTY_SHARE = 0.6
# Text with this many mentions in a stretch of its length is seldom without any.
_EXPECTED_MENTIONS = 2.0


def suspect_empty_documents(documents: Iterable[tuple[int, int]]) -> int:
    """How many documents have no mentions, if they look unannotated, and else 0.

    `documents` gives the length and the number of mentions of each, in the file's order. The
    empty ones are suspect if they are most of all, and either come in one block or are long
    enough for the others' rate of mentions to show in them.
    """
    documents = [(length, count) for length, count in documents if length]
    empty = [length for length, count in documents if not count]
    if (
        not max(_LEAST_DOCUMENTS, _USUAL_EMPTY_SHARE * len(documents))
        <= len(empty)
        < len(documents)
    ):
        return 0
    rate = sum(count for _, count in documents) / sum(size for size, count in documents if count)
    runs = groupby(documents, key=lambda document: not document[1])
    longest_run = max(sum(1 for _ in run) for is_empty, run in runs if is_empty)
    is_suspect = rate * sum(empty) >= _EXPECTED_MENTIONS * len(empty) or 2 * longest_run > len(
        empty
    )
    return len(empty) * is_suspect
