"""spacy-transformers as an encoder, set up so that no token is lost."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, cast

import torch
from spacy.tokens import Doc, Span
from spacy.util import registry
from spacy_transformers.architectures import transformer_tok2vec_v3
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers import TransformerModel
from spacy_transformers.layers.hf_shim import HFShim
from thinc.api import CupyOps, Model, get_current_ops, get_torch_default_device, reduce_mean
from thinc.types import ArgsKwargs, Floats2d
from transformers.modeling_outputs import BaseModelOutput

from ..nn.precision import bfloat16_products
from .hub import load_pretrained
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
    """Mixed precision is bfloat16, so Thinc's gradient scaler is not needed.

    That scaler divides the earlier sub-batches' gradients again with each later one.
    """

    def predict(self, inputs: ArgsKwargs) -> BaseModelOutput:
        """Run spans of similar length together, a bounded number of pieces at a time."""
        # Thinc's own ends with `train()`, which turns dropout on for the other threads.
        self._model.eval()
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
            with torch.no_grad():
                states[rows, :length] = self._run(part).last_hidden_state
            first += len(rows)
        return BaseModelOutput(last_hidden_state=cast(torch.FloatTensor, states))

    def begin_update(self, inputs: ArgsKwargs) -> tuple[BaseModelOutput, Callable]:
        self._model.train()

        def backprop(gradients: ArgsKwargs) -> ArgsKwargs:
            torch.autograd.backward(*gradients.args, **gradients.kwargs)
            return ArgsKwargs((), {})

        return self._run(inputs.kwargs), backprop

    def _run(self, inputs: dict[str, torch.Tensor]) -> Any:
        with bfloat16_products(self.device, enabled=self._mixed_precision):
            states = self._model(**inputs).last_hidden_state
        return BaseModelOutput(last_hidden_state=states.float())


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
    inner = next(node for node in model.walk() if isinstance(node, TransformerModel))
    shim = _TransformerShim(
        cast(HFShim, inner.layers[0].shims[0])._hfmodel,
        mixed_precision=mixed_precision and isinstance(get_current_ops(), CupyOps),
        grad_scaler_config={"enabled": False},
    )
    inner.layers[0].shims[:] = [shim]
    inner.init = _load_pretrained
    inner.attrs["get_spans"] = partial(_spans_that_fit, shim=shim, max_pieces=max_pieces)
    # spacy-transformers' `copy` loses the model's name.
    model.attrs["build_another"] = partial(transformer, name, max_pieces, mixed_precision)
    return model


def _load_pretrained(model: Any, X: Any = None, Y: Any = None) -> None:
    if model.attrs["has_transformer"]:
        return
    pretrained, tokenizer = load_pretrained(model.attrs["name"])
    # spacy-transformers cuts off a single token that is longer than this.
    tokenizer.model_max_length = _most_pieces(pretrained, tokenizer)
    vocabulary = getattr(tokenizer, "vocab_file", None)
    contents = Path(vocabulary).read_bytes() if vocabulary else b""
    objects = HFObjects(tokenizer, pretrained.to(get_torch_default_device()), contents)
    model.attrs["set_transformer"](model, objects)


def _most_pieces(pretrained: Any, tokenizer: Any) -> int:
    positions = getattr(pretrained.config, "max_position_embeddings", None) or 512
    # RoBERTa's positions start after the number of its padding piece.
    unused = getattr(getattr(pretrained, "embeddings", None), "padding_idx", -1) + 1
    return min(tokenizer.model_max_length, positions - unused)


def _spans_that_fit(docs: Iterable[Doc], shim: HFShim, max_pieces: int) -> list[list[Span]]:
    tokenizer = shim._hfmodel.tokenizer
    room = _most_pieces(shim._model, tokenizer) - tokenizer.num_special_tokens_to_add()
    return bounded_spans(min(max_pieces, room))(docs)
