"""The tables of docs/models.md. Each "Paper" column is what the authors published."""

import torch
from spacy.scorer import PRFScore

from spacy_nested_boundary.conversion import record_to_doc
from spacy_nested_boundary.formats import read_records
from spacy_nested_boundary.loading import find_pipe, load_pipeline
from spacy_nested_boundary.nn.boundary_aware import TAGS, gold_tags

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
        "short": "75.0",
        "pipeline": "74.6",
        "no-dropout": "72.9",
        "no-vectors": "74.7",
        "no-characters": "74.6",
        "crf": "73.9 (test)",
        "exhaustive": "70.7 (test)",
    }
    results = {name: workspace.results(f"zheng-{name}") for name in published}
    texts = [record.text for record in read_records(workspace.data("genia", "dev"))]
    yield "GENIA dev", "P", "R", "F1", "Paper", "Candidates a token", "Words a second"
    for name, result in results.items():
        model = workspace.model(f"zheng-{name}")
        cost = probes.isolated(probes.throughput, model, texts, workspace.gpu_id)
        candidates = f"{result['model']['candidates_per_token']:.2f}"
        rate = f"{cost['words_per_second']:,.0f}"
        yield name, *prf(result["overall"]), published[name], candidates, rate


def boningknife(workspace: Workspace) -> Rows:
    """Tables 5 and 6."""
    return _mention_tagger(workspace, ["litbank-boningknife"])


def boningknife_ablation(workspace: Workspace) -> Rows:
    return _mention_tagger(workspace, ["boningknife-short", "boningknife-no-tagger"])


def transformer(workspace: Workspace) -> Rows:
    yield "Test set", "P", "R", "F1"
    for corpus in ("litbank", "genia"):
        yield corpus, *prf(workspace.results(f"{corpus}-transformer")["overall"])


def _mention_tagger(workspace: Workspace, names: list[str]) -> Rows:
    yield "LitBank", "P", "R", "F1", "Flat F1", "Nested F1", "Candidate precision", "CPU minutes"
    for name in names:
        results = workspace.results(name)
        nesting = [percent(results["nesting"][group]["f"]) for group in ("flat", "nested")]
        minutes = f"{results['training']['cpu_seconds'] / 60:.0f}"
        precision = percent(results["model"]["candidate_precision"])
        yield name, *prf(results["overall"]), *nesting, precision, minutes


def _tag_scores(workspace: Workspace) -> dict[str, PRFScore]:
    nlp = load_pipeline(str(workspace.model("genia-zheng")))
    model = find_pipe(nlp).model
    head = model.shims[0].module(False)
    docs = [record_to_doc(record, nlp) for record in read_records(workspace.data("genia", "test"))]
    scores = {tag: PRFScore() for tag in TAGS}
    for doc, states in zip(docs, model.get_ref("tok2vec").predict(docs), strict=True):
        rows = torch.tensor([[0, span.start, span.end] for span in doc.spans["nested"]])
        gold = gold_tags(rows.long().view(-1, 3), (1, len(doc)))[0]
        found = head.tags(torch.from_numpy(states)[None], torch.tensor([len(doc)]))[0]
        for index, tag in enumerate(TAGS):
            scores[tag].score_set(
                *({*(t == index).nonzero()[:, 0].tolist()} for t in (found, gold))
            )
    return scores
