"""What many labels cost, on NNE's mentions."""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spacy.util import load_config

from spacy_nested_boundary.evaluation import evaluate_pipeline
from spacy_nested_boundary.formats import read_records, write_records
from spacy_nested_boundary.prediction.loading import load_pipeline
from spacy_nested_boundary.records import Record

from . import probes
from .rows import Rows, percent
from .runs import ENCODER_V2, RUNS_FOLDER, Workspace
from .training import RECORD_NAME, train

N_LABELS = 114
_STEPS = 600


def labels(workspace: Workspace) -> Rows:
    """The same spans with all their labels, and with one label for all."""
    files = [Path(workspace.corpora, "nne-pos", f"{split}.txt") for split in ("test", "dev")]
    if missing := [path for path in files if not path.exists()]:
        print(f"Leaving out this table, as there is no {missing[0]}.", file=sys.stderr)
        return
    splits = [list(read_records(path)) for path in files]
    merged = [[_with_one_label(record) for record in records] for records in splits]
    texts = [record.text for record in splits[1]]
    columns = "F1", "Candidates a token", "Training, CPU seconds", "Words a second", "Peak MB"
    yield "Labels", *columns
    for n_labels, data in {1: merged, N_LABELS: splits}.items():
        folder = RUNS_FOLDER / f"nne-{n_labels}"
        _train(folder, data, n_labels, workspace.gpu_id)
        model = folder / "model-best"
        nlp = load_pipeline(str(model), gpu_id=workspace.gpu_id)
        results = evaluate_pipeline(nlp, folder / "dev.jsonl")
        cost = probes.isolated(probes.throughput, model, texts, workspace.gpu_id)
        yield (
            str(n_labels),
            percent(results["overall"]["f"]),
            f"{results['model']['candidates_per_token']:.2f}",
            f"{json.loads((folder / RECORD_NAME).read_text())['cpu_seconds']:.0f}",
            f"{cost['words_per_second']:,.0f}",
            f"{cost['peak_megabytes']:.0f}",
        )


def _with_one_label(record: Record) -> Record:
    mentions = {mention._replace(label="MENTION") for mention in record.mentions}
    return replace(record, mentions=sorted(mentions))


def _train(folder: Path, splits: Sequence[list[Record]], n_labels: int, gpu_id: int) -> None:
    paths = folder / "train.jsonl", folder / "dev.jsonl"
    for records, path in zip(splits, paths, strict=True):
        write_records(records, path)
    seen = sorted({mention.label for record in splits[0] for mention in record.mentions})
    # The rarest of NNE's labels are in neither file, but a label costs the same unseen.
    names = [*seen, *(f"UNSEEN{i}" for i in range(len(seen), n_labels))]
    config = load_config("configs/default.cfg", ENCODER_V2)
    config["initialize"]["components"] = {"nested_boundary_ner": {"labels": names}}
    config["training"].update(max_steps=_STEPS, eval_frequency=_STEPS)
    config.to_disk(folder / "config.cfg", interpolate=False)
    train(folder / "config.cfg", *paths, folder, gpu_id)
