"""Our models beside spaCy's and beside the release's, for accuracy, speed and memory."""

import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from spacy_nested_boundary import ready_made
from spacy_nested_boundary.formats import read_records

from . import recipes, release
from .rows import Rows, percent
from .runs import Workspace
from .timing import Contender, running, take_turns

PLOT = Path("metrics/peers.png")
RELEASE = f"default of {release.COMMIT}"
_PEERS = {
    "spancat, 1-3-grams": "genia-spancat_3",
    "spancat, 1-8-grams": "genia-spancat_8",
    "span_finder and spancat": "genia-span_finder",
}
_MODELS = {
    "default": "genia-default",
    "accurate": "genia-accurate",
    "Zheng et al.": "genia-zheng",
    "transformer": "genia-transformer",
    **_PEERS,
}
_READY_MADE = {
    "en_general": "gum",
    "en_biomedical": "genia",
    "en_fiction": "litbank",
    "de_news": "germeval",
}


def peers(workspace: Workspace) -> Rows:
    try:
        from .plot import Point, draw
    except ImportError:
        sys.exit('Error: this table draws a plot. First run: pip install ".[benchmarks]"')
    yield "Model", "F1", "Inner found", "On disk, MB"
    scores = {"en_biomedical": recipes.results(workspace, "genia-raw")["overall"]["f"]}
    for name, run in _MODELS.items():
        result = workspace.results(run)
        scores[name], inner = result["overall"]["f"], result["nesting"]["inner"]["r"]
        yield name, percent(scores[name]), percent(inner), f"{_size(workspace.model(run)):.0f}"
    speeds = _speeds_on(workspace, "genia", _contenders(workspace))
    timed = (name for name in scores if name in speeds)
    draw((Point(n, speeds[n]["texts again"], scores[n], n in _PEERS) for n in timed), PLOT)
    print(f"Wrote {PLOT}", file=sys.stderr)


def speed(workspace: Workspace) -> Rows:
    contenders = _contenders(workspace)
    speeds = _speeds_on(workspace, "genia", contenders)
    yield "Model", "Words a second", "On new text", "One sentence, ms", "A new one", "Peak MB"
    for name, found in speeds.items():
        rates = (f"{found[step]:,.0f}" for step in ("texts again", "new texts"))
        times = (f"{found[step]:.2f}" for step in ("sentence again", "new sentence"))
        yield name, *rates, *times, f"{found['peak']:.0f}"


def ready_made_speed(workspace: Workspace) -> Rows:
    yield "Model", "Words a second", "To the default's", "To the release's", "One sentence, ms"
    for name, corpus in _READY_MADE.items():
        contenders = {name: Contender(ready_made.folder_of(name)), **_defaults(workspace)}
        own, *others = _speeds_on(workspace, corpus, contenders).values()
        ratios = (f"{own['texts again'] / other['texts again']:.2f}" for other in others)
        yield name, f"{own['texts again']:,.0f}", *ratios, f"{own['sentence again']:.2f}"


def footprint(workspace: Workspace) -> Rows:
    contenders, texts = _defaults(workspace), workspace.timing_texts()
    document = " ".join(islice(cycle(" ".join(texts).split()), 1_000_000))
    yield (
        *("Model", "First prediction, s", "With spacy.load, s"),
        *("A million tokens, s", "Its peak MB", "Training's peak MB"),
    )
    starts = _start_up_seconds(contenders, texts[0])
    for (name, contender), run in zip(contenders.items(), ("default", "release"), strict=True):
        with running(contender) as call:
            call("load")
            seconds = 1_000_000 / call("words_a_second", [document])
            peaks = call("peak_megabytes"), workspace.cost(f"genia-{run}")["peak_megabytes"]
        yield name, *(f"{s:.1f}" for s in (*starts[name], seconds)), *(f"{p:,.0f}" for p in peaks)


def _start_up_seconds(contenders: dict[str, Contender], text: str) -> dict[str, list[float]]:
    """From the shell and from Python, less the time that importing spaCy and PyTorch takes."""

    def seconds(arguments: list[str], environment: dict[str, str]) -> float:
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, *arguments],
            input=text.encode(),
            capture_output=True,
            check=True,
            env=os.environ | {"OMP_NUM_THREADS": "1"} | environment,
        )
        return time.perf_counter() - started

    found: dict[str, list[list[float]]] = {name: [] for name in contenders}
    for _ in range(3):
        imports = seconds(["-c", "import spacy, torch"], {})
        for name, contender in contenders.items():
            model = str(contender.model)
            commands = (
                ["-m", "spacy_nested_boundary", "predict", model, "-"],
                ["-c", f"import spacy; spacy.load({model!r})(input())"],
            )
            found[name].append([seconds(c, contender.environment) - imports for c in commands])
    return {name: list(map(median, zip(*rows, strict=True))) for name, rows in found.items()}


def _defaults(workspace: Workspace) -> dict[str, Contender]:
    return {
        "default": Contender(workspace.model("genia-default")),
        RELEASE: Contender(workspace.model("genia-release"), environment=release.environment()),
    }


def _contenders(workspace: Workspace) -> dict[str, Contender]:
    plain = {"components.nested_boundary_ner.fast_path": False}
    return {
        **_defaults(workspace),
        "default, fast_path = false": Contender(workspace.model("genia-default"), plain),
        "pretrained": Contender(recipes.trained(workspace, "genia-pretrained") / "model-best"),
        "en_biomedical": Contender(ready_made.folder_of("en_biomedical")),
        "Zheng et al.": Contender(workspace.model("genia-zheng")),
        **{
            name: Contender(workspace.model(f"{run}-brief"), most_texts=300)
            for name, run in _PEERS.items()
        },
    }


def _speeds_on(
    workspace: Workspace, corpus: str, contenders: dict[str, Contender]
) -> dict[str, dict[str, float]]:
    dev, test = (
        [record.text for record in islice(read_records(workspace.data(corpus, split)), 2000)]
        for split in ("dev", "test")
    )
    return take_turns(contenders, dev, test)


def _size(model: Path) -> float:
    return sum(path.stat().st_size for path in model.rglob("*") if path.is_file()) / 1e6
