"""An evaluation in words and tables, for the terminal and the report alike."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .significance import MIN_DOCUMENTS
from .threshold_trials import Trial

ADJUSTMENTS = {
    "unannotated_documents": "Documents skipped, as they have no gold annotation",
    "documents_without_output": "Documents without output, scored as predicting nothing",
    "predictions_of_unannotated_labels": "Predictions skipped, as their label was not annotated",
    "repeated_predictions": "Repeated predictions, counted once",
    "predictions_without_probability": (
        "No calibration, as some predictions lack a confidence from 0 to 1"
    ),
}


class Table(NamedTuple):
    header: list[str]  # The first cell is the table's title.
    rows: list[list[str]]


def percent(share: float) -> str:
    return f"{share * 100:.2f}"


def headline(summary: dict[str, Any]) -> str:
    interval = f"a confidence interval needs {MIN_DOCUMENTS} documents"
    if summary["f_interval"]:
        interval = "95% confidence interval {} to {}".format(*map(percent, summary["f_interval"]))
    documents = f"{summary['documents']:,} document{'' if summary['documents'] == 1 else 's'}"
    return f"F1 {percent(summary['overall']['f'])} on {documents} ({interval})"


def verdict(comparison: dict[str, Any]) -> str:
    details = f"p = {comparison['p_value']:.4f}"
    if comparison["interval"]:
        details += f"; 95% confidence interval {_signed_interval(comparison['interval'])}"
    return (
        f"F1 is {comparison['f_difference'] * 100:+.2f} against the other system: "
        f"{'significant' if comparison['significant'] else 'not significant'} ({details})"
    )


def notes(summary: dict[str, Any]) -> list[str]:
    """Say what was not scored as it came, and flag the usual reasons for a score of zero."""
    lines = list(summary.get("reading", []))
    lines += [f"{ADJUSTMENTS[name]}: {count:,}" for name, count in summary["adjustments"].items()]
    unknown = [label for label, row in summary["labels"].items() if not row["gold"]]
    if unknown:
        lines.append(f"Predicted labels that the gold data never uses: {', '.join(unknown)}")
    if "comparison" in summary:
        lines += [f"Other system: {line}" for line in notes(summary["comparison"]["other"])]
    return lines


def tables(summary: dict[str, Any]) -> Iterator[Table]:
    yield score_table("Overall", _totals(summary))
    yield score_table("Label", summary["labels"])
    yield score_table("Nesting", summary["nesting"])
    yield score_table("Depth", summary["depth"])
    yield score_table("Tokens", summary["length"])
    if "by" in summary:
        yield _by_table(summary["by"])
    errors = [[kind.replace("_", " "), f"{count:,}"] for kind, count in summary["errors"].items()]
    yield Table(["Error", "Count"], errors)
    if measures := list(_measures(summary)):
        yield Table(["Measure", "Value"], measures)
    if "comparison" in summary:
        yield _comparison(summary, summary["comparison"]["other"])


def _totals(summary: dict[str, Any]) -> dict[str, Any]:
    return {"strict": summary["overall"], "boundaries alone": summary["boundaries"]}


def score_table(title: str, groups: dict[str, Any]) -> Table:
    rows = [
        [
            name,
            # A share of nothing is undefined, and 0.00 would read as a failure.
            percent(row["p"]) if row["predicted"] else "-",
            percent(row["r"]) if row["gold"] else "-",
            _f1(row),
            *(f"{row[count]:,}" for count in ("gold", "found", "predicted", "correct")),
        ]
        for name, row in groups.items()
    ]
    return Table([title, "P", "R", "F1", "Gold", "Found", "Predicted", "Correct"], rows)


def _by_table(by: dict[str, Any]) -> Table:
    header, rows = score_table(by["field"], by["values"])
    for cells, row in zip(rows, by["values"].values(), strict=True):
        interval = " to ".join(map(percent, row["f_interval"] or ())) or "-"
        cells += [f"{row['documents']:,}", interval]
    return Table([*header, "Documents", "95% interval"], rows)


def trial_table(trials: Iterable[Trial]) -> Table:
    rows = [
        [
            "shared" if trial.label is None else trial.label,
            f"{trial.present:g}",
            f"{trial.best:g}",
            f"{trial.gain * 100:+.2f}",
            f"{trial.held_out_gain * 100:+.2f}",
            _signed_interval(trial.interval) if trial.interval else "-",
            "yes" if trial.is_real else "no",
        ]
        for trial in trials
    ]
    return Table(["Tried", "Before", "Best", "F1 gain", "Held out", "95% interval", "Real"], rows)


def _signed_interval(interval: list[float]) -> str:
    low, high = interval
    return f"{low * 100:+.2f} to {high * 100:+.2f}"


def _f1(row: dict[str, float]) -> str:
    """With one side of the group empty, F1 is 0 if all on the other are errors; else undefined."""
    if row["gold"] and row["predicted"]:
        return percent(row["f"])
    all_wrong = (row["gold"] or row["predicted"]) and not (row["found"] or row["correct"])
    return percent(0) if all_wrong else "-"


def _measures(summary: dict[str, Any]) -> Iterator[list[str]]:
    model = summary.get("model", {})
    if model.get("threshold") is not None:
        yield ["threshold", f"{model['threshold']:g}"]
    for label, threshold in model.get("label_thresholds", {}).items():
        yield [f"threshold of {label}", f"{threshold:g}"]
    if summary["calibration"]:
        yield ["calibration error (%)", percent(summary["calibration"]["error"])]
    if model.get("candidate_recall") is not None:
        yield ["candidate recall (%)", percent(model["candidate_recall"])]
    if model.get("candidate_precision") is not None:
        yield ["candidate precision (%)", percent(model["candidate_precision"])]
    if model.get("candidates_per_token") is not None:
        yield ["candidates per token", f"{model['candidates_per_token']:.2f}"]
    if model:
        yield ["words a second", f"{model['words_per_second']:,.0f}"]


def _comparison(summary: dict[str, Any], other: dict[str, Any]) -> Table:
    ours, theirs = ({**_totals(side), **side["nesting"]} for side in (summary, other))
    rows = []
    for name, row in ours.items():
        cells = [_f1(row), _f1(theirs[name])]
        difference = f"{(row['f'] - theirs[name]['f']) * 100:+.2f}"
        rows.append([name, *cells, "-" if "-" in cells else difference])
    return Table(["F1", "This system", "Other system", "Difference"], rows)
