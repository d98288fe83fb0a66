"""Weigh a passage's annotation against a model that never saw it, and against the rest."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..records import Mention, Record
from .phrases import Stretch, Usage

# With very many other places, a phrase's usage counts for this share of a belief.
_USAGE_WEIGHT = 0.5
# At this many other places, it has half of that weight.
_HALF_WEIGHT_PLACES = 1.0
# A model overlooks many true mentions, so its silence alone is weak evidence against one.
_SILENCE = 0.25
# Annotators and models both waver over edges and omissions more than over labels.
_WEIGHT_OF_KIND = {"wrong_label": 1.0, "wrong_boundary": 0.9, "missed": 0.9, "spurious": 0.9}


class Doubt(NamedTuple):
    weight: float  # From 0 to 1. It ranks, and is no probability.
    kind: str
    annotated: Mention | None
    suggested: Mention | None
    # How the phrase in question is marked in its other places.
    usage: Usage


def find_doubts(
    passage: Record, predicted: Record, elsewhere: dict[Stretch, tuple[int, Usage]]
) -> Iterator[Doubt]:
    """One doubt for each annotated mention, and one for each other that might be missing."""
    annotated = {Mention(*mention[:3]) for mention in passage.mentions or ()}
    beliefs = _beliefs(predicted, elsewhere)
    covered = passage.annotated_labels
    others = {
        mention: belief
        for mention, belief in beliefs.items()
        if mention not in annotated and (covered is None or mention.label in covered)
    }

    def doubt(kind: str, evidence: float, own: Mention | None, other: Mention | None) -> Doubt:
        subject = own or other
        assert subject is not None
        usage = elsewhere.get(subject[:2], (0, Counter()))[1]
        return Doubt(_WEIGHT_OF_KIND[kind] * evidence, kind, own, other, usage)

    explained: set[Mention] = set()
    for mention in sorted(annotated, key=lambda mention: (beliefs.get(mention, 0.0), mention)):
        disbelief = 1 - beliefs.get(mention, 0.0)
        places, usage = elsewhere.get(mention[:2], (0, Counter()))
        silence = _SILENCE + (1 - _SILENCE) * usage[None] / (places + 2 * _HALF_WEIGHT_PLACES)
        rivals = [other for other in others if other not in explained and _rivals(mention, other)]
        rival = max(rivals, key=others.__getitem__, default=None)
        if rival is None or others[rival] < _SILENCE or disbelief < 0.5:
            yield doubt("spurious", disbelief * silence, mention, None)
        else:
            explained.add(rival)
            kind = "wrong_label" if rival[:2] == mention[:2] else "wrong_boundary"
            yield doubt(kind, disbelief * others[rival], mention, rival)
    for mention, belief in others.items():
        if mention not in explained:
            yield doubt("missed", belief, None, mention)


def _beliefs(
    predicted: Record, elsewhere: dict[Stretch, tuple[int, Usage]]
) -> dict[Mention, float]:
    """The model's confidence in each mention, drawn towards how its phrase is marked elsewhere."""
    confidences = {Mention(*m[:3]): m.score or 0.0 for m in predicted.mentions or ()}
    for (start, end), (_, usage) in elsewhere.items():
        for label in filter(None, usage):
            confidences.setdefault(Mention(start, end, label), 0.0)
    beliefs = {}
    for mention, confidence in confidences.items():
        places, usage = elsewhere.get(mention[:2], (0, Counter()))
        weight = _USAGE_WEIGHT * places / (places + _HALF_WEIGHT_PLACES)
        beliefs[mention] = (1 - weight) * confidence + weight * usage[mention.label] / (places or 1)
    return beliefs


def _rivals(annotated: Mention, other: Mention) -> bool:
    """Whether `other` could be what was meant: the same span, or the same label across it."""
    overlaps = other.start < annotated.end and annotated.start < other.end
    return other[:2] == annotated[:2] or (overlaps and other.label == annotated.label)
