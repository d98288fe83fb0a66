"""Let models take turns at the same texts, so that a slow spell does not fall on one."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

from . import timer

# Further turns in each round at the steps that need no new load.
_REPEATS = 2


@dataclass(frozen=True)
class Contender:
    model: Path
    overrides: dict[str, Any] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    # A slow model reads only this many of the texts.
    most_texts: int | None = None


@contextmanager
def running(contender: Contender, threads: int = 1) -> Iterator[Callable[..., Any]]:
    """A function that calls a method of a `Timer` in another process."""
    limits = dict.fromkeys(["OMP_NUM_THREADS", "BLIS_NUM_THREADS"], str(threads))
    with subprocess.Popen(
        [sys.executable, "-P", timer.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | limits | contender.environment,
    ) as process:

        def call(method: str, *arguments: Any) -> Any:
            if method == "load":
                arguments = str(contender.model), contender.overrides
            print(json.dumps([method, *arguments]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield call


def take_turns(
    contenders: dict[str, Contender],
    others: list[str],
    texts: list[str],
    *,
    rounds: int = 3,
    threads: int = 1,
) -> dict[str, dict[str, float]]:
    """Each one's medians. A round loads it anew, and warms it up on `others`, not on `texts`."""
    steps = {
        "warm-up": ("words_a_second", others[:300]),
        "new sentence": ("milliseconds_each", others[300:400]),
        "new texts": ("words_a_second", texts),
        "texts again": ("words_a_second", texts),
        "sentence again": ("milliseconds_each", texts[:100]),
    }
    found: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in contenders}
    with ExitStack() as stack:
        calls = {name: stack.enter_context(running(c, threads)) for name, c in contenders.items()}
        for number in range(rounds):
            for call in calls.values():
                call("load")
            for step in [*steps, *["texts again", "sentence again"] * _REPEATS]:
                method, part = steps[step]
                for name, call in calls.items():
                    found[name][step].append(call(method, part[: contenders[name].most_texts]))
            if not number:  # Later rounds reuse the first one's memory.
                for name, call in calls.items():
                    found[name]["peak"].append(call("peak_megabytes"))
    return {name: {k: median(v) for k, v in figures.items()} for name, figures in found.items()}
