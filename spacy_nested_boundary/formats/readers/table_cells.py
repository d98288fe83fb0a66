"""Annotations in a table: lists of spans, words or tags, written into cells."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from ...errors import InputError, Location, shorten
from ..io.json_items import JsonObject, show
from ..io.source import Source
from ..io.tables import find_column, read_table
from ..options import ReadOptions
from .json_fields import SPAN_LIST_KEYS, TAG_KEYS, TEXT_KEYS, WORD_KEYS, holds_spans

_SAMPLE_ROWS = 1000
_KNOWN_KEYS = {"id", *TEXT_KEYS, *WORD_KEYS, *TAG_KEYS}
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# NumPy prints an array without commas, and Python would join its strings into one.
_ARRAY = re.compile(rf"\[\s*+(?:(?:{_STRING}|-?\d++)\s*+)++\]")
_BROKEN_SPANS = re.compile(r"""\[\s*([(\[]\s*\d+\s*,|\{.*?(start|begin))""", re.DOTALL)


def table_objects(source: Source, options: ReadOptions) -> Iterator[tuple[Location, JsonObject]]:
    """The rows with their lists parsed, the text under "text" and the spans under a usual key."""
    rows = _parsed_rows(source, options)
    sample = list(islice(rows, _SAMPLE_ROWS))
    names = _usual_names([row for _, row in sample], source, options) if sample else {}
    for location, row in chain(sample, rows):
        item = {names.get(name, name): value for name, value in row.items()}
        if "text" in item and not isinstance(item["text"], list):
            item["text"] = cell_text(item["text"], location)
        yield location, item


def cell_text(value: Any, location: Location) -> str:
    """A spreadsheet stores a text of digits as a number."""
    if isinstance(value, list | dict):
        raise InputError(f"the text is {show(value)}. Choose another --text-column.", location)
    return "" if value is None else str(value)


def no_text_column(row: JsonObject, source: Source, options: ReadOptions) -> InputError:
    return InputError(
        f"the table has no column {options.text_column!r}; its headings are "
        f"{shorten(', '.join(row), 200)}. Name the column of texts with --text-column, or pass "
        "--format text to read each line as it is.",
        source.at(),
    )


def _parsed_rows(source: Source, options: ReadOptions) -> Iterator[tuple[Location, JsonObject]]:
    for entry in read_table(source, options.report):
        if isinstance(entry, InputError):
            raise entry
        location, row = entry
        text = find_column(row, options.text_column)
        yield location, {k: v if k == text else _parse_cell(v, location) for k, v in row.items()}


def _parse_cell(cell: Any, location: Location) -> Any:
    """JSON, or a list as pandas writes it. Any other cell stays as it is."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(("[", "{")):
        return cell
    literal = cell.strip()
    if _ARRAY.fullmatch(literal):
        literal = "[" + ",".join(re.findall(rf"{_STRING}|-?\d+", literal)) + "]"
    try:
        try:
            return json.loads(literal, strict=False)
        except ValueError:
            with warnings.catch_warnings(action="ignore"):
                return json.loads(json.dumps(ast.literal_eval(literal)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if _BROKEN_SPANS.match(literal):
            problem = f"the cell {shorten(cell)!r} is not a valid list of spans. Write it as JSON."
            raise InputError(problem, location) from None
        return cell


def _usual_names(rows: list[JsonObject], source: Source, options: ReadOptions) -> dict[str, str]:
    first = rows[0]
    names = {name: name.lower() for name in first if name.lower() in _KNOWN_KEYS - first.keys()}
    spans = [name for name in first if any(holds_spans(row.get(name)) for row in rows)]
    if len(spans) == 1 and spans[0].lower() not in SPAN_LIST_KEYS and "entities" not in first:
        names[spans[0]] = "entities"
    text = find_column(first, options.text_column)
    if text is None and options.text_column == "text":
        if any(isinstance(first.get(find_column(first, key) or ""), list) for key in WORD_KEYS):
            return names
        text = next(filter(None, (find_column(first, key) for key in TEXT_KEYS)), None)
        sizes = {k: sum(len(r[k]) for r in rows if isinstance(r.get(k), str)) for k in first}
        if text is None and spans and any(sizes.values()):
            text = max(sizes, key=sizes.__getitem__)
            reason = f"that the column {text!r} holds the texts (see --text-column)"
            options.report.note("assumed", reason, source.at())
    if text is None:
        raise no_text_column(first, source, options)
    return {**{k: v for k, v in names.items() if v != "text"}, "text": "other text", text: "text"}
