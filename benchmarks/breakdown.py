"""Where the default model's time goes."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from spacy.language import Language
from torch.utils.flop_counter import FlopCounterMode

from spacy_nested_boundary import NestedBoundaryNER
from spacy_nested_boundary.ml import encoder
from spacy_nested_boundary.ml.model import EncodedDocs
from spacy_nested_boundary.nn.encoders import FastEncoder
from spacy_nested_boundary.nn.lstm import BiLSTM
from spacy_nested_boundary.prediction.loading import load_pipeline

# No function here calls another, so their times add up.
STAGES = {
    "Tokenizer": [(Language, "make_doc")],
    "Features": [(encoder, "_words")],
    "Encoder: word vectors": [(FastEncoder, "embed")],
    "Encoder: BiLSTM": [(BiLSTM, "project"), (BiLSTM, "run_projected"), (BiLSTM, "forward")],
    "Head": [(EncodedDocs, "decode")],
    "Span creation": [(NestedBoundaryNER, "set_annotations")],
}
REST = "Batching and copying"


def measure(model: Path, texts: list[str]) -> dict[str, Any]:
    """Each stage's seconds in the quickest of five passes, its arithmetic, and the best rate."""
    nlp = load_pipeline(str(model))
    passes = [_by_stage(nlp, texts, time.perf_counter) for _ in range(5)]
    in_place = {torch.ops.aten.baddbmm_: lambda _, a, b, **__: 2 * a.numel() * b[2]}
    with FlopCounterMode(display=False, custom_mapping=in_place) as counter:
        operations = _by_stage(nlp, texts, counter.get_total_flops)
    return {
        "seconds": min(passes, key=Counter.total),
        "operations": operations,
        "matmul_rate": _matmul_rate(),
    }


def _by_stage(nlp: Language, texts: list[str], meter: Callable[[], float]) -> Counter:
    """How far `meter` advances within each stage, over one pass."""
    spent: Counter = Counter(dict.fromkeys(STAGES, 0))

    def metered(stage: str, function: Callable) -> Callable:
        def call(*arguments: Any) -> Any:
            before = meter()
            result = function(*arguments)
            spent[stage] += meter() - before
            return result

        return call

    with ExitStack() as stack:
        for stage, functions in STAGES.items():
            for owner, name in functions:
                stack.enter_context(patch.object(owner, name, metered(stage, getattr(owner, name))))
        before = meter()
        sum(1 for _ in nlp.pipe(texts))
        spent[REST] = meter() - before - spent.total()
    return spent


def _matmul_rate(size: int = 1024) -> float:
    """Operations a second in a large square product, which is the most that PyTorch gets."""
    matrix, product = torch.rand(size, size), torch.empty(size, size)
    seconds = []
    for _ in range(10):
        started = time.perf_counter()
        torch.mm(matrix, matrix, out=product)
        seconds.append(time.perf_counter() - started)
    return 2 * size**3 / min(seconds)
