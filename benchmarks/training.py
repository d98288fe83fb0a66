"""Run a training on one thread and record what it cost."""

import hashlib
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

RECORD_NAME = "training.json"


def train(
    config: Path,
    train_data: Path,
    dev_data: Path,
    output: Path,
    gpu_id: int,
    options: Sequence[str] = (),
) -> None:
    """Train into `output`, unless a finished run with the same arguments and config is there."""
    arguments = [
        *("train", str(config), "--output", str(output)),
        *("--paths.train", str(train_data)),
        *("--paths.dev", str(dev_data)),
        *([f"--gpu-id={gpu_id}"] if gpu_id >= 0 else []),
        *options,
    ]
    run("spacy", arguments, output, config_sha256=hashlib.sha256(config.read_bytes()).hexdigest())


def run(module: str, arguments: Sequence[str], output: Path, **inputs: str) -> None:
    """Run a command that trains into `output`, unless it has finished there on these `inputs`."""
    recipe = {"command": " ".join([module, *arguments]), **inputs}
    record = output / RECORD_NAME
    if record.exists() and recipe.items() <= json.loads(record.read_text()).items():
        return
    output.mkdir(parents=True, exist_ok=True)
    record.unlink(missing_ok=True)
    before, started = os.times(), time.perf_counter()
    with (output / "log.txt").open("w") as log:
        subprocess.run(
            [sys.executable, "-m", module, *arguments],
            env={**os.environ, "OMP_NUM_THREADS": "1"},
            stdout=log,
            stderr=subprocess.STDOUT,
            check=True,
        )
    after = os.times()
    cost = {
        **recipe,
        "wall_seconds": time.perf_counter() - started,
        # The largest of any child so far, so an upper bound.
        "peak_megabytes": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000,
        # Unlike the wall clock, this does not grow when other programs share the cores.
        "cpu_seconds": (after.children_user + after.children_system)
        - (before.children_user + before.children_system),
    }
    record.write_text(json.dumps(cost, indent=2))
