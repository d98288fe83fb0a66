"""Our models beside spaCy's, on GENIA."""

import sys
from pathlib import Path

from spacy_nested_boundary.formats import read_records

from . import probes
from .rows import Rows, percent
from .runs import RUNS, Workspace

PLOT = Path("metrics/peers.png")
MODELS = {
    "default": "genia-default",
    "accurate": "genia-accurate",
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
    texts = [record.text for record in read_records(workspace.data("genia", "test"))]
    yield (
        *("Model", "F1", "Inner found", "Training, CPU minutes", "Words a second"),
        *("On two threads", "One sentence, ms", "Peak MB", "On disk, MB"),
    )
    points = []
    for name, run in MODELS.items():
        model, result = workspace.model(run), results[name]
        one, two = (
            probes.isolated(probes.throughput, model, texts, workspace.gpu_id, threads=count)
            for count in (1, 2)
        )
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
