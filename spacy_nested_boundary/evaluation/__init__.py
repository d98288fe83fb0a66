"""Measure a pipeline, or any system's output, against gold data. See docs/evaluation.md."""

from pathlib import Path
from typing import Any

from spacy.language import Language

from ..files import atomic_path
from ..records import DEFAULT_SPANS_KEY
from .confidence import THRESHOLDS, threshold_curve
from .pairing import Pairing, pair_records
from .reading import ScoringReader
from .report import render_report
from .running import PipelineRunner, candidate_measures
from .summary import summarize

__all__ = ["evaluate_pipeline", "score_predictions"]


def evaluate_pipeline(
    nlp: Language,
    data: Path | str,
    *,
    spans_key: str | None = None,
    format: str | None = None,
    layer: str | None = None,
    threshold: float | None = None,
    against: Language | Path | str | None = None,
    report: Path | str | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Run `nlp` on the raw text of `data`, and return every measure as a JSON-ready dict.

    `spans_key` defaults to the one span group that the pipeline writes. `format` and `layer` say
    how to read `data`. `against` is a second pipeline or a file of predictions. `report` is where
    to write the HTML page. `seed` drives the resampling.
    """
    runner = PipelineRunner(nlp, spans_key)
    reader = ScoringReader(runner.spans_key)
    gold = reader.gold(data, format, layer)
    other = None
    if isinstance(against, Language):
        other = pair_records(gold, PipelineRunner(against, spans_key).run(gold).predicted)
    elif against is not None:
        other = pair_records(gold, reader.predictions(against))
    with runner.using_threshold(threshold):
        run = runner.run(gold, sweep_from=min(THRESHOLDS))
        pairing = pair_records(gold, run.predicted)
        summary = summarize(pairing, against=other, seed=seed)
        summary["model"] = {
            "spans_key": runner.spans_key,
            "threshold": runner.threshold,
            "label_thresholds": dict(getattr(runner.pipe, "cfg", {}).get("label_thresholds", {})),
            "words_per_second": run.words / run.seconds,
            **candidate_measures(run, pairing.pairs),
        }
    if run.swept:
        summary["thresholds"] = threshold_curve(pair_records(gold, run.swept).pairs)
    summary["reading"] = reader.notes
    name = nlp.path or f"{nlp.lang}_{nlp.meta['name']}"
    _write_report(report, f"{name} on {data}", summary, pairing)
    return summary


def score_predictions(
    gold: Path | str,
    predictions: Path | str,
    *,
    spans_key: str = DEFAULT_SPANS_KEY,
    format: str | None = None,
    layer: str | None = None,
    against: Path | str | None = None,
    report: Path | str | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Like `evaluate_pipeline`, for output that is in a file."""
    reader = ScoringReader(spans_key)
    records = reader.gold(gold, format, layer)
    pairing = pair_records(records, reader.predictions(predictions))
    other = None if against is None else pair_records(records, reader.predictions(against))
    summary = summarize(pairing, against=other, seed=seed)
    summary["reading"] = reader.notes
    _write_report(report, f"{predictions} against {gold}", summary, pairing)
    return summary


def _write_report(
    path: Path | str | None, title: str, summary: dict[str, Any], pairing: Pairing
) -> None:
    if path is not None:
        with atomic_path(Path(path)) as scratch:
            # A file name can hold bytes that are not UTF-8.
            page = render_report(title, summary, pairing.pairs)
            scratch.write_text(page, encoding="utf-8", errors="backslashreplace")
