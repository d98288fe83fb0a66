"""Where the default model's time goes."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

from spacy.language import Language

from spacy_nested_boundary import NestedBoundaryNER
from spacy_nested_boundary.ml.fast_path import TokenStates
from spacy_nested_boundary.nn.default_head import DefaultHead
from spacy_nested_boundary.nn.quick_lstm import QuickBiLSTM
from spacy_nested_boundary.prediction.loading import load_pipeline

# No function here calls another, so their times add up.
STAGES = {
    "Tokenizer": (Language, "make_doc"),
    "Encoder: words": (TokenStates, "_projected"),
    "Encoder: BiLSTM": (QuickBiLSTM, "run"),
    "Head": (DefaultHead, "decode"),
    "Span creation": (NestedBoundaryNER, "set_annotations"),
}
REST = "Batching and copying"


def measure(model: Path, texts: list[str]) -> dict[str, Counter]:
    """Each stage's seconds in a first pass and in a second, from the quickest of five loads."""
    pipelines = (load_pipeline(str(model)) for _ in range(5))
    first, second = zip(
        *([_by_stage(nlp, texts) for _ in range(2)] for nlp in pipelines), strict=True
    )
    return {"first": min(first, key=Counter.total), "second": min(second, key=Counter.total)}


def _by_stage(nlp: Language, texts: list[str]) -> Counter:
    spent: Counter = Counter(dict.fromkeys(STAGES, 0))

    def metered(stage: str, function: Callable) -> Callable:
        def call(*arguments: Any) -> Any:
            before = time.perf_counter()
            result = function(*arguments)
            spent[stage] += time.perf_counter() - before
            return result

        return call

    with ExitStack() as stack:
        for stage, (owner, name) in STAGES.items():
            stack.enter_context(patch.object(owner, name, metered(stage, getattr(owner, name))))
        before = time.perf_counter()
        sum(1 for _ in nlp.pipe(texts))
        spent[REST] = time.perf_counter() - before - spent.total()
    return spent
