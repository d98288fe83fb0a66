"""Every training run behind a published figure."""

import argparse
import json
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from scripts.fetch_corpus import fetch
from scripts.fetch_raw_text import fetch_raw_text
from spacy_nested_boundary.formats import read_records, write_records

from . import release
from .training import RECORD_NAME, train

RUNS_FOLDER = Path("training/runs")

HEAD = "components.nested_boundary_ner.model"
ENCODER = f"{HEAD}.tok2vec"


class SmallSet(NamedTuple):
    """The start of a corpus's training data, with all of its dev and test data."""

    corpus: str
    size: int
    unit: str = "sentences"


RAW_TEXT = {
    "genia": "en-biomedical",
    "germeval": "de-wikipedia",
    "gum": "en-general",
    "litbank": "en-novels",
}
SMALL_SETS = {
    "germeval-1000": SmallSet("germeval", 1000),
    "litbank-10": SmallSet("litbank", 10, "books"),
    "genia-500": SmallSet("genia", 500),
    "litbank-100": SmallSet("litbank", 100),
    "litbank-500": SmallSet("litbank", 500),
}


@dataclass(frozen=True)
class Run:
    config: str
    corpus: str
    overrides: dict[str, Any]
    # Ablations are compared on dev, which keeps the test set for final models.
    split: str = "test"
    tune: bool = True
    # Train on whole documents, without their sentence boundaries.
    documents: bool = False

    @property
    def is_peer(self) -> bool:
        return self.config.startswith("benchmarks/peers/")


def _zheng(corpus: str, overrides: dict[str, Any], split: str = "test") -> Run:
    vectors = "de_core_news_md" if corpus == "germeval" else "en_core_web_md"
    settings = {f"{ENCODER}.static_vectors": True, "paths.vectors": vectors, **overrides}
    return Run("configs/boundary_aware.cfg", corpus, settings, split, tune=False)


def _zheng_ablation(overrides: dict[str, Any]) -> Run:
    return _zheng("genia", overrides, split="dev")


def _boningknife_ablation(overrides: dict[str, Any]) -> Run:
    short = {"training.max_steps": 330, "training.eval_frequency": 330}
    as_printed = {
        f"{HEAD}.@architectures": "spacy-nested-boundary.BoningKnife.v1",
        f"{ENCODER}.@architectures": "spacy-nested-boundary.Transformer.v1",
        f"{ENCODER}.name": "sentence-transformers/all-MiniLM-L6-v2",
    }
    return Run("configs/boningknife_small.cfg", "litbank", short | as_printed | overrides, "dev")


def _brief(peer: str, steps: int) -> Run:
    short = {"training.max_steps": steps, "training.eval_frequency": steps, "corpora.dev.limit": 50}
    return Run(f"benchmarks/peers/{peer}.cfg", "genia", short)


# The encoder that `add_pipe` builds, and that the tables of cost were measured with.
ENCODER_V2 = {f"{ENCODER}.@architectures": "spacy-nested-boundary.FastEncoder.v2"}
_SMALL = {"corpora.train.limit": 500}

