"""Measure a pipeline, or any system's output, against gold data. See docs/evaluation.md."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..files import atomic_path
from ..formats import Report
from ..formats.row_files import check_rows_output, write_rows
from ..records import DEFAULT_SPANS_KEY, Record
from .by_metadata import require_field
from .confidence import THRESHOLDS, threshold_curve
from .error_rows import error_rows
from .pairing import Pairing, pair_records
from .reading import ScoringReader
from .report import render_report
from .running import PipelineRunner, candidate_measures, pair_sweep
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
    by: str | None = None,
    errors: Path | str | None = None,
) -> dict[str, Any]:
    """Run `nlp` on the raw text of `data`, and return every measure as a JSON-ready dict.

    `spans_key` defaults to the one span group that the pipeline writes. `format` and `layer` say
    how to read `data`. `against` is a second pipeline or a file of predictions. `report` is where
    to write the HTML page. `seed` drives the resampling. `by` is a metadata field to break the
    scores down by, and `errors` is where to write a table of the errors.
    """
    runner = PipelineRunner(nlp, spans_key)
    reader = ScoringReader(runner.spans_key)
    gold = reader.gold(data, format, layer)
    _check_requests(gold, by=by, errors=errors)
    other = None
    if isinstance(against, Language):
        other = pair_records(gold, PipelineRunner(against, spans_key).run(gold).predicted)
    elif against is not None:
        other = pair_records(gold, reader.predictions(against))
    with runner.using_threshold(threshold):
        run = runner.run(gold, sweep_from=min(THRESHOLDS))
        pairing = pair_records(gold, run.predicted)
        summary = summarize(pairing, against=other, by=by, seed=seed)
        summary["model"] = {
            "spans_key": runner.spans_key,
            "threshold": runner.threshold,
            "label_thresholds": dict(getattr(runner.pipe, "cfg", {}).get("label_thresholds", {})),
            "words_per_second": run.words / run.seconds,
            **candidate_measures(run, pairing.pairs),
        }
    if run.swept:
        summary["thresholds"] = threshold_curve(pair_sweep(gold, run.swept))
    summary["reading"] = reader.notes + _write_errors(errors, pairing)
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
    by: str | None = None,
    errors: Path | str | None = None,
) -> dict[str, Any]:
    """Like `evaluate_pipeline`, for output that is in a file."""
    reader = ScoringReader(spans_key)
    records = reader.gold(gold, format, layer)
    _check_requests(records, by=by, errors=errors)
    pairing = pair_records(records, reader.predictions(predictions))
    other = None if against is None else pair_records(records, reader.predictions(against))
    summary = summarize(pairing, against=other, by=by, seed=seed)
    summary["reading"] = reader.notes + _write_errors(errors, pairing)
    _write_report(report, f"{predictions} against {gold}", summary, pairing)
    return summary


def _check_requests(gold: Sequence[Record], *, by: str | None, errors: Path | str | None) -> None:
    """Refuse before the slow part."""
    if by is not None:
        require_field(gold, by)
    if errors is not None:
        check_rows_output(Path(errors))


def _write_errors(path: Path | str | None, pairing: Pairing) -> list[str]:
    """Returns notes on what the table could not hold."""
    report = Report()
    if path is not None:
        write_rows(error_rows(pairing.pairs), Path(path), report)
    return [f"Writing the errors {line}" for line in report.case_summary()]


def _write_report(
    path: Path | str | None, title: str, summary: dict[str, Any], pairing: Pairing
) -> None:
    if path is not None:
        with atomic_path(Path(path)) as scratch:
            # A file name can hold bytes that are not UTF-8.
            page = render_report(title, summary, pairing.pairs)
            scratch.write_text(page, encoding="utf-8", errors="backslashreplace")
