"""Predict each passage of a corpus with a model that was trained on the others."""

import random
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..errors import InputError
from ..prediction.loading import find_pipe
from ..prediction.predictor import Predictor, batches
from ..prediction.thresholds import set_threshold
from ..records import Record
from .quick_training import train_quickly

_LOWEST_CONFIDENCE = 0.005
# A model reads its data this many times, within these bounds on the words that it reads in all.
_EPOCHS, _MOST_EPOCHS = 10, 60
_FEWEST_WORDS, _MOST_WORDS = 150_000, 700_000


def predict_held_out(
    passages: Sequence[Record],
    *,
    lang: str,
    folds: int,
    seed: int,
    on_fold: Callable[[int, int], None],
) -> list[Record]:
    """Each passage with a model's mentions, down to a low confidence, in place of its own."""
    order = random.Random(seed).sample(range(len(passages)), len(passages))
    # Those with mentions are dealt first, so that every model has some to learn from.
    order.sort(key=lambda index: not passages[index].mentions)
    predicted = [replace(passage, mentions=[]) for passage in passages]
    folds = min(folds, len(passages))
    for fold in range(folds):
        on_fold(fold + 1, folds)
        held = order[fold::folds]
        rest = [passages[index] for place, index in enumerate(order) if place % folds != fold]
        # Each fold would warn of the same faults in the data.
        with warnings.catch_warnings(action="ignore" if fold else None):
            nlp = train_quickly(rest, lang=lang, words=_words_to_read(rest), seed=seed + fold)
        pipe = find_pipe(nlp)
        set_threshold(pipe, _LOWEST_CONFIDENCE)
        texts = batches((passages[index] for index in held), 1000)
        results = (result for batch in texts for result in Predictor(nlp, pipe.key).predict(batch))
        for index, result in zip(held, results, strict=True):
            if isinstance(result, InputError):
                raise result
            predicted[index] = result
    return predicted


def _words_to_read(passages: Sequence[Record]) -> int:
    words = sum(len(passage.tokens or ()) for passage in passages)
    wanted = min(max(_EPOCHS * words, _FEWEST_WORDS), _MOST_EPOCHS * words)
    return max(min(wanted, _MOST_WORDS), 2 * words)
