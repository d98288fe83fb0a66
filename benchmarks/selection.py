"""Simulate three rounds of annotation, chosen by `select` and at random, at equal numbers of words.

Gold annotation stands in for the annotator. Finished steps are kept, so a run can be resumed.
"""

import argparse
import gc
import json
import random
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import mean

from spacy.language import Language

from spacy_nested_boundary.annotation.known_texts import KnownTexts
from spacy_nested_boundary.annotation.quick_training import train_quickly
from spacy_nested_boundary.annotation.selection import Selector
from spacy_nested_boundary.evaluation.confidence import threshold_curve
from spacy_nested_boundary.evaluation.running import PipelineRunner
from spacy_nested_boundary.formats import read_records
from spacy_nested_boundary.prediction.loading import find_pipe
from spacy_nested_boundary.prediction.predictor import batches
from spacy_nested_boundary.records import Record

from .runs import RUNS_FOLDER, Workspace

CORPORA = {"germeval": ("GermEval", "de"), "genia": ("GENIA", "en")}
FIRST_SENTENCES, ROUNDS, SENTENCES_A_ROUND, EPOCHS = 500, 3, 200, 8

Curve = list[tuple[float, float]]  # Words added, and dev F1.


def simulate(
    train: Sequence[Record], dev: Sequence[Record], *, lang: str, seed: int
) -> dict[str, Curve]:
    order = random.Random(seed).sample(range(len(train)), len(train))
    first, pool = order[:FIRST_SENTENCES], order[FIRST_SENTENCES:]
    budget = round(SENTENCES_A_ROUND * _words(train) / len(train))

    def learn(indices: list[int]) -> tuple[Language, tuple[float, float]]:
        records = [train[index] for index in indices]
        nlp = train_quickly(records, lang=lang, words=EPOCHS * _words(records), seed=seed)
        # The best threshold for each model, so that neither side gains by luck with one.
        points = threshold_curve(PipelineRunner(nlp, None).sweep(dev, 0.05)) or []
        added = _words(records[FIRST_SENTENCES:])
        return nlp, (added, max(point["f"] for point in points))

    start = learn(first)
    curves = {}
    for strategy in "random", "select":
        (nlp, point), chosen = start, list(first)
        curves[strategy] = [point]
        for number in range(1, ROUNDS + 1):
            taken = set(chosen)
            left = [index for index in pool if index not in taken]
            ranked = left if strategy == "random" else _ranked(nlp, train, left, chosen)
            chosen += _within(number * budget - point[0], ranked, train)
            nlp, point = learn(chosen)
            curves[strategy].append(point)
    return curves


def _ranked(
    nlp: Language, train: Sequence[Record], left: list[int], chosen: list[int]
) -> Iterable[int]:
    known = KnownTexts(train[index].text for index in chosen)
    selector = Selector(nlp, find_pipe(nlp), wanted=SENTENCES_A_ROUND, max_tokens=0, known=known)
    for batch in batches((Record(train[index].text, id=index) for index in left), 1000):
        selector.add(batch)
    return (int(passage.id) for passage in selector.best())


def _within(words: float, ranked: Iterable[int], train: Sequence[Record]) -> list[int]:
    taken = []
    for index in ranked:
        if words <= 0:
            break
        taken.append(index)
        words -= len(train[index].tokens)
    return taken


def _words(records: Iterable[Record]) -> int:
    return sum(len(record.tokens) for record in records)


def mean_curve(runs: list[dict[str, Curve]], strategy: str) -> Curve:
    rounds = zip(*(run[strategy] for run in runs), strict=True)
    return [(mean(x for x, _ in points), mean(f for _, f in points)) for points in rounds]


def share_of_words(selected: Curve, at_random: Curve) -> float | None:
    """The share of random choice's words at which `select` reaches its last F1; None if never."""
    all_words, target = at_random[-1]
    for (x0, f0), (x1, f1) in pairwise(selected):
        if f0 < target <= f1:
            return (x0 + (x1 - x0) * (target - f0) / (f1 - f0)) / all_words
    return None


def _print_table(results: dict[str, list[dict[str, Curve]]]) -> None:
    print("| Corpus | Choice | Start | Round 1 | Round 2 | Round 3 | Words added | Words needed |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for name, runs in results.items():
        curves = {strategy: mean_curve(runs, strategy) for strategy in ("random", "select")}
        shares = [share_of_words(c["select"], c["random"]) for c in (curves, *runs)]
        overall, *by_seed = ("never" if share is None else f"{share:.0%}" for share in shares)
        for strategy, curve in curves.items():
            needed = (
                f"{overall} (by seed: {', '.join(by_seed)})" if strategy == "select" else "100%"
            )
            cells = [name, strategy, *(f"{100 * f:.1f}" for _, f in curve), f"{curve[-1][0]:,.0f}"]
            print(f"| {' | '.join(cells)} | {needed} |")


def _draw(results: dict[str, list[dict[str, Curve]]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.4), dpi=120, layout="constrained")
    panels = figure.subplots(1, len(results), squeeze=False)[0]
    for axes, (name, runs) in zip(panels, results.items(), strict=True):
        for strategy, color in ("select", "#0b62c4"), ("random", "#666666"):
            for run in runs:
                axes.plot(*_percent(run[strategy]), color=color, alpha=0.25, linewidth=1)
            axes.plot(*_percent(mean_curve(runs, strategy)), "o-", color=color, label=strategy)
        axes.axhline(100 * mean_curve(runs, "random")[-1][1], color="#666666", linestyle=":")
        axes.set(title=name, xlabel=f"Words added to {FIRST_SENTENCES} sentences", ylabel="Dev F1")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.locator_params(axis="x", nbins=5)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, loc="lower right")
    figure.savefig(path)


def _percent(curve: Curve) -> tuple[list[float], list[float]]:
    return [x for x, _ in curve], [100 * f for _, f in curve]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", default="", help="a folder of corpora, in place of downloads")
    parser.add_argument("--only", choices=CORPORA, nargs="+", default=list(CORPORA))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--plot", type=Path, default=Path("docs/images/selection.png"))
    options = parser.parse_args()
    results: dict[str, list[dict[str, Curve]]] = {}
    for corpus in options.only:
        name, lang = CORPORA[corpus]
        paths = (Workspace(options.corpora).data(corpus, split) for split in ("train", "dev"))
        train, dev = (list(read_records(path)) for path in paths)
        # Or the garbage collector would walk the corpus again and again.
        gc.freeze()
        for seed in options.seeds:
            saved = RUNS_FOLDER / "selection" / f"{corpus}-{seed}.json"
            if not saved.exists():
                saved.parent.mkdir(parents=True, exist_ok=True)
                saved.write_text(json.dumps(simulate(train, dev, lang=lang, seed=seed)))
            results.setdefault(name, []).append(json.loads(saved.read_text()))
    _print_table(results)
    _draw(results, options.plot)


if __name__ == "__main__":
    main()