RUNS = {
    "genia-default": Run("configs/default.cfg", "genia", {}),
    "genia-release": Run(str(release.CONFIG), "genia", {}),
    "genia-v2": Run("configs/default.cfg", "genia", ENCODER_V2),
    "genia-v2-seed1": Run("configs/default.cfg", "genia", ENCODER_V2 | {"system.seed": 1}),
    "genia-v2-seed2": Run("configs/default.cfg", "genia", ENCODER_V2 | {"system.seed": 2}),
    "germeval-v2": Run("configs/default.cfg", "germeval", ENCODER_V2),
    "litbank-v2": Run("configs/default.cfg", "litbank", ENCODER_V2),
    "germeval-default": Run("configs/default.cfg", "germeval", {}),
    "litbank-default": Run("configs/default.cfg", "litbank", {}),
    "litbank-default-seed1": Run("configs/default.cfg", "litbank", {"system.seed": 1}),
    "litbank-default-seed2": Run("configs/default.cfg", "litbank", {"system.seed": 2}),
    "genia-accurate": Run("configs/accurate.cfg", "genia", {"paths.vectors": "en_core_web_lg"}),
    "germeval-accurate": Run(
        "configs/accurate.cfg", "germeval", {"paths.vectors": "de_core_news_lg"}
    ),
    "litbank-books": Run("configs/default.cfg", "litbank", ENCODER_V2, documents=True),
    "genia-default-small": Run("configs/default.cfg", "genia", ENCODER_V2 | _SMALL),
    "genia-zheng": _zheng("genia", {}),
    "germeval-zheng": _zheng(
        "germeval", {"training.max_steps": 2400, f"{ENCODER}.mixed_precision": False}
    ),
    "jnlpba-zheng": _zheng("jnlpba", {}),
    "zheng-crf": _zheng_ablation({f"{HEAD}.crf": True}),
    "zheng-pipeline": _zheng_ablation({f"{HEAD}.multitask": False}),
    "zheng-no-dropout": _zheng_ablation({"training.dropout": 0.0}),
    "zheng-no-vectors": _zheng_ablation(
        {f"{ENCODER}.static_vectors": False, "paths.vectors": None}
    ),
    "zheng-no-characters": _zheng_ablation({f"{ENCODER}.character_width": 0}),
    "zheng-exhaustive": _zheng_ablation({f"{HEAD}.exhaustive_length": 10}),
    "litbank-boningknife": Run("configs/boningknife_small.cfg", "litbank", {}, tune=False),
    "boningknife-short": _boningknife_ablation({}),
    "boningknife-no-tagger": _boningknife_ablation({f"{HEAD}.mention_tagger": False}),
    "litbank-boningknife-bert": Run("configs/boningknife.cfg", "litbank", {}, tune=False),
    "litbank-transformer": Run("configs/transformer.cfg", "litbank", {}),
    "genia-transformer": Run("configs/transformer.cfg", "genia", {}),
    "genia-spancat_3": Run("benchmarks/peers/spancat_3.cfg", "genia", {}),
    "genia-spancat_8": Run("benchmarks/peers/spancat_8.cfg", "genia", {}),
    "genia-span_finder": Run("benchmarks/peers/span_finder.cfg", "genia", {}),
    # For timing only, which depends little on how long they have trained.
    "genia-spancat_3-brief": _brief("spancat_3", 100),
    "genia-spancat_8-brief": _brief("spancat_8", 100),
    "genia-span_finder-brief": _brief("span_finder", 600),
    "genia-span_finder-small": Run("benchmarks/peers/span_finder.cfg", "genia", _SMALL),
}


