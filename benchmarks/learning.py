"""What pretrained knowledge and raw text add, from a few hundred sentences to a whole corpus."""

import sys
from pathlib import Path
from statistics import fmean

from spacy_nested_boundary.formats import read_records

from . import recipes
from .rows import Rows, percent
from .runs import SMALL_SETS, Workspace

PLOT = Path("metrics/learning.png")
_SIZES = {
    "GermEval": ("germeval-1000", "germeval"),
    "LitBank": ("litbank-10", "litbank"),
    "GENIA": ("genia-500", "genia"),
}
_DEFAULT_SEEDS = {"litbank": ("", "-seed1", "-seed2")}


def learning(workspace: Workspace) -> Rows:
    try:
        from .plot import draw_learning_curves
    except ImportError:
        sys.exit('Error: this table draws a plot. First run: pip install ".[benchmarks]"')

    curves: dict[str, dict[int, dict[str, float]]] = {}
    yield "Training data", "Words", "default", "pretrained", "train --raw", "CPU minutes"
    for corpus, sizes in _SIZES.items():
        for data in sizes:
            student = recipes.results(workspace, f"{data}-raw")
            scores = {
                "default": _default_f1(workspace, data),
                "pretrained": recipes.results(workspace, f"{data}-pretrained")["overall"]["f"],
                "train --raw": student["overall"]["f"],
            }
            records = read_records(workspace.data(data, "train"))
            words = sum(len(record.text.split()) for record in records)
            curves.setdefault(corpus, {})[words] = scores
            minutes = student["training"]["cpu_seconds"] / 60
            yield data, f"{words:,}", *map(percent, scores.values()), f"{minutes:.0f}"
    draw_learning_curves(curves, PLOT)
    print(f"Wrote {PLOT}", file=sys.stderr)


def own_teacher(workspace: Workspace) -> Rows:
    yield "LitBank-10", "F1"
    for name in ("pretrained", "self", "raw"):
        yield name, percent(recipes.results(workspace, f"litbank-10-{name}")["overall"]["f"])


def head_start(workspace: Workspace) -> Rows:
    yield "LitBank sentences", "pretrained", "--from en_general"
    for size in ("100", "500"):
        runs = (f"litbank-{size}-{name}" for name in ("pretrained", "from"))
        yield size, *(percent(recipes.results(workspace, run)["overall"]["f"]) for run in runs)


def _default_f1(workspace: Workspace, data: str) -> float:
    if data in SMALL_SETS:
        return recipes.results(workspace, f"{data}-plain")["overall"]["f"]
    runs = (f"{data}-default{seed}" for seed in _DEFAULT_SEEDS.get(data, [""]))
    return fmean(workspace.results(run)["overall"]["f"] for run in runs)
