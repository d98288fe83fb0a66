"""The evaluation as one self-contained HTML page."""

from collections.abc import Iterable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...results.diagram import STYLE
from .. import tables
from ..pairing import Pair
from .passages import find_passages


def render_report(title: str, summary: dict[str, Any], pairs: Iterable[Pair]) -> str:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = tables.percent
    return environment.get_template("page.html").render(
        title=title,
        summary=summary,
        headline=tables.headline(summary),
        verdict=tables.verdict(summary["comparison"]) if "comparison" in summary else None,
        notes=tables.notes(summary),
        tables=tables.tables(summary),
        diagram_style=STYLE,
        passages=(passage for pair in pairs for passage in find_passages(pair)),
    )