@dataclass(frozen=True)
class Workspace:
    """Trains and scores runs on demand, and keeps the results under `RUNS_FOLDER`."""

    corpora: str = ""
    gpu_id: int = -1
    raw_text: str = ""

    def raw(self, corpus: str) -> Path:
        name = RAW_TEXT[corpus]
        if self.raw_text:
            return Path(self.raw_text, f"{name}.txt.gz")
        path = Path("downloads/raw", f"{name}.txt")
        if not path.exists():
            splits = (read_records(self.data(corpus, split)) for split in ("dev", "test"))
            fetch_raw_text(name, path, (record.text for record in chain(*splits)))
        return path

    def data(self, corpus: str, split: str) -> Path:
        if corpus == "demo":
            return Path("assets/demo", f"{split}.jsonl")
        if corpus in SMALL_SETS:
            whole = SMALL_SETS[corpus].corpus
            return self._small_set(corpus) if split == "train" else self.data(whole, split)
        folder = Path("downloads", corpus)
        if not (folder / split).exists():
            fetch(corpus, folder, self.corpora and str(Path(self.corpora, corpus)))
        return folder / split

    def timing_texts(self) -> list[str]:
        return [record.text for record in read_records(self.data("genia", "test"))]

    def model(self, name: str) -> Path:
        run = RUNS[name]
        paths = [self.data(run.corpus, split) for split in ("train", "dev")]
        if run.is_peer:
            paths = [self._docbin(run.corpus, split) for split in ("train", "dev")]
        if run.documents:
            paths[0] = self._documents(run.corpus)
        language = {"nlp.lang": "de"} if run.corpus == "germeval" else {}
        options = []
        for key, value in {**language, **run.overrides}.items():
            options += [f"--{key}", value if isinstance(value, str) else json.dumps(value)]
        environment = release.environment() if name == "genia-release" else None
        train(Path(run.config), *paths, RUNS_FOLDER / name, self.gpu_id, options, environment)
        return RUNS_FOLDER / name / "model-best"

    def cost(self, name: str) -> dict[str, Any]:
        """The time and memory that the run's training took."""
        return json.loads(self.model(name).with_name(RECORD_NAME).read_text())

    def results(self, name: str) -> dict[str, Any]:
        """The run's evaluation, with what its training cost under "training"."""
        from spacy_nested_boundary.cli.tune import tune
        from spacy_nested_boundary.evaluation import evaluate_pipeline
        from spacy_nested_boundary.evaluation.tuning import search_threshold
        from spacy_nested_boundary.prediction.loading import load_pipeline

        run, model = RUNS[name], self.model(name)
        cost, saved = model.parent / RECORD_NAME, model.parent / "results.json"
        if not saved.exists() or saved.stat().st_mtime < cost.stat().st_mtime:
            dev, threshold = self.data(run.corpus, "dev"), None
            if run.tune and not run.is_peer:
                with redirect_stdout(sys.stderr):  # The table alone goes to stdout.
                    tune(model, dev, gpu_id=self.gpu_id)
            nlp = load_pipeline(str(model), gpu_id=self.gpu_id)
            if run.tune and run.is_peer:
                # The same search, as `tune` stores a threshold in our own component only.
                _, best = search_threshold(nlp, nlp.get_pipe("spancat"), list(read_records(dev)))
                threshold = best["threshold"]
            data = self.data(run.corpus, run.split)
            summary = evaluate_pipeline(nlp, data, spans_key="nested", threshold=threshold)
            saved.write_text(json.dumps(summary))
        return {**json.loads(saved.read_text()), "training": self.cost(name)}

    def _small_set(self, name: str) -> Path:
        corpus, size, unit = SMALL_SETS[name]
        path, source = Path("corpus", corpus, f"{name}.jsonl"), self.data(corpus, "train")
        if not path.exists():
            if unit == "books":
                books = sorted(source.iterdir(), key=lambda book: int(book.name.split("_")[0]))
                records = chain.from_iterable(map(read_records, books[:size]))
            else:
                records = islice(read_records(source), size)
            write_records(records, path)
        return path

    def _documents(self, corpus: str) -> Path:
        path = Path("corpus", corpus, "train.documents.jsonl")
        records = read_records(self.data(corpus, "train"), documents=True)
        write_records((replace(record, sentence_starts=None) for record in records), path)
        return path

    def _docbin(self, corpus: str, split: str) -> Path:
        path = Path("corpus", corpus, f"{split}.spacy")
        if not path.exists():
            write_records(read_records(self.data(corpus, split)), path)
        return path


def parse_with_workspace(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, Workspace]:
    """Parse the command line, with the options that say where the data is and what to run on."""
    parser.add_argument("--corpora", default="", help="a folder with one for each corpus")
    parser.add_argument("--raw-text", default="", help="a folder of raw text, as NAME.txt.gz")
    parser.add_argument("--gpu-id", type=int, default=-1)
    options = parser.parse_args()
    return options, Workspace(options.corpora, options.gpu_id, options.raw_text)
