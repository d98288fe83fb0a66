"""spacy-transformers as an encoder, set up so that no token is lost."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import cast

import torch
from spacy.tokens import Doc, Span
from spacy.util import registry
from spacy_transformers.architectures import transformer_tok2vec_v3
from spacy_transformers.layers.hf_shim import HFShim
from thinc.api import CupyOps, Model, Optimizer, get_current_ops, reduce_mean
from thinc.types import ArgsKwargs, Floats2d
from transformers.modeling_outputs import BaseModelOutput

from .optimizer import FusedSteps

SpanGetter = Callable[[Iterable[Doc]], list[list[Span]]]

_CPU_BATCH_PIECES = 768
_GPU_BATCH_PIECES = 16384


def bounded_spans(max_pieces: int = 510, overlap: float = 0.25) -> SpanGetter:
    """Overlapping spans that cannot exceed `max_pieces` word pieces, past which text is cut off.

    A span getter has no tokenizer, so this counts bytes: a piece holds at least one.
    """
    if max_pieces < 1 or not 0 <= overlap < 1:
        raise ValueError("bounded_spans needs a positive max_pieces and an overlap below 1.")
    return partial(_spans_of_docs, max_pieces=max_pieces, overlap=overlap)


def _spans_of_docs(docs: Iterable[Doc], max_pieces: int, overlap: float) -> list[list[Span]]:
    return [_spans_of_doc(doc, max_pieces, overlap) for doc in docs]


def _spans_of_doc(doc: Doc, max_pieces: int, overlap: float) -> list[Span]:
    sizes = [len(token.text_with_ws.encode(errors="replace")) for token in doc]
    spans = []
    start = end = 0
    while end < len(doc):
        # SentencePiece may open a text with a piece that stands for no byte.
        size, end = 1 + sizes[start], start + 1
        while end < len(doc) and size + sizes[end] <= max_pieces:
            size += sizes[end]
            end += 1
        spans.append(doc[start:end])
        start = end - int((end - start) * overlap)
    return spans


class _TransformerShim(FusedSteps, HFShim):
    def predict(self, inputs: ArgsKwargs) -> BaseModelOutput:
        """Run spans of similar length together, a bounded number of pieces at a time."""
        mask = inputs.kwargs["attention_mask"]  # (spans, pieces)
        ends = (mask.long() * torch.arange(1, mask.shape[1] + 1, device=mask.device)).amax(1)
        ends, order = ends.sort(descending=True, stable=True)
        states = torch.zeros(*mask.shape, self._model.config.hidden_size, device=mask.device)
        budget = _GPU_BATCH_PIECES if mask.is_cuda else _CPU_BATCH_PIECES
        first, lengths = 0, ends.tolist()
        while first < len(order):
            length = max(lengths[first], 1)
            rows = order[first : first + max(1, budget // length)]
            part = {name: tensor[rows, :length] for name, tensor in inputs.kwargs.items()}
            states[rows, :length] = super().predict(ArgsKwargs((), part)).last_hidden_state.float()
            first += len(rows)
        return BaseModelOutput(last_hidden_state=cast(torch.FloatTensor, states))

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._grad_scaler.found_inf:
            self._model.zero_grad()
        else:
            super().finish_update(optimizer)
        self._grad_scaler.update()


@registry.architectures("spacy-nested-boundary.Transformer.v1")
def transformer(
    name: str, max_pieces: int = 510, mixed_precision: bool = True
) -> Model[list[Doc], list[Floats2d]]:
    """An inline `Tok2VecTransformer` whose config runs with or without a GPU."""
    model = transformer_tok2vec_v3(
        name=name,
        get_spans=bounded_spans(max_pieces),
        tokenizer_config={"use_fast": True},
        pooling=reduce_mean(),
        transformer_config={},
        grad_scaler_config={},
    )
    # Thinc's gradient scaler refuses CPU tensors.
    mixed_precision = mixed_precision and isinstance(get_current_ops(), CupyOps)
    for node in model.walk():
        node.shims[:] = [
            _TransformerShim(shim._hfmodel, mixed_precision=mixed_precision, grad_scaler_config={})
            for shim in node.shims
            if isinstance(shim, HFShim)
        ]
    return model
