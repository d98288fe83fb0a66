"""Working out the format of a file."""

from itertools import islice

from . import docbin, token_json
from .column_layout import looks_like_columns
from .json_items import read_items
from .source import Source


def detect_format(source: Source) -> str | None:
    if source.suffix == ".spacy" or docbin.looks_like_docbin(next(source.chunks(), b"")):
        return "docbin"
    if looks_like_columns(source):
        return "columns"
    if source.head().lstrip()[:1] in ("{", "["):
        items = islice(read_items(source), 20)
        return "tokens" if any(token_json.recognises(item) for _, item in items) else "jsonl"
    return None
