"""Draw text with labelled bars above and below it, as HTML.

Lines are broken here, not by the browser, so that a mention can repeat its label on every line
that it reaches. Each line is a CSS grid with a column between any two ends of bars, which lets the
browser widen a word that is narrower than its label.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from html import escape
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

STYLE = files(__package__).joinpath("diagram.css").read_text(encoding="utf-8")


class Bar(NamedTuple):
    start: int
    end: int
    caption: str
    attributes: Mapping[str, str]  # Extra HTML attributes, by name.


def draw(text: str, *, above: Sequence[Bar] = (), below: Sequence[Bar] = (), width: int) -> str:
    """Draw `text` in lines of about `width` characters. The result needs `STYLE`."""
    breaks = [0, *_line_ends(text, width)]
    lines = zip(pairwise(breaks), _by_line(above, breaks), _by_line(below, breaks), strict=True)
    markup = "".join(
        _draw_line(text, start, end, over, under) for (start, end), over, under in lines
    )
    return f'<div class="nested-diagram" dir="auto">{markup}</div>'


def _line_ends(text: str, width: int) -> Iterator[int]:
    start = 0
    while start < len(text):
        stretch = text[start : start + width + 1]
        if "\n" in stretch:
            start += stretch.index("\n") + 1
        elif len(stretch) <= width:
            start = len(text)
        else:
            up_to_last_space = re.match(r".*\s", stretch)
            start += up_to_last_space.end() if up_to_last_space else width
        yield start


def _by_line(bars: Sequence[Bar], breaks: list[int]) -> list[list[Bar]]:
    lines: list[list[Bar]] = [[] for _ in breaks[1:]]
    for bar in bars:
        for line in range(bisect_right(breaks, bar.start) - 1, bisect_left(breaks, bar.end)):
            lines[line].append(bar)
    return lines


def _draw_line(text: str, start: int, end: int, above: list[Bar], below: list[Bar]) -> str:
    ends_of_bars = {offset for bar in above + below for offset in (bar.start, bar.end)}
    edges = [start, *sorted(offset for offset in ends_of_bars if start < offset < end), end]
    over, under = _stack(above, edges), _stack(below, edges)
    text_row = 1 + max((lane for _, _, lane in over), default=0)
    cells = [
        f'<span class="nested-text" style="grid-area:{text_row}/{column}">'
        f"{escape(_on_one_line(text[left:right]))}</span>"
        for column, (left, right) in enumerate(pairwise(edges), start=1)
    ]
    for stacked, direction in (over, -1), (under, 1):
        for bar, columns, lane in stacked:
            row = text_row + direction * lane
            caption = f"{'… ' * (bar.start < start)}{bar.caption}{' …' * (bar.end > end)}"
            attributes = _html_attributes(*bar.attributes.items())
            cells.append(
                f'<span class="nested-bar"{attributes} '
                f'style="grid-area:{row}/{columns.start + 1}/auto/{columns.stop + 1}">'
                f"{escape(caption)}</span>"
            )
    return f'<div class="nested-line">{"".join(cells)}</div>'


@lru_cache(maxsize=1024)
def _html_attributes(*attributes: tuple[str, str]) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in attributes)


def _stack(bars: list[Bar], edges: list[int]) -> list[tuple[Bar, range, int]]:
    """Give each bar its columns and a lane, counted from 1, with shorter bars nearer the text."""
    heights = [0] * (len(edges) - 1)
    stacked = []
    for bar in sorted(bars, key=lambda bar: (bar.end - bar.start, bar.start, bar.caption)):
        columns = range(bisect_left(edges, bar.start), bisect_left(edges, min(bar.end, edges[-1])))
        lane = 1 + max((heights[column] for column in columns), default=0)
        for column in columns:
            heights[column] = lane
        stacked.append((bar, columns, lane))
    return stacked


def _on_one_line(text: str) -> str:
    return text if text.isprintable() else re.sub(r"\s", " ", text)
