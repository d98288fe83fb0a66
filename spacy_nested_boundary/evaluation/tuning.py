"""Choose a pipe's thresholds on development data, and store them in the saved pipeline."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.training import Example
from spacy.util import load_config

from ..errors import InputError
from ..files import atomic_path
from ..formats.docs import record_to_doc
from ..pipe import NestedBoundaryNER
from ..prediction.loading import find_pipe, load_pipeline
from ..records import Record
from .confidence import THRESHOLDS
from .counts import Counts
from .running import PipelineRunner
from .threshold_trials import Outcomes, Trial

Point = dict[str, float]  # A shared threshold, and the scores that go with it.


@dataclass(frozen=True)
class Tuning:
    """What was tried, and the thresholds to use, with scores on the data that was tuned on."""

    trials: list[Trial]  # That of the shared threshold first.
    before: Point
    after: Point
    label_thresholds: dict[str, float]
    is_changed: bool

    @property
    def threshold(self) -> float:
        return self.after["threshold"]


def tune_pipeline(
    folder: Path, dev: Sequence[Record], *, per_label: bool = False, spans_key: str | None = None
) -> Tuning:
    """Tune a saved pipeline in place, changing a threshold only where the gain is real."""
    nlp = load_pipeline(str(folder))
    pipe = find_pipe(nlp, spans_key)
    tuning = choose_thresholds(nlp, pipe, dev, per_label=per_label)
    if tuning.is_changed:
        store_thresholds(folder, nlp, pipe, tuning, dev)
    return tuning


def choose_thresholds(
    nlp: Language,
    pipe: Any,
    gold: Sequence[Record],
    *,
    per_label: bool = False,
    only_real_gains: bool = True,
) -> Tuning:
    """Try the shared threshold and then, with `per_label`, each label's. `pipe` is not changed."""
    shared, by_label = pipe.cfg["threshold"], dict(pipe.cfg.get("label_thresholds", {}))
    lowest = min(shared, *THRESHOLDS, *by_label.values())
    outcomes = Outcomes(PipelineRunner(nlp, pipe.key).sweep(gold, lowest))
    if not only_real_gains and not outcomes.is_correct.any():
        raise InputError(
            "no prediction is correct at any threshold, so the pipeline is left as it is. "
            f"Check that the data uses its labels: {', '.join(pipe.labels)}."
        )

    def scores() -> Point:
        n_gold, predicted, correct = outcomes.counts(shared, by_label)
        return {"threshold": shared, **Counts(n_gold, predicted, correct, correct).to_json()}

    before, trials, is_changed = scores(), [], False
    for label in [None, *filter(fits_config, pipe.labels if per_label else ())]:
        trial = outcomes.trial(label, shared, by_label)
        trials.append(trial)
        if trial.is_real or (not only_real_gains and trial.best != trial.present):
            is_changed = True
            if label is None:
                shared = trial.best
            else:
                by_label[label] = trial.best
    return Tuning(trials, before, scores(), label_thresholds=by_label, is_changed=is_changed)


def fits_config(label: str) -> bool:
    """Whether config.cfg can hold a threshold under this label. Its syntax has no quoted keys."""
    return not re.search(r"^[\s#;\[@]|[=:\n\r]|\s$", label)


def search_threshold(nlp: Language, pipe: Any, gold: Sequence[Record]) -> tuple[Point, Point]:
    """The present threshold and the one with the best F1, for our pipe or for spancat."""
    tuning = choose_thresholds(nlp, pipe, gold, only_real_gains=False)
    return tuning.before, tuning.after


def store_thresholds(
    folder: Path, nlp: Language, pipe: NestedBoundaryNER, tuning: Tuning, gold: Sequence[Record]
) -> None:
    """Put the thresholds in config.cfg, and the scores that they give on `gold` in meta.json."""
    settings: dict[str, Any] = {"threshold": tuning.threshold}
    if tuning.label_thresholds:
        settings["label_thresholds"] = tuning.label_thresholds
    pipe.cfg.update(settings)
    config = load_config(folder / "config.cfg", interpolate=False)
    config["components"][pipe.name].update(settings)
    meta = srsly.read_json(folder / "meta.json")
    meta["performance"] = {**meta.get("performance", {}), **_scores(nlp, pipe, gold)}
    # Neither file is replaced until both are written.
    with (
        atomic_path(folder / "meta.json") as new_meta,
        atomic_path(folder / "config.cfg") as new_config,
    ):
        srsly.write_json(new_meta, meta)
        config.to_disk(new_config, interpolate=False)


def _scores(nlp: Language, pipe: NestedBoundaryNER, gold: Sequence[Record]) -> dict[str, Any]:
    """Ask the pipe's own scorer, which may be the user's, as it names the stored scores."""
    docs = nlp.pipe(record.text for record in gold)
    scores = pipe.score(
        Example(doc, record_to_doc(record, nlp, spans_key=pipe.key))
        for doc, record in zip(docs, gold, strict=True)
    )
    if pipe is [other for _, other in nlp.pipeline if isinstance(other, NestedBoundaryNER)][-1]:
        return scores
    # A name without the key in it holds the score of the last pipe to give it.
    return {name: value for name, value in scores.items() if name.startswith(f"spans_{pipe.key}_")}
