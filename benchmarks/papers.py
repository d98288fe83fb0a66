"""The tables of docs/models.md. Each "Paper" column is what the authors published."""

from pathlib import Path

import numpy as np
import torch
from spacy.scorer import PRFScore
from spacy.training.loop import create_train_batches
from spacy.util import load_config, load_model_from_config, registry

from spacy_nested_boundary.evaluation import evaluate_pipeline
from spacy_nested_boundary.formats import read_records
from spacy_nested_boundary.formats.docs import record_to_doc
from spacy_nested_boundary.nn.boundary_aware import TAGS, gold_tags
from spacy_nested_boundary.prediction.loading import find_pipe, load_pipeline

from . import probes
from .rows import Rows, percent, prf
from .runs import Workspace


def zheng(workspace: Workspace) -> Rows:
    """Tables 2 and 3, and JNLPBA."""
    yield "Test set", "P", "R", "F1", "Paper"
    for corpus, published in {"genia": "74.7", "germeval": "71.7", "jnlpba": "73.6"}.items():
        yield corpus, *prf(workspace.results(f"{corpus}-zheng")["overall"]), published


def zheng_details(workspace: Workspace) -> Rows:
    """Tables 4 to 6."""
    results = workspace.results("genia-zheng")
    yield "GENIA test", "P", "R", "F1", "Paper"
    labels = {"DNA": 70.6, "RNA": 81.5, "protein": 76.4, "cell_line": 71.3, "cell_type": 72.5}
    for label, published in labels.items():
        yield label, *prf(results["labels"][label]), str(published)
    yield "Boundaries alone", *prf(results["boundaries"]), "78.3"
    scores = _tag_scores(workspace)
    for tag, published in {"O": 99.2, "B": 84.3, "E": 86.6, "I": 85.6}.items():
        yield f"Tag {tag}", *prf(scores[tag].to_dict()), str(published)


def zheng_ablations(workspace: Workspace) -> Rows:
    """Tables 7 and 8, the CRF of Table 2, and Figure 4."""
    published = {
        "multitask": "75.0",
        "pipeline": "74.6",
        "no-dropout": "72.9",
        "no-vectors": "74.7",
        "no-characters": "74.6",
        "crf": "73.9 (test)",
        "exhaustive": "70.7 (test)",
    }
    runs = {name: f"zheng-{name}" for name in published} | {"multitask": "genia-zheng"}
    texts = [record.text for record in read_records(workspace.data("genia", "dev"))]
    yield "GENIA dev", "P", "R", "F1", "Paper", "Candidates a token", "Words a second"
    for name, run in runs.items():
        model = workspace.model(run)
        result = evaluate_pipeline(load_pipeline(str(model)), workspace.data("genia", "dev"))
        cost = probes.isolated(probes.throughput, model, texts, workspace.gpu_id)
        candidates = f"{result['model']['candidates_per_token']:.2f}"
        rate = f"{cost['words_per_second']:,.0f}"
        yield name, *prf(result["overall"]), published[name], candidates, rate


def boningknife(workspace: Workspace) -> Rows:
    """Table 5."""
    yield "LitBank test", "P", "R", "F1", "Flat F1", "Nested F1", "Candidate recall", "CPU minutes"
    for preset, run in {
        "boningknife_small": "boningknife",
        "boningknife": "boningknife-bert",
    }.items():
        results = workspace.results(f"litbank-{run}")
        nesting = [percent(results["nesting"][group]["f"]) for group in ("flat", "nested")]
        recall = percent(results["model"]["candidate_recall"])
        minutes = f"{results['training']['cpu_seconds'] / 60:.0f}"
        yield preset, *prf(results["overall"]), *nesting, recall, minutes


def boningknife_ablation(workspace: Workspace) -> Rows:
    """Table 6."""
    candidates = "Candidate precision", "Candidate recall", "Candidates a token"
    yield "LitBank dev", "F1", *candidates, "CPU seconds an epoch"
    for name in ("boningknife-short", "boningknife-no-tagger"):
        results = workspace.results(name)
        yield (
            name,
            percent(results["overall"]["f"]),
            percent(results["model"]["candidate_precision"]),
            percent(results["model"]["candidate_recall"]),
            f"{results['model']['candidates_per_token']:.2f}",
            f"{results['training']['cpu_seconds'] / _epochs(workspace.model(name)):.0f}",
        )


def transformer(workspace: Workspace) -> Rows:
    yield "Test set", "P", "R", "F1", "Inner found", "CPU minutes"
    for corpus in ("litbank", "genia"):
        results = workspace.results(f"{corpus}-transformer")
        minutes = f"{results['training']['cpu_seconds'] / 60:.0f}"
        yield corpus, *prf(results["overall"]), percent(results["nesting"]["inner"]["r"]), minutes


def _epochs(model: Path) -> float:
    """How many passes over its training data a run of `max_steps` makes."""
    config = load_config(model / "config.cfg", interpolate=True)
    training = config["training"]
    parts = registry.resolve({"corpus": config["corpora"]["train"], "batcher": training["batcher"]})
    batches = create_train_batches(load_model_from_config(config), **parts, max_epochs=1)
    return training["max_steps"] / sum(1 for _ in batches)


def _tag_scores(workspace: Workspace) -> dict[str, PRFScore]:
    nlp = load_pipeline(str(workspace.model("genia-zheng")))
    model = find_pipe(nlp).model
    head = model.shims[0].module(False)
    docs = [record_to_doc(record, nlp) for record in read_records(workspace.data("genia", "test"))]
    scores = {tag: PRFScore() for tag in TAGS}
    for doc, states in zip(docs, model.get_ref("tok2vec").predict(docs), strict=True):
        rows = np.array([[0, span.start, span.end] for span in doc.spans["nested"]], dtype=int)
        gold = gold_tags(rows.reshape(-1, 3), (1, len(doc)))[0]
        found = head.tags(torch.from_numpy(states)[None], np.array([len(doc)]))[0]
        for index, tag in enumerate(TAGS):
            scores[tag].score_set(*({*np.flatnonzero(t == index).tolist()} for t in (found, gold)))
    return scores
