"""Choose a pipe's threshold on development data, and store it in the saved pipeline."""

from collections.abc import Sequence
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
from ..records import Record
from .confidence import THRESHOLDS
from .running import Runner

Point = dict[str, float]  # A threshold and the scores at it.


def search_threshold(
    nlp: Language, pipe: NestedBoundaryNER, gold: Sequence[Record]
) -> tuple[Point, Point]:
    """The present threshold and the one with the best F1; of equals, the nearest wins."""
    present = pipe.cfg["threshold"]
    curve = Runner(nlp, pipe.key).sweep(gold, sorted({present, *THRESHOLDS})) or []
    if not any(point["correct"] for point in curve):
        raise InputError(
            "no prediction is correct at any threshold, so the pipeline is left as it is. "
            f"Check that the data uses its labels: {', '.join(pipe.labels)}."
        )
    before = next(point for point in curve if point["threshold"] == present)
    return before, max(curve, key=lambda point: (point["f"], -abs(point["threshold"] - present)))


def store_threshold(
    folder: Path, nlp: Language, pipe: NestedBoundaryNER, threshold: float, gold: Sequence[Record]
) -> None:
    """Put the threshold in config.cfg, and the scores that it gives on `gold` in meta.json."""
    pipe.cfg["threshold"] = threshold
    config = load_config(folder / "config.cfg", interpolate=False)
    config["components"][pipe.name]["threshold"] = threshold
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
