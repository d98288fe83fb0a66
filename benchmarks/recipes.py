"""Runs of `spacy-nested train`, which choose their own configs."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .runs import RAW_TEXT, RUNS_FOLDER, SMALL_SETS, Workspace
from .training import RECORD_NAME, run

# A ready-made model has 8 MB in all.
_SMALL_TABLE = ("--piece-megabytes", "4")


@dataclass(frozen=True)
class Recipe:
    data: str
    options: tuple[str, ...] = ()
    has_raw_text: bool = False

    @property
    def corpus(self) -> str:
        return SMALL_SETS[self.data].corpus if self.data in SMALL_SETS else self.data


RECIPES = {
    **{f"{data}-pretrained": Recipe(data) for data in [*SMALL_SETS, *RAW_TEXT]},
    **{f"{data}-plain": Recipe(data, ("--preset", "default")) for data in SMALL_SETS},
    **{f"{data}-raw": Recipe(data, (), True) for data in SMALL_SETS},
    **{f"{data}-raw": Recipe(data, _SMALL_TABLE, True) for data in RAW_TEXT},
    # Its student lies furthest behind its teacher.
    "gum-raw": Recipe("gum", (*_SMALL_TABLE, "--raw-words", "850000"), True),
    **{f"{data}-self": Recipe(data, ("--teacher", "fast"), True) for data in SMALL_SETS},
    **{f"{data}-from": Recipe(data, ("--from", "en_general")) for data in SMALL_SETS},
}


def trained(workspace: Workspace, name: str) -> Path:
    """The run's output folder."""
    recipe, output = RECIPES[name], RUNS_FOLDER / name
    arguments = [
        *("train", workspace.data(recipe.data, "train"), output),
        *("--dev", workspace.data(recipe.data, "dev")),
        *("--lang", "de" if recipe.corpus == "germeval" else "en"),
        *(["--raw", workspace.raw(recipe.corpus)] if recipe.has_raw_text else []),
        *([f"--gpu-id={workspace.gpu_id}"] if workspace.gpu_id >= 0 else []),
        *recipe.options,
    ]
    run("spacy_nested_boundary", list(map(str, arguments)), output)
    return output


def teacher_on_dev(workspace: Workspace, name: str) -> dict[str, Any]:
    return json.loads((trained(workspace, name) / "work/lessons/teacher.json").read_text())


def results(workspace: Workspace, name: str) -> dict[str, Any]:
    """The evaluation on the test set, with what the training cost under "training"."""
    from spacy_nested_boundary.evaluation import evaluate_pipeline
    from spacy_nested_boundary.prediction.loading import load_pipeline

    output = trained(workspace, name)
    cost, saved = output / RECORD_NAME, output / "results.json"
    if not saved.exists() or saved.stat().st_mtime < cost.stat().st_mtime:
        nlp = load_pipeline(str(output / "model-best"), gpu_id=workspace.gpu_id)
        summary = evaluate_pipeline(nlp, workspace.data(RECIPES[name].data, "test"))
        saved.write_text(json.dumps(summary))
    return {**json.loads(saved.read_text()), "training": json.loads(cost.read_text())}
