"""The plot of accuracy against speed."""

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
    # Names go below and above in turn, so that those of like models do not collide.
    for (name, speed, score, is_peer), offset in zip(points, cycle([-17, 9])):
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
