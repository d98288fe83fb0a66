"""A transformer as a tok2vec that reads word by word, so that spacing changes nothing."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from spacy.attrs import ORTH
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d
from torch import Tensor

from ..nn.precision import bfloat16_products
from ..nn.transformer import PieceTransformer
from ..windows import Windowing, Windows
from .arrays import join_rows, select_runs, split_rows
from .hub import load_pretrained
from .pieces import PieceTokenizer
from .plain import PlainReading
from .shim import LazyShim

_CPU_BATCH_PIECES = 1024
_GPU_BATCH_PIECES = 16384
# Some models keep two positions for padding, beside the two that frame the text.
_RESERVED_POSITIONS = 4


def build_piece_transformer(
    name: str, *, layers: int, frozen_layers: int, max_pieces: int, mixed_precision: bool
) -> Model[list[Doc], list[Floats2d]]:
    builder = partial(
        PieceTransformer, frozen_layers=frozen_layers, mixed_precision=mixed_precision
    )
    return Model(
        "piece_transformer",
        _forward,
        init=partial(_init, name=name, layers=layers),
        dims={"nO": None},
        shims=[LazyShim(builder)],
        attrs={
            "pieces": PieceTokenizer(),
            "max_pieces": max_pieces,
            "reading": PlainReading(),
            "dropout_rate": 0.0,
        },
    )


def _init(model: Any, X: Any = None, Y: Any = None, *, name: str, layers: int) -> None:
    pretrained, tokenizer = load_pretrained(name)
    config = pretrained.config
    if 0 < layers < config.num_hidden_layers:
        config.num_hidden_layers = layers
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[:layers]
    n_pieces = pretrained.get_input_embeddings().num_embeddings
    model.shims[0].build(config=config.to_json_string(), n_pieces=n_pieces)
    model.shims[0].module(False).copy_weights(pretrained)
    model.attrs["pieces"] = PieceTokenizer.from_json(tokenizer.backend_tokenizer.to_str())
    model.set_dim("nO", config.hidden_size, force=True)


def _forward(model: Any, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    if not model.shims[0].is_built:
        raise ValueError(f"The encoder '{model.name}' has no weights. Call nlp.initialize() first.")
    lengths = [len(doc) for doc in docs]
    with torch.set_grad_enabled(is_train):
        states = _encode(model, docs, lengths, is_train)  # (tokens, W)

    def backprop(d_states: list[Floats2d]) -> list:
        if states.requires_grad:
            states.backward(join_rows(d_states, states.device))
        return []

    return split_rows(states, lengths, model.ops), backprop


def _encode(model: Any, docs: list[Doc], lengths: list[int], is_train: bool) -> Tensor:
    """Each token's state is the mean of its pieces'. White space has none."""
    shim: LazyShim = model.shims[0]
    transformer = shim.module(is_train, model.attrs["dropout_rate"])
    tokenizer: PieceTokenizer = model.attrs["pieces"]
    orths = np.concatenate([np.zeros(0, np.uint64), *(doc.to_array(ORTH) for doc in docs)])
    distinct, word_ids = np.unique(orths, return_inverse=True)
    words = [docs[0].vocab.strings[orth] for orth in distinct.tolist()]
    pieces, counts = tokenizer.split(words)
    is_word = np.array([not word.isspace() for word in words], dtype=bool)
    read = np.flatnonzero(is_word[word_ids])
    pieces, counts = select_runs(pieces, counts, word_ids[read]), counts[word_ids[read]]
    owners = np.repeat(read, counts)  # the token of each piece
    shares = np.repeat(1 / np.maximum(counts, 1), counts).astype(np.float32)

    doc_lengths = np.diff(np.searchsorted(owners, np.cumsum([0, *lengths])))
    positions = getattr(transformer.body.config, "max_position_embeddings", None) or 512
    size = min(model.attrs["max_pieces"], positions - _RESERVED_POSITIONS)
    windowing = Windowing(stride=size - 2 * (size // 6), left=size // 6, right=size // 6)
    budget = _GPU_BATCH_PIECES if shim.device.type == "cuda" else _CPU_BATCH_PIECES
    before, after = tokenizer.frame()
    states = torch.zeros(len(orths), model.get_dim("nO"), device=shim.device)
    # One block for all the batches, so that the weights are narrowed once.
    with bfloat16_products(shim.device, enabled=transformer.mixed_precision):
        for batch in windowing.cut(doc_lengths.tolist()).batches(budget):
            framed = _framed(pieces, batch, before, after)
            x = transformer(*map(shim.tensor, (framed, batch.lengths + len(before + after))))
            window, place = np.nonzero(batch.owned())
            own = batch.start[window] + place
            rows = shim.tensor(window * framed.shape[1] + place + len(before))
            x = x.flatten(0, 1).index_select(0, rows) * shim.tensor(shares[own, None])
            states.index_add_(0, shim.tensor(owners[own]), x)
    return states


def _framed(pieces: np.ndarray, batch: Windows, before: list[int], after: list[int]) -> np.ndarray:
    """(B, P) each window's pieces between the opening and closing ones, then padding."""
    framed = np.pad(pieces[batch.positions()], ((0, 0), (len(before), len(after))))
    framed[:, : len(before)] = before
    closing = len(before) + batch.lengths[:, None] + np.arange(len(after))
    np.put_along_axis(framed, closing, np.array(after, dtype=np.int64), axis=1)
    return framed
