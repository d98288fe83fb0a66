"""The tables of docs/benchmarks.md."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from spacy_nested_boundary.evaluation import evaluate_pipeline
from spacy_nested_boundary.formats import Report, read_records, write_records
from spacy_nested_boundary.formats.sentences import join_sentences
from spacy_nested_boundary.prediction.loading import load_pipeline
from spacy_nested_boundary.records import Record

from . import breakdown, probes
from .rows import Rows, percent, prf
from .runs import Workspace

_GENIA_ARCHIVE = "GENIAcorpus3.02.tgz"
_FIRST_TEST_SENTENCE = 16692


def accuracy(workspace: Workspace) -> Rows:
    """The default preset on FastEncoder.v2, with three seeds on GENIA, and the accurate one."""
    seeds = ["genia-v2", "genia-v2-seed1", "genia-v2-seed2"]
    others = ["germeval-v2", "litbank-v2", "genia-accurate", "germeval-accurate"]
    results = {name: workspace.results(name) for name in [*seeds, *others]}
    figures = {name: _accuracy_figures(result) for name, result in results.items()}
    figures["genia-v2, mean"] = list(map(fmean, zip(*map(figures.get, seeds), strict=True)))
    yield "Run", "P", "R", "F1", "Inner found", "Calibration error"
    for name in [*seeds, "genia-v2, mean", *others]:
        yield name, *map(percent, figures[name])


def small(workspace: Workspace) -> Rows:
    """GENIA's first 500 training sentences, for the default model and the best peer."""
    yield "Model", "P", "R", "F1", "Inner found"
    for name in ("default", "span_finder"):
        results = workspace.results(f"genia-{name}-small")
        yield name, *prf(results["overall"]), percent(results["nesting"]["inner"]["r"])


def stages(workspace: Workspace) -> Rows:
    model, texts = workspace.model("genia-default"), workspace.timing_texts()
    passes = probes.isolated(breakdown.measure, model, texts)
    words = sum(len(text.split()) for text in texts)
    yield "Stage", "Microseconds a word, first pass", "Second pass"
    for stage in passes["first"]:
        yield stage, *(f"{1e6 * seconds[stage] / words:.1f}" for seconds in passes.values())


def raw_text(workspace: Workspace) -> Rows:
    """The GENIA test set by sentence, as one document, and as the untokenised XML has it."""
    sentences = list(read_records(workspace.data("genia", "test")))
    forms = {"One document": [replace(join_sentences(sentences, "test"), sentence_starts=None)]}
    archive = Path(workspace.corpora, "genia", _GENIA_ARCHIVE)
    if archive.exists():
        forms["Untokenised XML"] = list(read_records(archive, report=Report()))[
            _FIRST_TEST_SENTENCE:
        ]
    else:
        print(f"Leaving out the XML, as there is no {archive}.", file=sys.stderr)
    yield "GENIA test", "P", "R", "F1"
    yield "Tokenised sentences", *prf(workspace.results("genia-v2")["overall"])
    for name, records in forms.items():
        yield name, *prf(_score(workspace, "genia-v2", records))


def books(workspace: Workspace) -> Rows:
    yield "LitBank training data", "P", "R", "F1"
    for name, run in {"Sentences": "litbank-v2", "Whole books": "litbank-books"}.items():
        yield name, *prf(workspace.results(run)["overall"])


def scaling(workspace: Workspace) -> Rows:
    model, texts = workspace.model("genia-default"), workspace.timing_texts()
    sizes = [10_000, 57_000, 100_000, 1_000_000]
    yield "Tokens in one document", "Seconds", "Microseconds a token", "Peak MB"
    for size, cost in probes.isolated(probes.one_document, model, texts, sizes).items():
        seconds, peak = cost["seconds"], cost["peak_megabytes"]
        yield f"{size:,}", f"{seconds:.1f}", f"{1e6 * seconds / size:.0f}", f"{peak:.0f}"


def stream(workspace: Workspace) -> Rows:
    model, texts = workspace.model("genia-default"), workspace.timing_texts()
    resident = probes.isolated(probes.stream, model, texts, 48)["megabytes"]
    yield "Documents so far", "Resident MB"
    for passes in (3, 6, 12, 24, 36, 48):
        yield f"{passes * len(texts):,}", f"{resident[passes - 1]:.0f}"


def conversion(workspace: Workspace) -> Rows:
    (source,) = workspace.data("genia", "train").iterdir()
    yield "Copies of GENIA train", "Seconds", "Peak MB"
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            path = Path(folder, "data.iob2")
            with path.open("wb") as file:
                file.writelines([source.read_bytes() + b"\n"] * copies)
            command = ["-m", "spacy_nested_boundary", "convert", path, path.with_suffix(".jsonl")]
            started = time.perf_counter()
            with subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL) as process:
                peak = probes.peak_megabytes_of(process)
            yield str(copies), f"{time.perf_counter() - started:.1f}", f"{peak:.0f}"


def _accuracy_figures(results: dict[str, Any]) -> list[float]:
    overall = (results["overall"][name] for name in "prf")
    return [*overall, results["nesting"]["inner"]["r"], results["calibration"]["error"]]


def _score(workspace: Workspace, name: str, records: Iterable[Record]) -> dict[str, float]:
    nlp = load_pipeline(str(workspace.model(name)), gpu_id=workspace.gpu_id)
    with tempfile.TemporaryDirectory() as folder:
        write_records(records, Path(folder, "gold.jsonl"))
        return evaluate_pipeline(nlp, Path(folder, "gold.jsonl"))["overall"]
