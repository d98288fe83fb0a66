"""Our models beside spaCy's, on GENIA."""

import sys
from pathlib import Path
from statistics import median

from . import probes
from .rows import Rows, percent
from .runs import RUNS, Workspace

PLOT = Path("metrics/peers.png")
MODELS = {
    "default": "genia-v2",
    "accurate": "genia-accurate",
    "Zheng et al.": "genia-zheng",
    "transformer": "genia-transformer",
    "spancat, 1-3-grams": "genia-spancat_3",
    "spancat, 1-8-grams": "genia-spancat_8",
    "span_finder and spancat": "genia-span_finder",
}


def peers(workspace: Workspace) -> Rows:
    try:
        from .plot import Point, draw
    except ImportError:
        sys.exit('Error: this table draws a plot. First run: pip install ".[benchmarks]"')
    # All the training comes first, so that the timings are taken close together.
    results = {name: workspace.results(run) for name, run in MODELS.items()}
    one_thread = _median_costs(workspace, threads=1, rounds=3)
    two_threads = _median_costs(workspace, threads=2, rounds=1)
    yield (
        *("Model", "F1", "Inner found", "Training, CPU minutes", "Words a second"),
        *("On two threads", "One sentence, ms", "Peak MB", "On disk, MB"),
    )
    points = []
    for name, run in MODELS.items():
        model, result = workspace.model(run), results[name]
        one, two = one_thread[run], two_threads[run]
        size = sum(path.stat().st_size for path in model.rglob("*") if path.is_file())
        points.append(
            Point(name, one["words_per_second"], result["overall"]["f"], RUNS[run].is_peer)
        )
        yield (
            name,
            percent(result["overall"]["f"]),
            percent(result["nesting"]["inner"]["r"]),
            f"{result['training']['cpu_seconds'] / 60:.0f}",
            *(f"{cost['words_per_second']:,.0f}" for cost in (one, two)),
            f"{one['latency_ms']:.1f}",
            f"{one['peak_megabytes']:.0f}",
            f"{size / 1e6:.0f}",
        )
    draw(points, PLOT)
    print(f"Wrote {PLOT}", file=sys.stderr)


def _median_costs(workspace: Workspace, threads: int, rounds: int) -> dict[str, dict[str, float]]:
    """By run. The models take turns, so that a slow spell of the machine does not fall on one."""
    texts = workspace.timing_texts()
    costs: dict[str, list[dict[str, float]]] = {run: [] for run in MODELS.values()}
    for run in [*costs] * rounds:
        arguments = workspace.model(run), texts, workspace.gpu_id
        costs[run].append(probes.isolated(probes.throughput, *arguments, threads=threads))
    return {
        run: {name: median(cost[name] for cost in measured) for name in measured[0]}
        for run, measured in costs.items()
    }
