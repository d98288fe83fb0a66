"""Which reader a JSON file's or a table's records are for."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ...errors import InputError, Location
from ...records import Record
from ..io.json_items import JsonObject
from ..io.source import Source
from ..options import ReadOptions
from ..report import Report
from . import bioc, doccano, dygie, label_studio, prodigy, span_jsonl, token_json, uima
from .annotation_signs import looks_like_annotations
from .json_fields import SPAN_LIST_KEYS, WORD_KEYS
from .json_objects import is_table, read_objects
from .table_cells import no_text_column

_SAMPLE_RECORDS = 100
# In the order in which they are tried, before `tokens`, `doccano` and `jsonl`.
_TOOLS = {"uima": uima, "bioc": bioc, "dygie": dygie, "prodigy": prodigy}
_TOOLS |= {"label-studio": label_studio}
READERS = {name: module.read for name, module in _TOOLS.items()}
READERS |= {"tokens": token_json.read, "doccano": doccano.read, "jsonl": span_jsonl.read}


def json_format(source: Source) -> str:
    items = _sample(source)
    for name, module in _TOOLS.items():
        if any(module.recognises(item) for _, item in items):
            return name
    if token_json.counts_tokens(items):
        return "tokens"
    return "doccano" if any(doccano.recognises(item) for _, item in items) else "jsonl"


def is_annotated_table(source: Source) -> bool:
    try:
        items = _sample(source) if is_table(source) else []
    except InputError:
        return False
    return any(
        looks_like_annotations(key, value)
        or (isinstance(value, list) and key in (*WORD_KEYS, *SPAN_LIST_KEYS))
        or key == "annotation_id"
        for _, item in items
        for key, value in item.items()
    )


def read_table(source: Source, options: ReadOptions) -> Iterator[Record]:
    if not is_table(source):
        raise no_text_column({source.head().strip().partition("\n")[0]: None}, source, options)
    return READERS[json_format(source)](source, options)


def _sample(source: Source) -> list[tuple[Location, JsonObject]]:
    quiet = replace(source.options, report=Report())
    return list(islice(read_objects(source, quiet), _SAMPLE_RECORDS))
