"""The Thinc model: any tok2vec, then any head over windows of its output."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d
from torch import Tensor

from ..nn.device import to_host
from ..nn.head import Decoded, Gold, Head
from ..nn.imitation import Imitation
from ..nn.products import allowing_fast_path, is_fast_path_allowed
from ..training.gold import AlignedGold
from ..windows import Windowing, Windows
from .arrays import join_rows, on_own_backend, split_rows
from .fast_path import TokenStates, has_fast_path
from .gold import BatchGold
from .plain import Reading, as_tokenized
from .shim import LazyShim

# A longer document is decoded a part at a time, and on the fast path encoded so too.
_PART_WORDS = 32768


@dataclass(frozen=True)
class HeadSettings:
    windowing: Windowing
    batch_tokens: int


class Prediction(NamedTuple):
    """One document's mentions, sorted by start, longest first."""

    mentions: np.ndarray  # (S, 3) start, exclusive end, label
    scores: np.ndarray  # (S,)


class Proposal(NamedTuple):
    """One document's mentions before the pipe's thresholds and limits choose among them."""

    prediction: Prediction
    candidates: np.ndarray  # (S', 2) every span that was classified


def build_model(
    name: str,
    tok2vec: Model[list[Doc], list[Floats2d]],
    builder: Callable[..., Head],
    settings: HeadSettings,
    learn_rate_factor: float,
) -> Model[list[Doc], "EncodedDocs"]:
    return Model(
        name,
        _forward,
        init=_init,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        dims={"nO": None},
        shims=[LazyShim(builder, learn_rate_factor)],
        attrs={"settings": settings, "dropout_rate": 0.0, "resize_output": _resize},
    )


def _init(model: Any, X: list[Doc], Y: Any = None) -> None:
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=X)
    # A chain that ends in a pooling layer does not state its width.
    width = tok2vec.maybe_get_dim("nO") or tok2vec.predict(X[:1])[0].shape[1]
    model.shims[0].build(width=width, n_labels=model.get_dim("nO"))


def _resize(model: Any, n_labels: int) -> Model:
    model.set_dim("nO", n_labels, force=True)
    model.shims[0].grow(n_labels=n_labels)
    return model


def _forward(model: Any, docs: list[Doc], is_train: bool) -> tuple["EncodedDocs", Callable]:
    if not any(len(doc) for doc in docs):
        # A transformer fails on a batch without tokens.
        return EncodedDocs(model, docs, as_tokenized(docs, is_train), [], is_train), lambda _: []
    tok2vec = model.get_ref("tok2vec")
    # The members of an ensemble are copies of one encoder, so the first speaks for all.
    first = tok2vec.layers[0] if tok2vec.attrs.get("is_side_by_side") else tok2vec
    reading = first.attrs.get("reading", as_tokenized)(docs, is_train)
    if not is_train and has_fast_path(tok2vec):
        on_demand = TokenStates(tok2vec, reading)
        return EncodedDocs(model, docs, reading, on_demand, is_train), lambda _: []
    # Thinc cannot join a transformer's states for an empty document. A listener needs them all.
    is_read = [len(doc) > 0 or first is tok2vec for doc in reading.docs]
    with on_own_backend(model.ops, model.shims[0].device):
        states, backprop = tok2vec(list(compress(reading.docs, is_read)), is_train)
    encoded = EncodedDocs(model, docs, reading, states, is_train)
    return encoded, lambda gradients: backprop(list(compress(gradients, is_read)))


