"""Explain each unmatched mention as one of four kinds of error."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from ..records import Mention
from .pairing import Pair

KINDS = ("missed", "spurious", "wrong_label", "wrong_boundary")


class Mistake(NamedTuple):
    kind: str
    gold: Mention | None
    predicted: Mention | None


def find_mistakes(pair: Pair) -> list[Mistake]:
    """Every unmatched mention is in exactly one mistake. The nearest misses are paired first."""
    gold = set(pair.gold - pair.predicted)
    predicted = set(pair.predicted - pair.gold)
    mistakes = []
    for kind, shared in [
        ("wrong_label", attrgetter("start", "end")),
        ("wrong_boundary", attrgetter("label", "end")),
        ("wrong_boundary", attrgetter("label", "start")),
        ("wrong_boundary", attrgetter("label")),
    ]:
        for wanted, given in list(_overlapping(gold, predicted, shared)):
            mistakes.append(Mistake(kind, wanted, given))
            gold.remove(wanted)
            predicted.remove(given)
    mistakes += [Mistake("missed", mention, None) for mention in sorted(gold)]
    mistakes += [Mistake("spurious", None, mention) for mention in sorted(predicted)]
    return mistakes


def _overlapping(
    gold: set[Mention], predicted: set[Mention], shared: Callable[[Mention], Hashable]
) -> Iterator[tuple[Mention, Mention]]:
    """Pair, left to right and one to one, mentions that overlap and agree on `shared`."""
    queues: defaultdict[Hashable, deque[Mention]] = defaultdict(deque)
    for mention in sorted(predicted):
        queues[shared(mention)].append(mention)
    for mention in sorted(gold):
        queue = queues[shared(mention)]
        while queue and queue[0].end <= mention.start:
            queue.popleft()
        if queue and queue[0].start < mention.end:
            yield mention, queue.popleft()


def count_mistakes(pairs: Iterable[Pair]) -> dict[str, Any]:
    """Count errors by kind, and tabulate gold against predicted labels on identical spans."""
    kinds = dict.fromkeys(KINDS, 0)
    # None stands for no mention on that span.
    cells: Counter[tuple[str | None, str | None]] = Counter()
    for pair in pairs:
        cells.update((mention.label, mention.label) for mention in pair.gold & pair.predicted)
        for kind, gold, predicted in find_mistakes(pair):
            kinds[kind] += 1
            if gold and predicted and kind == "wrong_label":
                cells[gold.label, predicted.label] += 1
                continue
            if gold:
                cells[gold.label, None] += 1
            if predicted:
                cells[None, predicted.label] += 1
    labels = [*sorted({label for cell in cells for label in cell if label is not None}), None]
    matrix = [[cells[row, column] for column in labels] for row in labels]
    return {"errors": kinds, "confusion": {"labels": labels, "counts": matrix}}
