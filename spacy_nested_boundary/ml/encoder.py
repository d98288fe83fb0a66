"""Wrap a `WordEncoder` as an ordinary spaCy tok2vec."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from spacy.attrs import LOWER, ORTH
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d
from torch import Tensor

from ..nn.encoders import WordEncoder
from ..windows import SENTENCE_ENDS, Windows, join_runs
from . import words
from .arrays import join_rows, split_array, split_rows
from .fast_path import TokenStates, has_fast_path
from .plain import as_tokenized
from .shim import LazyShim
from .word_index import WordIndex

_BATCH_TOKENS = 4096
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
    if not is_train and has_fast_path(model):
        found = model.ops.asarray(
            TokenStates(model, as_tokenized(docs, is_train)).between(0, sum(lengths))
        )
        return split_array(found, lengths), lambda _: []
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
    is_read = np.array([not words.is_passed_over(model, lexeme) for lexeme in lexemes])
    read = np.flatnonzero(is_read[word_ids])
    batches, vectors = zip(*words.embed(model, encoder, lexemes), strict=True)
    embedded, word_ids = torch.cat(vectors), np.concatenate(batches).argsort()[word_ids]
    if (terms := getattr(encoder, "terms", None)) is not None:
        found = words.find_terms(model, docs, read, _HIDDEN_TERMS * is_train)
        word_ids[read], plain, roles = words.mark_terms(word_ids[read], found, len(embedded))
        marked = embedded.index_select(0, shim.tensor(plain)) + terms(shim.tensor(roles))
        embedded = torch.cat([embedded, marked])

    windows = _windows(docs, words.count_read(read, lengths), is_train and settings.join_sentences)
    states = embedded.new_zeros(len(word_ids), model.get_dim("nO"))
    own_losses = []
    for batch in windows.batches(_BATCH_TOKENS):
        positions = read[batch.positions().T.copy()]  # (T, B)
        keep = np.flatnonzero(batch.owned().T)
        encoded = encoder(embedded, word_ids[positions], batch.lengths, keep)
        states.index_copy_(0, shim.tensor(positions.ravel()[keep]), encoded.states)
        if encoded.loss is not None:
            own_losses.append(encoded.loss / len(read))
    return states, own_losses


def _windows(docs: list[Doc], lengths: list[int], join_sentences: bool) -> Windows:
    if join_sentences:
        # Sentences run on into others where there would be padding. Training is faster, and
        # a model trained on sentences learns to read running text.
        ends_sentence = [len(doc) > 0 and doc[-1].text in SENTENCE_ENDS for doc in docs]
        lengths = join_runs(lengths, ends_sentence, min(max(lengths), words.WINDOWING.stride))
    return words.WINDOWING.cut(lengths)