class EncodedDocs:
    """The model's output: token states, with the head ready to score or decode them."""

    def __init__(
        self,
        model: Any,
        docs: list[Doc],
        reading: Reading,
        states: list[Floats2d] | TokenStates,
        is_train: bool,
    ) -> None:
        self._ops = model.ops
        self._attrs = model.attrs
        self._shim: LazyShim = model.shims[0]
        self._head: Head = self._shim.module(is_train, model.attrs["dropout_rate"])
        self._settings: HeadSettings = model.attrs["settings"]
        self._lengths = [len(doc) for doc in reading.docs]
        self._offsets = np.array([0, *accumulate(map(len, docs))])
        # The head sees no whitespace tokens, so no mention begins or ends with one.
        self._words = (~reading.is_space).nonzero()[0]  # each word's row of the states
        self._tokens = reading.tokens[self._words]  # and its token, which may hold several
        edges = self._tokens.searchsorted(self._offsets).tolist()
        self._windows = self._settings.windowing.cut([b - a for a, b in pairwise(edges)])
        self._encoded: Tensor | TokenStates
        if isinstance(states, TokenStates):
            self._encoded = states
        elif any(map(len, states)):
            self._encoded = join_rows(states, self._shim.device)
        else:
            self._encoded = torch.zeros(0, self._shim.cfg["width"], device=self._shim.device)
        self._allows_fast_path = is_fast_path_allowed()

    @property
    def _states(self) -> Tensor:
        """(tokens, W)"""
        if isinstance(self._encoded, TokenStates):
            self._encoded = self._shim.tensor(self._encoded.between(0, sum(self._lengths)))
        return self._encoded

    def learn(
        self, golds: Sequence[AlignedGold | None], labels: Sequence[str]
    ) -> tuple[float, list[Floats2d]]:
        """Add to the head's gradients, and return the loss and its gradient for the states."""
        gold = BatchGold(golds, self._offsets, self._tokens, labels)
        windows = self._windows[gold.covers(self._windows)]
        # Zeros even if nothing is annotated: a shared tok2vec waits for all its listeners.
        gradient = torch.zeros_like(self._states)
        total = gradient.new_zeros(())
        for batch in windows.batches(self._settings.batch_tokens):
            x, positions = self._gather(self._states, batch)
            targets = Gold(*gold.in_windows(batch))
            share = float(batch.lengths.sum() / windows.lengths.sum())
            with torch.enable_grad():
                loss = share * self._head.loss(x.requires_grad_(), batch.lengths, targets)
            loss.backward()
            assert x.grad is not None
            gradient.index_add_(0, positions, x.grad.flatten(0, 1))
            total += loss.detach()
        self._imitate(golds, gradient)
        return float(total), split_rows(gradient, self._lengths, self._ops)

    def _imitate(self, golds: Sequence[AlignedGold | None], gradient: Tensor) -> None:
        """Add the gradient that draws the states towards those of a teacher."""
        lessons = [gold and gold.lesson for gold in golds]
        if not any(lessons):
            return
        is_taught = np.repeat([lesson is not None for lesson in lessons], np.diff(self._offsets))
        taught = is_taught[self._tokens]
        states = np.concatenate([lesson.states for lesson in lessons if lesson])
        targets = self._shim.tensor(states[np.cumsum(is_taught)[self._tokens[taught]] - 1])
        rows = self._shim.tensor(self._words[taught])
        imitation = self._attrs.setdefault("imitation", Imitation())
        change = imitation.gradient(self._states.index_select(0, rows), targets.float())
        gradient.index_add_(0, rows, change, alpha=1 / max(len(self._words), 1))

    def token_states(self) -> list[np.ndarray]:
        """For each document, (tokens, W): the mean over a token's words, or 0 for white space."""
        counts = np.bincount(self._tokens, minlength=self._offsets[-1]).clip(min=1)
        sums = self._states.new_zeros(len(counts), self._states.shape[1])
        words = self._states.index_select(0, self._shim.tensor(self._words))
        sums.index_add_(0, self._shim.tensor(self._tokens), words)
        return np.split(to_host(sums) / counts[:, None].astype("f4"), self._offsets[1:-1])

    def decode(self, threshold: float) -> list[Prediction]:
        return self._predictions(self._decode_batches(threshold))

    def propose(self, threshold: float) -> list[Proposal]:
        """Like `decode`, with the spans that the head classified on the way."""
        batches = list(self._decode_batches(threshold))
        return list(map(Proposal, self._predictions(batches), self._candidates(batches)))

    def _predictions(self, batches: Iterable[tuple[Windows, Decoded]]) -> list[Prediction]:
        rows, scores = [np.zeros((0, 3), dtype=np.int64)], [np.zeros(0, dtype=np.float32)]
        for batch, decoded in batches:
            mentions, owned = _place(decoded.mentions, batch)
            rows.append(mentions[owned])
            scores.append(decoded.scores[owned])
        mentions, order, parts = self._by_document(np.concatenate(rows))
        sorted_scores = np.concatenate(scores)[order]
        return [Prediction(mentions[part], sorted_scores[part]) for part in parts]

    def _candidates(self, batches: Iterable[tuple[Windows, Decoded]]) -> list[np.ndarray]:
        rows = [np.zeros((0, 2), dtype=np.int64)]
        for batch, decoded in batches:
            spans, owned = _place(decoded.candidates, batch)
            rows.append(spans[owned])
        spans, _, parts = self._by_document(np.concatenate(rows))
        return [spans[part] for part in parts]

    def _decode_batches(self, threshold: float) -> Iterator[tuple[Windows, Decoded]]:
        for windows, states, origin in self._parts():
            for batch in windows.batches(self._settings.batch_tokens):
                with torch.inference_mode(), allowing_fast_path(self._allows_fast_path):
                    x, _ = self._gather(states, batch, origin)
                    decoded = self._head.decode(x, batch.lengths, threshold)
                yield batch, decoded

    def _parts(self) -> Iterator[tuple[Windows, Tensor, int]]:
        """Some windows, the states that they see, and the row that those begin at."""
        if len(self._words) <= _PART_WORDS or not isinstance(self._encoded, TokenStates):
            yield self._windows, self._states, 0
            return
        part_of = self._windows.start // _PART_WORDS
        for part in np.unique(part_of):
            windows = self._windows[part_of == part]
            start, last = self._words[[windows.start[0], windows.end[-1] - 1]].tolist()
            yield windows, self._shim.tensor(self._encoded.between(start, last + 1)), start

    def _gather(self, states: Tensor, batch: Windows, origin: int = 0) -> tuple[Tensor, Tensor]:
        """The windows' states (B, T, W), and the rows of `states` that they are."""
        positions = batch.positions()
        rows = self._shim.tensor(self._words[positions.ravel()] - origin)
        return states.index_select(0, rows).view(*positions.shape, -1), rows

    def _by_document(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[slice]]:
        """Sorted rows in their documents' own tokens, the sort order, and each one's part."""
        order = np.lexsort((rows[:, -1], -rows[:, 1], rows[:, 0]))
        # A mention begins and ends with a whole token.
        is_edge = np.ones(len(self._tokens) + 1, dtype=bool)
        is_edge[1:-1] = self._tokens[1:] != self._tokens[:-1]
        order = order[is_edge[rows[order, 0]] & is_edge[rows[order, 1]]]
        rows = rows[order]
        rows[:, 0], rows[:, 1] = self._tokens[rows[:, 0]], self._tokens[rows[:, 1] - 1] + 1
        bounds = rows[:, 0].searchsorted(self._offsets)
        rows[:, :2] -= self._offsets[:-1].repeat(bounds[1:] - bounds[:-1])[:, None]
        edges = bounds.tolist()
        return rows, order, list(map(slice, edges, edges[1:]))


def _place(spans: np.ndarray, batch: Windows) -> tuple[np.ndarray, np.ndarray]:
    """Spans without their window column, in batch positions, and which their window owns."""
    window, rows = spans[:, 0], spans[:, 1:].copy()
    rows[:, :2] += batch.start[window, None]
    return rows, (rows[:, 0] >= batch.own_start[window]) & (rows[:, 0] < batch.own_end[window])
