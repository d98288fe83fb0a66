"""Train the default preset in memory, for a model that is used once and thrown away."""

import random
from collections.abc import Iterator, Sequence

from spacy.language import Language
from spacy.training import Example
from spacy.util import fix_random_seed, load_config_from_str, load_model_from_config, registry

from ..formats.docs import record_to_doc
from ..presets import PRESETS
from ..records import Record


def train_quickly(records: Sequence[Record], *, lang: str, words: int, seed: int) -> Language:
    """A pipeline that has read `records` over and over, for about `words` words in all."""
    preset = PRESETS["default"].read_text(encoding="utf-8")
    config = load_config_from_str(preset, overrides={"nlp.lang": lang})
    fix_random_seed(seed)
    nlp = load_model_from_config(config, auto_fill=True)
    training = config["training"]
    tools = registry.resolve({name: training[name] for name in ("batcher", "optimizer")})
    examples = [Example(nlp.make_doc(r.text), record_to_doc(r, nlp)) for r in records]
    nlp.initialize(lambda: examples)
    optimizer = tools["optimizer"]
    for batch in tools["batcher"](_shuffled_epochs(examples, words, seed)):
        nlp.update(batch, drop=training["dropout"], sgd=optimizer)
        optimizer.step_schedules()
    with nlp.use_params(optimizer.averages):
        averaged = nlp.to_bytes(exclude=["vocab", "tokenizer"])
    return nlp.from_bytes(averaged, exclude=["vocab", "tokenizer"])


def _shuffled_epochs(examples: list[Example], words: int, seed: int) -> Iterator[Example]:
    shuffler = random.Random(seed)
    while True:
        for example in shuffler.sample(examples, len(examples)):
            yield example
            words -= max(len(example), 1)
            if words <= 0:
                return
