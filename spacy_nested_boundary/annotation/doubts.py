"""Weigh a passage's annotation against a model that never saw it, and against the rest.

Each mention, annotated or not, gets log odds from the model's confidence and from how its phrase
is marked elsewhere. A change is as doubtful as the odds that it would gain. The constants are
rounded from a logistic regression on errors planted in the dev sets of LitBank and GermEval.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..records import Mention, Record
from .phrases import Stretch, Usage

# A model is not to be believed beyond these.
_LEAST_CONFIDENCE, _MOST_CONFIDENCE = 0.003, 0.999
# The confidence in a mention that the model overlooks, but which is marked everywhere else.
_CONFIDENCE_FROM_USAGE = 0.5
_EVIDENCE_WEIGHT = 0.55
_PRIOR_OF_KIND = {"wrong_label": -5.0, "wrong_boundary": -5.0, "missed": -3.2, "spurious": -6.2}
# An annotator's edge slips by a token or so, where a model's is often a whole clause off.
_DISTANCE_WEIGHT = 1.8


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
    odds = _log_odds(annotated, predicted, elsewhere)
    covered = passage.annotated_labels
    others = [m for m in odds if m not in annotated and (covered is None or m.label in covered)]
    starts = [start for start, _ in passage.tokens or ()]

    def doubt(kind: str, own: Mention | None, other: Mention | None) -> Doubt:
        gain = (odds[other] if other else 0) - (odds[own] if own else 0)
        logit = _PRIOR_OF_KIND[kind] + _EVIDENCE_WEIGHT * gain
        if own and other:
            logit -= _DISTANCE_WEIGHT * math.log(max(_tokens_moved(own, other, starts), 1))
        subject = own or other
        assert subject is not None
        _, usage = elsewhere.get(subject[:2], (0, Counter()))
        return Doubt(1 / (1 + math.exp(-logit)), kind, own, other, usage)

    for mention in sorted(annotated, key=lambda mention: (odds[mention], mention)):
        changes = [
            doubt(kind, mention, other)
            for other in others
            if odds[other] > odds[mention] and (kind := _kind_of_change(mention, other))
        ]
        likeliest = max([doubt("spurious", mention, None), *changes], key=lambda d: d.weight)
        if likeliest.suggested:
            others.remove(likeliest.suggested)
        yield likeliest
    for mention in others:
        yield doubt("missed", None, mention)


def _log_odds(
    annotated: set[Mention], predicted: Record, elsewhere: dict[Stretch, tuple[int, Usage]]
) -> dict[Mention, float]:
    confidences = dict.fromkeys(annotated, 0.0)
    for (start, end), (_, usage) in elsewhere.items():
        confidences.update({Mention(start, end, label): 0.0 for label in usage if label})
    confidences.update({Mention(*m[:3]): m.score or 0.0 for m in predicted.mentions or ()})
    odds = {}
    for mention, confidence in confidences.items():
        places, usage = elsewhere.get(mention[:2], (0, Counter()))
        alike = usage[mention.label]
        least = max(_LEAST_CONFIDENCE, _CONFIDENCE_FROM_USAGE * (alike / (places + 1)) ** 2)
        chance = min(max(confidence, least), _MOST_CONFIDENCE)
        odds[mention] = math.log(chance / (1 - chance) * (1 + alike) / (1 + places - alike))
    return odds


def _kind_of_change(annotated: Mention, other: Mention) -> str | None:
    """None if `other` cannot be what was meant by `annotated`."""
    if other[:2] == annotated[:2]:
        return "wrong_label"
    overlaps = other.start < annotated.end and annotated.start < other.end
    return "wrong_boundary" if overlaps and other.label == annotated.label else None


def _tokens_moved(first: Mention, second: Mention, starts: list[int]) -> int:
    edges = (first.start, second.start), (first.end, second.end)
    return sum(abs(bisect_left(starts, a) - bisect_left(starts, b)) for a, b in edges)
