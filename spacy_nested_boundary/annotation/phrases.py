"""How each phrase that is marked somewhere in a corpus is marked everywhere else."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ..records import Record

Phrase = tuple[str, ...]
Stretch = tuple[int, int]
# For each label, or None for no mention, the number of places.
Usage = Counter[str | None]

_MAX_TOKENS = 8


class PhraseUsage:
    def __init__(self, passages: Sequence[Record]) -> None:
        """Each of `passages` has tokens that fit its mentions."""
        self._marked: set[Phrase] = set()
        for passage in passages:
            labels = _labels_by_stretch(passage)
            self._marked.update(phrase for place, phrase in _phrases(passage) if place in labels)
        self._places: Counter[Phrase] = Counter()
        self._usage: defaultdict[Phrase, Usage] = defaultdict(Counter)
        for passage in passages:
            for _, phrase, own in self._marked_phrases(passage):
                self._places[phrase] += 1
                self._usage[phrase].update(own)

    def elsewhere(self, passage: Record) -> dict[Stretch, tuple[int, Usage]]:
        """For each marked phrase in `passage`, its number of other places and their labels."""
        return {
            place: (self._places[phrase] - 1, self._usage[phrase] - Counter(own))
            for place, phrase, own in self._marked_phrases(passage)
            if self._places[phrase] > 1
        }

    def _marked_phrases(
        self, passage: Record
    ) -> Iterator[tuple[Stretch, Phrase, Sequence[str | None]]]:
        labels = _labels_by_stretch(passage)
        # Where only some labels were looked for, a phrase without one proves nothing.
        unmarked = [None] if passage.annotated_labels is None else []
        for place, phrase in _phrases(passage):
            if phrase in self._marked and (own := labels.get(place, unmarked)):
                yield place, phrase, own


def _labels_by_stretch(passage: Record) -> dict[Stretch, list[str]]:
    labels: dict[Stretch, list[str]] = {}
    for start, end, label, _ in passage.mentions or ():
        labels.setdefault((start, end), []).append(label)
    return labels


def _phrases(passage: Record) -> Iterator[tuple[Stretch, Phrase]]:
    tokens = passage.tokens or []
    words = tuple(passage.text[start:end] for start, end in tokens)
    for first, (start, _) in enumerate(tokens):
        for last in range(first, min(first + _MAX_TOKENS, len(tokens))):
            yield (start, tokens[last][1]), words[first : last + 1]
