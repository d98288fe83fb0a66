"""A list of labelled phrases, found in text as a feature for the encoder."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import srsly
from spacy.strings import hash_string  # type: ignore[attr-defined]
from thinc.api import Model, deserialize_attr, serialize_attr

from ..errors import InputError
from ..spelling import plain_words

# A word may begin a phrase, end it, be all of it, and lie in it.
ROLES = 4


class TermIndex:
    """Phrases match in any case and spelling, and may overlap. `labels` fixes the features."""

    def __init__(
        self, terms: Iterable[Sequence[str]] = (), labels: Sequence[str] | None = None
    ) -> None:
        self.terms = sorted({(phrase, label) for phrase, label in terms})
        found = {label for _, label in self.terms}
        self.labels = sorted(found) if labels is None else list(labels)
        if unknown := sorted(found - set(self.labels)):
            raise InputError(
                f"the term list has the labels {unknown}, and the model was trained with terms "
                f"labelled {self.labels}. Rename them, or train again with this list."
            )
        self._phrases: dict[tuple[int, ...], set[int]] = defaultdict(set)
        self._lengths: dict[int, set[int]] = defaultdict(set)  # by first word
        for phrase, label in self.terms:
            words = [word for token in phrase.split() for word in plain_words(token)]
            if key := tuple(hash_string(word.lower()) for word in words):
                self._phrases[key].add(self.labels.index(label))
                self._lengths[key[0]].add(len(key))

    def features(self, words: np.ndarray, lengths: Sequence[int], hidden: float = 0) -> np.ndarray:
        """(words, labels * ROLES) for documents of `lengths` lower-case words, end to end.

        Each match is left out with the probability `hidden`.
        """
        roles = np.zeros((len(words), len(self.labels), ROLES), dtype=bool)
        keys, limits = words.tolist(), np.repeat(np.cumsum(lengths), lengths).tolist()
        for start, key in enumerate(keys):
            for length in self._lengths.get(key, ()):
                end = start + length
                labels = self._phrases.get(tuple(keys[start:end])) if end <= limits[start] else None
                if labels and not (hidden and np.random.random() < hidden):
                    for label in labels:
                        roles[start, label, 0] = roles[end - 1, label, 1] = True
                        roles[start, label, 2] |= length == 1
                        roles[start:end, label, 3] = True
        return roles.reshape(len(words), len(self.labels) * ROLES)


def replace_terms(model: Model, terms: Sequence[Sequence[str]]) -> None:
    encoders = [node for node in model.walk() if getattr(node.attrs.get("terms"), "labels", None)]
    if not encoders:
        raise InputError(
            "the model was trained without a term list, so it has not learned to weigh one. "
            "Train it again with --terms."
        )
    for encoder in encoders:
        encoder.attrs["terms"] = TermIndex(terms, encoder.attrs["terms"].labels)


@serialize_attr.register(TermIndex)
def _serialize(_: Any, index: TermIndex, name: str, model: Model) -> bytes:
    return srsly.msgpack_dumps({"terms": index.terms, "labels": index.labels})


@deserialize_attr.register(TermIndex)
def _deserialize(_: TermIndex, data: bytes, name: str, model: Model) -> TermIndex:
    return TermIndex(**srsly.msgpack_loads(data))
