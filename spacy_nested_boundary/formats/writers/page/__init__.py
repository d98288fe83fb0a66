"""Records as one self-contained HTML page, to browse and filter."""

from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from ....nesting import places
from ....records import Record
from ....results.diagram import draw
from ....results.pages import page_template
from ....results.views import mention_bar
from ..mention_rows import record_name

_LINE_WIDTH = 110


def write(records: Iterable[Record], file: TextIO, title: str) -> None:
    template = page_template(__name__, "page.html")
    file.writelines(template.generate(title=title, documents=_documents(records)))


def _documents(records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    for number, record in enumerate(records, 1):
        mentions = record.mentions or []
        place_of = places(mentions)
        bars = [
            bar._replace(attributes={**bar.attributes, "data-mention": str(index)})
            for index, bar in enumerate(map(mention_bar, mentions))
        ]
        yield {
            "name": record_name(record, number),
            "meta": record.meta,
            "mentions": [[m.label, m.score, place_of[m.start, m.end].overlaps] for m in mentions],
            "diagram": draw(record.text, below=bars, width=_LINE_WIDTH),
        }
