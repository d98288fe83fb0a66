"""Measurements that each need a process of their own. The memory figures need Linux."""

import multiprocessing
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from spacy_nested_boundary.prediction.loading import load_pipeline

from .timer import megabytes

_ENOUGH_SECONDS = 25


def isolated(probe: Callable[..., dict[str, Any]], *arguments: Any, threads: int = 1) -> dict:
    before = dict(os.environ)
    os.environ.update(OMP_NUM_THREADS=str(threads), BLIS_NUM_THREADS=str(threads))
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(probe, *arguments).result()
    finally:
        os.environ.clear()
        os.environ.update(before)


def throughput(model: Path, texts: list[str], gpu_id: int) -> dict[str, float]:
    """The quickest of up to three passes over raw texts, which is the one least disturbed."""
    nlp = load_pipeline(str(model), gpu_id=gpu_id)
    loaded = _reset_peak()
    passes: list[float] = []
    while len(passes) < 3 and sum(passes) < _ENOUGH_SECONDS:
        passes.append(_timed(lambda: sum(1 for _ in nlp.pipe(texts))))
    return {
        # Counted at spaces, so that a finer tokenizer earns nothing.
        "words_per_second": sum(len(text.split()) for text in texts) / min(passes),
        "peak_megabytes": megabytes("VmHWM") - loaded,
        "latency_ms": 1000 * statistics.median(_timed(nlp, text) for text in texts[:100]),
    }


def one_document(model: Path, texts: list[str], sizes: list[int]) -> dict[int, dict[str, float]]:
    """Seconds and peak memory above the loaded pipeline, for documents of growing size."""
    nlp = load_pipeline(str(model))
    words = " ".join(texts).split()
    loaded = _reset_peak()
    nlp(texts[0])
    results = {}
    for size in sizes:
        text = " ".join(islice(cycle(words), size))
        nlp.max_length = len(text)
        results[size] = {
            "seconds": _timed(nlp, text),
            "peak_megabytes": megabytes("VmHWM") - loaded,
        }
    return results


def stream(model: Path, texts: list[str], passes: int) -> dict[str, list[float]]:
    """Resident memory after each pass over the texts, each of which gets a word never seen."""
    nlp = load_pipeline(str(model))
    resident = []
    for number in range(passes):
        with nlp.memory_zone():
            sum(1 for _ in nlp.pipe(f"{text} w{number}x{i}" for i, text in enumerate(texts)))
        resident.append(megabytes("VmRSS"))
    return {"megabytes": resident}


def peak_megabytes_of(process: subprocess.Popen) -> float:
    """Wait for `process`. Its `ru_maxrss` would include this one's memory at the fork."""
    peak = 0.0
    while process.poll() is None:
        with suppress(IndexError):
            peak = megabytes("VmHWM", process.pid)
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak


def _timed(function: Callable[..., Any], *arguments: Any) -> float:
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def _reset_peak() -> float:
    Path("/proc/self/clear_refs").write_text("5")
    return megabytes("VmRSS")
