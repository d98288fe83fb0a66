"""Wrap a `WordEncoder` as an ordinary spaCy tok2vec."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from spacy.attrs import LOWER, ORTH
from spacy.lexeme import Lexeme
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d
from torch import Tensor

from ..nn.encoders import WordEncoder
from ..nn.words import Words
from ..windows import SENTENCE_ENDS, Windowing, Windows, join_runs
from . import features
from .arrays import join_rows, split_rows
from .shim import LazyShim
from .word_index import WordIndex

# An LSTM that was trained on sentences makes no use of more context than this.
_WINDOWING = Windowing(stride=160, left=24, right=24)
_BATCH_TOKENS = 4096
_BATCH_WORDS = 512
# With fewer windows, a loop in Python costs more than it saves.
_BULK_WINDOWS = 64
_BULK_BATCH_TOKENS = 8192
# A list often holds all the training mentions. Hiding some teaches the model to find others too.
_HIDDEN_TERMS = 0.3


@dataclass(frozen=True)
class EncoderSettings:
    static_vectors: bool
    lower_case: bool
    join_sentences: bool
    # Letters share their vectors across case, and white space is never read.
    plain: bool = False


def build_encoder(
    name: str,
    builder: Callable[..., WordEncoder],
    *,
    width: int,
    word_rows: int,
    settings: EncoderSettings,
    attrs: dict[str, Any] | None = None,
) -> Model[list[Doc], list[Floats2d]]:
    return Model(
        name,
        _forward,
        init=_init,
        dims={"nO": width},
        shims=[LazyShim(builder)],
        attrs={"settings": settings, "words": WordIndex(word_rows), "dropout_rate": 0.0}
        | (attrs or {}),
    )


def _init(model: Any, X: list[Doc] | None = None, Y: Any = None) -> None:
    vector_width = 0
    if model.attrs["settings"].static_vectors:
        vector_width = X[0].vocab.vectors.shape[1] if X else 0
        if not vector_width:
            raise ValueError(
                "The encoder has static_vectors = true, but the pipeline has no vectors. "
                "Pass --paths.vectors with a pipeline that has some, such as en_core_web_md "
                "or the output of `spacy init vectors`, or set static_vectors = false."
            )
    model.attrs["words"] = WordIndex(model.attrs["words"].capacity)
    build = partial(model.shims[0].build, vector_width=vector_width)
    if "sources" in model.attrs:
        model.attrs["sources"].build(model, build)
    else:
        build()


def _forward(model: Any, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    lengths = [len(doc) for doc in docs]
    if not any(lengths):
        return [model.ops.alloc2f(0, model.get_dim("nO")) for _ in docs], lambda _: []
    if not model.shims[0].is_built:
        raise ValueError(f"The encoder '{model.name}' has no weights. Call nlp.initialize() first.")
    with torch.set_grad_enabled(is_train):
        states, own_losses = _encode(model, docs, lengths, is_train)  # (tokens, W)

    def backprop(d_states: list[Floats2d]) -> list:
        gradients = [join_rows(d_states, states.device), *(None for _ in own_losses)]
        torch.autograd.backward([states, *own_losses], gradients)
        return []

    return split_rows(states, lengths, model.ops), backprop


def _encode(
    model: Any, docs: list[Doc], lengths: list[int], is_train: bool
) -> tuple[Tensor, list[Tensor]]:
    shim: LazyShim = model.shims[0]
    settings: EncoderSettings = model.attrs["settings"]
    encoder: WordEncoder = shim.module(is_train, model.attrs["dropout_rate"])
    orths = [doc.to_array(ORTH) for doc in docs]
    if is_train:
        attribute = LOWER if settings.lower_case else ORTH
        for doc, ids in zip(docs, orths, strict=True):
            keys = doc.to_array(attribute)
            # A plain reading may give the same document in another case.
            identity = hash((keys if settings.plain else ids).tobytes())
            model.attrs["words"].observe(identity, keys.tolist)

    distinct, word_ids = np.unique(np.concatenate(orths), return_inverse=True)
    vocab = docs[0].vocab
    lexemes = [vocab[orth] for orth in distinct.tolist()]
    # Words of similar length share a batch, which spares the character network most padding.
    order = np.argsort([len(lexeme.orth_) for lexeme in lexemes], kind="stable")
    read = np.flatnonzero(~_is_unknown_space(model, lexemes)[word_ids])
    word_ids = order.argsort()[word_ids]
    embedded = torch.cat(
        [
            encoder.embed(_words(model, [lexemes[i] for i in batch]))
            for batch in np.array_split(order, 1 + len(order) // _BATCH_WORDS)
        ]
    )

    read_lengths = np.diff(np.searchsorted(read, np.cumsum([0, *lengths]))).tolist()
    if getattr(encoder, "terms", None) is not None:
        lower = np.concatenate([doc.to_array(LOWER) for doc in docs])[read]
        found = model.attrs["terms"].features(lower, read_lengths, _HIDDEN_TERMS * is_train)
        embedded, word_ids[read] = _with_terms(encoder, shim, embedded, word_ids[read], found)
    windows = _windows(docs, read_lengths, is_train and settings.join_sentences)
    states = embedded.new_zeros(len(word_ids), model.get_dim("nO"))
    is_bulk = not is_train and embedded.is_cpu and len(windows) >= _BULK_WINDOWS
    run = encoder.for_many_tokens(embedded) if is_bulk else partial(encoder, embedded)
    own_losses = []
    for batch in windows.batches(_BULK_BATCH_TOKENS if is_bulk else _BATCH_TOKENS):
        positions = read[batch.positions().T.copy()]  # (T, B)
        keep = np.flatnonzero(batch.owned().T)
        inputs = map(shim.tensor, (word_ids[positions], batch.lengths, keep))
        encoded = run(*inputs)
        states.index_copy_(0, shim.tensor(positions.ravel()[keep]), encoded.states)
        if encoded.loss is not None:
            own_losses.append(encoded.loss / len(read))
    return states, own_losses


def _with_terms(
    encoder: Any, shim: LazyShim, embedded: Tensor, word_ids: np.ndarray, found: np.ndarray
) -> tuple[Tensor, np.ndarray]:
    """Add a row to `embedded` for each word in each role that it has in a term, and point to it."""
    matched = np.flatnonzero(found.any(1))
    pairs = np.column_stack([word_ids[matched], found[matched]])
    distinct, inverse = np.unique(pairs, axis=0, return_inverse=True)
    rows = shim.tensor(distinct)
    word_ids[matched] = len(embedded) + inverse.ravel()
    marked = embedded.index_select(0, rows[:, 0]) + encoder.terms(rows[:, 1:].float())
    return torch.cat([embedded, marked]), word_ids


def _is_unknown_space(model: Any, lexemes: Sequence[Lexeme]) -> np.ndarray:
    """Whitespace that training never had is passed over, so line breaks change nothing."""
    unknown = np.array([lexeme.is_space for lexeme in lexemes])
    if model.attrs["settings"].plain:
        return unknown
    spaces = [lexemes[i].orth for i in np.flatnonzero(unknown).tolist()]
    unknown[unknown] = model.attrs["words"].counts(spaces) == 0
    return unknown


def _windows(docs: list[Doc], lengths: list[int], join_sentences: bool) -> Windows:
    if join_sentences:
        # Sentences run on into others where there would be padding. Training is faster, and
        # a model trained on sentences learns to read running text.
        ends_sentence = [len(doc) > 0 and doc[-1].text in SENTENCE_ENDS for doc in docs]
        lengths = join_runs(lengths, ends_sentence, min(max(lengths), _WINDOWING.stride))
    return _WINDOWING.cut(lengths)


def _words(model: Any, lexemes: Sequence[Lexeme]) -> Words:
    shim: LazyShim = model.shims[0]
    index: WordIndex = model.attrs["words"]
    settings: EncoderSettings = model.attrs["settings"]
    keys = [lexeme.lower if settings.lower_case else lexeme.orth for lexeme in lexemes]
    arrays = [
        features.character_ids(lexemes, fold_case=settings.plain),
        features.shape_ids(lexemes),
        index.rows(keys),
        index.counts(keys),
        features.static_vectors(lexemes, shim.cfg["vector_width"]),
    ]
    if shim.cfg.get("n_pieces"):
        arrays += model.attrs["pieces"].split(features.piece_spellings(lexemes))
    return Words(*map(shim.tensor, arrays))
