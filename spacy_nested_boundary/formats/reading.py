"""Reading any supported file, folder or archive into records."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Unpack

from ..errors import InputError
from ..records import DEFAULT_SPANS_KEY, Record
from . import columns, docbin, span_jsonl, token_json
from .detection import detect_format
from .folders import open_sources
from .options import ReadOptions, ReadSettings
from .report import Report
from .source import Source

READERS: dict[str, Callable[[Source, ReadOptions], Iterator[Record]]] = {
    "columns": columns.read,
    "docbin": docbin.read,
    "jsonl": span_jsonl.read,
    "tokens": token_json.read,
}


def read_records(
    path: Path | str,
    *,
    format: str | None = None,
    spans_key: str = DEFAULT_SPANS_KEY,
    report: Report | None = None,
    **settings: Unpack[ReadSettings],
) -> Iterator[Record]:
    options = ReadOptions(report or Report(), spans_key, **settings)
    with open_sources(Path(path), options) as sources:
        for source in sources:
            name = format or detect_format(source)
            if name is None:
                raise InputError("cannot tell the format. Name it with --format.", source.at())
            for record in READERS[name](source, options):
                options.report.count(record)
                yield record
