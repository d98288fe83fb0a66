"""Line up gold and predicted documents, and decide which mentions are scored."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from ..errors import InputError
from ..records import Mention, Record

EXCERPT_CHARACTERS = 25


class Pair(NamedTuple):
    """One annotated document. Both sides are free of scores, so mentions compare as triples."""

    record: Record
    number: int  # Its place in the gold data, from 1.
    gold: frozenset[Mention]
    predicted: frozenset[Mention]
    confidences: dict[Mention, float]


@dataclass
class Pairing:
    pairs: list[Pair]
    # How many documents or mentions were not taken as they came, by reason.
    adjustments: Counter[str]


def pair_records(gold: Iterable[Record], predicted: Iterable[Record]) -> Pairing:
    """Pair documents by position. Their texts must be the same to the character."""
    pairs = []
    adjustments: Counter[str] = Counter()
    for number, (reference, output) in enumerate(zip_longest(gold, predicted), start=1):
        if reference is None or output is None:
            lacking = "gold data ends" if reference is None else "predictions end"
            extra = reference or output
            raise InputError(
                f"the {lacking} before this document (number {number}). "
                "Give the same documents, in the same order, on both sides.",
                extra.location if extra else None,
            )
        _require_same_text(reference, output, number)
        if reference.mentions is None:
            adjustments["unannotated_documents"] += 1
        else:
            pairs.append(_pair(reference, output, number, adjustments))
    return Pairing(pairs, +adjustments)


def _pair(reference: Record, output: Record, number: int, adjustments: Counter[str]) -> Pair:
    gold = frozenset(_triple(mention) for mention in reference.mentions or [])
    kept = output.mentions or []
    if reference.annotated_labels is not None:
        kept = [m for m in kept if m.label in reference.annotated_labels or _triple(m) in gold]
    triples = list(map(_triple, kept))
    predicted = frozenset(triples)
    confidences: dict[Mention, float] = {}
    for mention, triple in zip(kept, triples, strict=True):
        if mention.score is not None:
            confidences[triple] = max(mention.score, confidences.get(triple, mention.score))
    adjustments["documents_without_output"] += output.mentions is None
    adjustments["predictions_of_unannotated_labels"] += len(output.mentions or []) - len(kept)
    adjustments["repeated_predictions"] += len(kept) - len(predicted)
    return Pair(reference, number, gold, predicted, confidences)


def _triple(mention: Mention) -> Mention:
    return mention if mention.score is None else Mention(*mention[:3])


def _require_same_text(reference: Record, output: Record, number: int) -> None:
    if reference.text == output.text:
        return
    characters = zip_longest(reference.text, output.text)
    offset = next(index for index, (left, right) in enumerate(characters) if left != right)
    excerpt = slice(max(0, offset - EXCERPT_CHARACTERS), offset + EXCERPT_CHARACTERS)
    wanted, given = (_describe(side.text, offset) for side in (reference, output))
    source = f" at {reference.location}" if reference.location else ""
    raise InputError(
        f"the text of document {number} differs from the gold text{source}, first at character "
        f"{offset} ({wanted} against {given}):\n"
        f"  gold:      {reference.text[excerpt]!r}\n"
        f"  predicted: {output.text[excerpt]!r}\n"
        "Mentions are compared by character offset, so predict on the gold texts, in their order.",
        output.location,
    )


def _describe(text: str, offset: int) -> str:
    # The code point tells apart characters that look alike.
    return f"{text[offset]!r} U+{ord(text[offset]):04X}" if offset < len(text) else "the end"
