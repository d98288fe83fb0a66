"""Times a pipeline when told to, in a process of its own. The memory figures need Linux.

It imports nothing of ours, so that it runs under any release. Each line of input is JSON: a
method of `Timer` and its arguments. Each line of output is that method's result.
"""

import gc
import json
import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import spacy


class Timer:
    def load(self, model: str, overrides: dict[str, Any]) -> None:
        self._nlp = spacy.load(model, config=overrides)
        self._nlp.max_length = sys.maxsize
        Path("/proc/self/clear_refs").write_text("5")
        self._loaded = megabytes("VmRSS")

    def words_a_second(self, texts: list[str]) -> float:
        # Counted at spaces, so that a finer tokenizer earns nothing.
        words = sum(len(text.split()) for text in texts)
        gc.collect()  # Or a full collection would fall in some passes and not in others.
        return words / _seconds(lambda: sum(1 for _ in self._nlp.pipe(texts)))

    def milliseconds_each(self, texts: list[str]) -> float:
        return 1000 * statistics.median(_seconds(self._nlp, text) for text in texts)

    def peak_megabytes(self) -> float:
        """Above the loaded pipeline."""
        return megabytes("VmHWM") - self._loaded


def megabytes(field: str, process: int | str = "self") -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


def _seconds(function: Callable[..., Any], *arguments: Any) -> float:
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


if __name__ == "__main__":
    timer = Timer()
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(timer, method)(*arguments)), flush=True)
