"""The `nested_boundary_ner` component."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any, cast, get_args

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.util import load_model
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer
from thinc.types import Floats2d

from . import ready_made
from .component import storage
from .component.constraints import constrain
from .component.keeping import Keep, is_kept
from .component.transfer import take_weights
from .errors import InputError
from .formats.terms import read_terms
from .ml import architectures  # noqa: F401  (registers the default model)
from .ml.model import EncodedDocs, Prediction, Proposal
from .ml.pieces import PieceTokenizer
from .ml.shim import LazyShim
from .ml.terms import replace_terms
from .nn.products import allowing_fast_path
from .records import DEFAULT_SPANS_KEY
from .results.confidences import store_confidences
from .scoring import score_mentions
from .training.gold import align_gold
from .training.survey import check_survey, survey_examples

# Long documents are encoded a few at a time, whatever the batch size in documents.
_BATCH_TOKENS = 32768


@Language.factory(
    "nested_boundary_ner",
    assigns=["doc.spans"],
    default_config={
        "model": {
            "@architectures": "spacy-nested-boundary.DefaultHead.v2",
            "tok2vec": {"@architectures": "spacy-nested-boundary.FastEncoder.v2"},
        },
        "spans_key": DEFAULT_SPANS_KEY,
        "threshold": 0.5,
        "allow_crossing": True,
        "multi_label": True,
        "label_thresholds": {},
        "keep": "all",
        "keep_labels": None,
        "fast_path": True,
        "scorer": {"@scorers": "spacy-nested-boundary.Scorer.v1"},
    },
    default_score_weights={"nested_p": 0.0, "nested_r": 0.0, "nested_f": 1.0},
)
def make_nested_boundary_ner(
    nlp: Language,
    name: str,
    model: Model,
    spans_key: str,
    threshold: float,
    allow_crossing: bool,
    multi_label: bool,
    scorer: Callable | None,
    label_thresholds: dict[str, float] | None = None,
    keep: str = "all",
    keep_labels: list[str] | None = None,
    fast_path: bool = True,
) -> "NestedBoundaryNER":
    return NestedBoundaryNER(
        nlp.vocab,
        model,
        name,
        spans_key=spans_key,
        threshold=threshold,
        allow_crossing=allow_crossing,
        multi_label=multi_label,
        label_thresholds=label_thresholds,
        keep=keep,
        keep_labels=keep_labels,
        fast_path=fast_path,
        scorer=scorer,
    )


class NestedBoundaryNER(TrainablePipe):
    """Finds mentions, which may nest and overlap, and writes them to `doc.spans[spans_key]`."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "nested_boundary_ner",
        *,
        spans_key: str = DEFAULT_SPANS_KEY,
        threshold: float = 0.5,
        allow_crossing: bool = True,
        multi_label: bool = True,
        label_thresholds: Mapping[str, float] | None = None,
        keep: str = "all",
        keep_labels: Sequence[str] | None = None,
        fast_path: bool = True,
        scorer: Callable | None = score_mentions,
    ) -> None:
        for value in (threshold, *(label_thresholds or {}).values()):
            if not 0.0 <= value <= 1.0:
                raise ValueError(f"A threshold of '{name}' must be from 0 to 1, not {value}.")
        if keep not in get_args(Keep):
            raise InputError(f"keep must be one of {', '.join(get_args(Keep))}, not {keep!r}.")
        self.vocab = vocab
        self.model = model
        self.name = name
        self.scorer = scorer
        self.cfg: dict[str, Any] = {
            "labels": list(model.attrs.get("ready_labels", ())),
            "spans_key": spans_key,
            "threshold": threshold,
            "allow_crossing": allow_crossing,
            "multi_label": multi_label,
            "label_thresholds": dict(label_thresholds or {}),
            "keep": keep,
            "keep_labels": None if keep_labels is None else list(keep_labels),
            "fast_path": fast_path,
        }

    @property
    def key(self) -> str:
        return self.cfg["spans_key"]

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    def add_label(self, label: str) -> int:
        """Add a label, keeping all that has been learned. Returns 0 if it was there."""
        if not isinstance(label, str) or not label:
            raise ValueError(f"A label must be a string that is not empty, not {label!r}.")
        if label in self.labels:
            return 0
        self.cfg["labels"].append(label)
        self.vocab.strings.add(label)
        if self._has_weights:
            self.set_output(len(self.labels))
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
        start_from: str | None = None,
    ) -> None:
        """Start from random weights, with `labels` and any others that the examples have.

        `start_from` names a pipeline with the same model, whose weights to begin with.
        """
        validate_get_examples(get_examples, "NestedBoundaryNER.initialize")
        max_length = self.model.attrs["settings"].windowing.right + 1
        survey = survey_examples(get_examples(), self.key, max_length)
        check_survey(survey, has_labels=bool(labels or self.labels), max_length=max_length)
        for label in [*(labels or ()), *sorted(survey.labels)]:
            self.add_label(label)
        self.model.set_dim("nO", len(self.labels), force=True)
        if nlp is not None:
            # spaCy builds an optimizer from this section alone, where no variable resolves.
            optimizer = nlp.config.interpolate()["training"]["optimizer"]
            nlp.config["training"]["optimizer"] = optimizer
        if start_from is not None:
            pipes = load_model(ready_made.locate(start_from)).pipeline
            source = next((pipe for _, pipe in pipes if isinstance(pipe, NestedBoundaryNER)), None)
            if source is None:
                raise InputError(
                    f"{start_from} has no nested_boundary_ner component to start from."
                )
            take_weights(self, source, get_examples())
        elif "ready_labels" not in self.model.attrs:
            self.model.initialize(X=survey.sample or [Doc(self.vocab, words=["word"])])

    def set_terms(self, terms: str | Path | Iterable[tuple[str, str]]) -> None:
        """Replace the term list with a table's, or with pairs of phrase and label."""
        replace_terms(
            self.model, read_terms(terms) if isinstance(terms, str | Path) else list(terms)
        )

    def check_labels(self) -> None:
        """Refuse a setting for a label that the model lacks, which would do nothing."""
        named = {*self.cfg.get("label_thresholds", {}), *(self.cfg.get("keep_labels") or ())}
        if unknown := named.difference(self.labels):
            raise InputError(
                f"The settings of '{self.name}' name the labels {sorted(unknown)}, and it has "
                f"{list(self.labels)}. Correct or remove them."
            )

    @property
    def thresholds(self) -> np.ndarray:
        """(L,) the threshold of each label, which is infinite for one that is not kept."""
        self.check_labels()
        labels, shared = self.cfg["labels"], self.cfg["threshold"]
        own, kept = self.cfg.get("label_thresholds", {}), self.cfg.get("keep_labels")
        is_out = [kept is not None and label not in kept for label in labels]
        return np.where(is_out, np.inf, [own.get(label, shared) for label in labels]).astype("f4")

    @property
    def lowest_threshold(self) -> float:
        """The confidence below which `choose` keeps no mention."""
        return float(min([self.cfg["threshold"], *self.cfg.get("label_thresholds", {}).values()]))

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        lowest, thresholds = self.lowest_threshold, self.thresholds
        proposed = [p for encoded in self._encode(docs) for p in encoded.decode(lowest)]
        has_limits = not (self.cfg["allow_crossing"] and self.cfg["multi_label"])
        if not has_limits and (thresholds == np.float32(lowest)).all():
            return proposed
        return [self.choose(prediction, thresholds) for prediction in proposed]

    def propose(self, docs: Iterable[Doc], lowest: float) -> list[Proposal]:
        """Every mention down to the confidence `lowest`, so that one pass serves any threshold."""
        return [proposal for encoded in self._encode(docs) for proposal in encoded.propose(lowest)]

    def choose(self, proposed: Prediction, thresholds: np.ndarray | None = None) -> Prediction:
        """The mentions that reach their threshold and keep to the limits on overlap."""
        thresholds = self.thresholds if thresholds is None else thresholds
        keep = proposed.scores >= thresholds[proposed.mentions[:, 2]]
        mentions, scores = proposed.mentions[keep], proposed.scores[keep]
        limits = {name: self.cfg[name] for name in ("allow_crossing", "multi_label")}
        if all(limits.values()):
            return Prediction(mentions, scores)
        keep = constrain(mentions, scores, **limits)
        return Prediction(mentions[keep], scores[keep])

    def set_annotations(self, docs: Iterable[Doc], predictions: Sequence[Prediction]) -> None:
        key, labels, keep = self.key, self.labels, self.cfg.get("keep", "all")
        for doc, (mentions, scores) in zip(docs, predictions, strict=True):
            spans = [Span(doc, start, end, labels[i]) for start, end, i in mentions.tolist()]
            if keep != "all":
                pieces = self.model.get_ref("tok2vec").attrs.get("pieces") or PieceTokenizer()
                kept = [is_kept(span, keep, pieces.is_usually_capitalised) for span in spans]
                spans, scores = list(compress(spans, kept)), scores[np.array(kept, dtype=bool)]
            doc.spans[key] = SpanGroup(doc, name=key, spans=spans, attrs={"scores": scores.copy()})
            store_confidences(doc, key, spans, scores.tolist())

    def candidates(self, docs: Iterable[Doc]) -> list[list[tuple[int, int]]]:
        """For each document, the token spans that the classifier is asked about."""
        return [
            [(start, end) for start, end in proposal.candidates.tolist()]
            for proposal in self.propose(docs, 1.0)
        ]

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        self._require_weights()
        examples = list(examples)
        validate_examples(examples, "NestedBoundaryNER.update")
        # spaCy does not initialize a sourced component, so new labels first appear here.
        seen = {span.label_ for eg in examples for span in eg.reference.spans.get(self.key, ())}
        for label in sorted(seen):
            self.add_label(label)
        return super().update(examples, drop=drop, sgd=sgd, losses=losses)

    def get_loss(
        self, examples: Iterable[Example], scores: EncodedDocs
    ) -> tuple[float, list[Floats2d]]:
        return scores.learn([align_gold(example, self.key) for example in examples], self.labels)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return storage.to_bytes(self, exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "NestedBoundaryNER":
        storage.from_bytes(self, bytes_data, exclude)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        storage.to_disk(self, Path(path), exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "NestedBoundaryNER":
        storage.from_disk(self, Path(path), exclude)
        return self

    @property
    def _has_weights(self) -> bool:
        return cast(LazyShim, self.model.shims[0]).is_built

    def _require_weights(self) -> None:
        if not self._has_weights:
            raise RuntimeError(
                f"The component '{self.name}' is untrained. For a ready-made model, pass "
                "source=spacy_nested_boundary.load(NAME) to add_pipe, with one of: "
                f"{', '.join(ready_made.NAMES)}. To train your own, run `spacy-nested train DATA "
                "OUT --lang xx` or `spacy train`, and load OUT/model-best. Or call "
                "nlp.initialize(lambda: examples) and then nlp.update(examples)."
            )

    def _encode(self, docs: Iterable[Doc]) -> Iterator[EncodedDocs]:
        self._require_weights()
        batch: list[Doc] = []
        n_tokens = 0
        for doc in docs:
            if batch and n_tokens + len(doc) > _BATCH_TOKENS:
                yield self._encode_batch(batch)
                batch, n_tokens = [], 0
            batch.append(doc)
            n_tokens += len(doc)
        if batch:
            yield self._encode_batch(batch)

    def _encode_batch(self, docs: list[Doc]) -> EncodedDocs:
        with allowing_fast_path(self.cfg.get("fast_path", True)):
            return self.model.predict(docs)
