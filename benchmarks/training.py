"""Run a training on one thread and record what it cost."""

import hashlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .probes import peak_megabytes_of

RECORD_NAME = "training.json"


def train(
    config: Path,
    train_data: Path,
    dev_data: Path,
    output: Path,
    gpu_id: int,
    options: Sequence[str] = (),
    environment: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """Train into `output`, unless a finished run with the same arguments and config is there."""
    arguments = [
        *("train", str(config), "--output", str(output)),
        *("--paths.train", str(train_data)),
        *("--paths.dev", str(dev_data)),
        *([f"--gpu-id={gpu_id}"] if gpu_id >= 0 else []),
        *options,
    ]
    digest = hashlib.sha256(config.read_bytes()).hexdigest()
    run("spacy", arguments, output, environment, config_sha256=digest)
    return json.loads((output / RECORD_NAME).read_text())


def run(
    module: str,
    arguments: Sequence[str],
    output: Path,
    environment: Mapping[str, str] | None = None,
    **inputs: str,
) -> None:
    """Run a command that trains into `output`, unless it has finished there on these `inputs`."""
    recipe = {"command": " ".join([module, *arguments]), **inputs}
    record = output / RECORD_NAME
    if record.exists() and recipe.items() <= json.loads(record.read_text()).items():
        return
    output.mkdir(parents=True, exist_ok=True)
    record.unlink(missing_ok=True)
    before, started = os.times(), time.perf_counter()
    with (output / "log.txt").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", module, *arguments],
            env={**os.environ, "OMP_NUM_THREADS": "1", **(environment or {})},
            stdout=log,
            stderr=subprocess.STDOUT,
        )
        peak = peak_megabytes_of(process)
    after = os.times()
    cost = {
        **recipe,
        "wall_seconds": time.perf_counter() - started,
        "peak_megabytes": peak,
        # Unlike the wall clock, this does not grow when other programs share the cores.
        "cpu_seconds": (after.children_user + after.children_system)
        - (before.children_user + before.children_system),
    }
    record.write_text(json.dumps(cost, indent=2))
