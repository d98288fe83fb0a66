"""The records of a JSON file or of a table, as objects under the keys that the readers know."""

import re
from collections.abc import Iterator
from typing import Any

from ...errors import InputError, Location
from ..io.json_items import JsonObject, read_values, show
from ..io.source import Source
from ..io.tables import DELIMITED_SUFFIXES, find_column, has_text_heading, is_binary_table
from ..options import ReadOptions
from .json_dialects import translate, unwrap
from .json_fields import SPAN_LIST_KEYS, TAG_KEYS, TEXT_KEYS
from .table_cells import table_objects

Objects = Iterator[tuple[Location, JsonObject]]


def is_table(source: Source) -> bool:
    if is_binary_table(source):
        return True
    if source.is_binary() or re.match(r"\s*[\[{]", source.head()):
        return False
    return source.suffix in DELIMITED_SUFFIXES or has_text_heading(source)


def read_objects(source: Source, options: ReadOptions) -> Objects:
    plain = plain_objects(source, options)
    chosen = ((place, with_chosen_text(item, place, options)) for place, item in plain)
    for location, item in table_objects(source, options) if is_table(source) else chosen:
        if options.layer is not None and isinstance(item.get(options.layer), list | dict):
            item = _with_chosen_layer(item, options.layer, location, options)
        yield location, translate(item, location)


def plain_objects(source: Source, options: ReadOptions) -> Objects:
    """The records of a JSON file as they stand."""
    for location, value in _paired(read_values(source)):
        for item in unwrap(value, location, options.report):
            yield location, item


def _paired(values: Iterator[tuple[Location, Any]]) -> Iterator[tuple[Location, Any]]:
    """A line `[text, {...}]` comes as the two values of an array."""
    held = None
    for location, value in values:
        if held and isinstance(value, dict) and not value.keys() & TEXT_KEYS:
            location, value = held[0], [held[1], value]
        elif held:
            yield held
        held = (location, value) if isinstance(value, str) else None
        if held is None:
            yield location, value
    if held:
        yield held


def with_chosen_text(item: JsonObject, location: Location, options: ReadOptions) -> JsonObject:
    """The item with the field that the user named under "text"."""
    if options.text_column == "text" or isinstance(item.get("data"), dict):
        return item
    key = find_column(item, options.text_column)
    if key is None:
        raise InputError(
            f"the record has no {options.text_column!r}; its keys are {show([*item])}. "
            "Name one with --text-column.",
            location,
        )
    rest = {"other text" if name == "text" else name: item[name] for name in item if name != key}
    return {**rest, "text": item[key]}


def _with_chosen_layer(
    item: JsonObject, layer: str, location: Location, options: ReadOptions
) -> JsonObject:
    rivals = [key for key in TAG_KEYS if key != layer and isinstance(item.get(key), list)]
    for key in filter(item.get, rivals):
        options.report.note("skipped", f'"{key}" of a record (see --layer)', location)
    rest = {key: value for key, value in item.items() if key != layer and key not in rivals}
    return {**rest, layer if layer in SPAN_LIST_KEYS else "entities": item[layer]}
