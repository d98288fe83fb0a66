"""The evaluation as one self-contained HTML page."""

from collections.abc import Iterable
from typing import Any

from ...results.pages import page_template
from .. import tables
from ..pairing import Pair
from .passages import find_passages


def render_report(title: str, summary: dict[str, Any], pairs: Iterable[Pair]) -> str:
    return page_template(__name__, "page.html", percent=tables.percent).render(
        title=title,
        summary=summary,
        headline=tables.headline(summary),
        verdict=tables.verdict(summary["comparison"]) if "comparison" in summary else None,
        notes=tables.notes(summary),
        tables=tables.tables(summary),
        passages=(passage for pair in pairs for passage in find_passages(pair)),
    )
