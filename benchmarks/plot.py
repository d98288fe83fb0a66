"""The plots of accuracy against speed, and against the amount of data."""

from collections.abc import Iterable
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter


class Point(NamedTuple):
    name: str
    words_per_second: float
    f_score: float
    is_peer: bool


def draw(points: Iterable[Point], path: Path) -> None:
    figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
    axes = figure.subplots()
    # Names go above and below in turn, from the best down, so that like models' do not collide.
    ranked = sorted(points, key=lambda point: -point.f_score)
    for (name, speed, score, is_peer), offset in zip(ranked, cycle([9, -17])):
        color, marker = ("#666666", "s") if is_peer else ("#0b62c4", "o")
        place = speed, 100 * score
        axes.plot(*place, marker, color=color, markersize=8)
        axes.annotate(
            name, place, (0, offset), textcoords="offset points", ha="center", color=color
        )
    axes.set(xscale="log", xlabel="Words a second on one thread", ylabel="F1 on GENIA's test set")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.margins(0.14)
    axes.grid(color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)


def draw_learning_curves(curves: dict[str, dict[int, dict[str, float]]], path: Path) -> None:
    """`curves` has each recipe's F1, by corpus and then by the number of training words."""
    figure = Figure(figsize=(9, 3.6), dpi=120, layout="constrained")
    panels = figure.subplots(1, len(curves), sharey=True)
    styles = [("#666666", "s-"), ("#d9730d", "^-"), ("#0b62c4", "o-")]
    for axes, (corpus, sizes) in zip(panels, curves.items(), strict=True):
        for recipe, (color, style) in zip(next(iter(sizes.values())), styles, strict=True):
            scores = [100 * row[recipe] for row in sizes.values()]
            axes.plot(list(sizes), scores, style, color=color, label=recipe)
        axes.set(title=corpus, xscale="log", xlabel="Annotated words")
        axes.set_xticks(list(sizes), [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.margins(x=0.15)
        axes.grid(color="#e6e6e6")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Test F1")
    panels[-1].legend(loc="lower right", reverse=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)
