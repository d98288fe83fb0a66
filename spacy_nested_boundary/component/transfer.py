"""Start training from another pipeline's weights, under other labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from ..errors import InputError
from ..training.gold import align_gold

_SAMPLE_SIZE = 500
_LOWEST_CONFIDENCE = 0.1


def take_weights(pipe: Any, source: Any, examples: Iterable[Example]) -> None:
    """Give `pipe` the weights of `source`. Each label starts as the old one most like it."""
    pipe.model.set_dim("nO", len(source.labels), force=True)
    try:
        pipe.model.from_bytes(source.model.to_bytes())
    except (ValueError, RuntimeError, TypeError) as error:
        raise InputError(
            "start_from needs the same model as the pipeline that it names. Copy the model's "
            f"sections from that pipeline's config.cfg. ({str(error).strip()[:200]})"
        ) from error
    sample = list(islice({id(example): example for example in examples}.values(), _SAMPLE_SIZE))
    pipe.model.shims[0].select_labels(_likest_labels(pipe, source, sample))
    pipe.model.set_dim("nO", len(pipe.labels), force=True)
    for layer in pipe.model.walk():
        if "sources" in layer.attrs:
            layer.attrs["sources"].add_terms(layer)


def _likest_labels(pipe: Any, source: Any, examples: Sequence[Example]) -> list[int | None]:
    """The source's label of the same name, else the one that it gives most of those mentions."""
    votes: dict[str, Counter[int]] = defaultdict(Counter)
    docs = [Doc(source.vocab, words=[token.text for token in eg.predicted]) for eg in examples]
    for example, proposal in zip(examples, source.propose(docs, _LOWEST_CONFIDENCE), strict=True):
        gold = align_gold(example, pipe.key)
        labels = {(start, end): label for start, end, label in gold.mentions} if gold else {}
        for start, end, old_label in proposal.prediction.mentions.tolist():
            if (start, end) in labels:
                votes[labels[start, end]][old_label] += 1
    return [
        source.labels.index(label)
        if label in source.labels
        else max(votes[label], key=votes[label].__getitem__, default=None)
        for label in pipe.labels
    ]
