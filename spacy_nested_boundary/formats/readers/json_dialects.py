"""JSON as other tools write it, each dialect put in the terms that the readers know."""

import re
from collections.abc import Iterator
from typing import Any

from ...errors import InputError, Location
from ..io import limits
from ..io.json_items import JsonObject, expect_list, expect_object, expect_offset, first_key, show
from ..report import Report
from ..tags import are_tags
from .json_fields import SPAN_LIST_KEYS, TEXT_KEYS, WORD_KEYS, holds_spans

# Keys under which one object holds many records.
_CONTAINER_KEYS = (
    *("documents", "paragraphs", "sentences", "annotations", "PubTator3"),
    *("data", "examples", "records", "items"),
)
_TAG_KEY = re.compile("ne|ent|label|tag|bio|iob")
_TOKEN_RANGE = re.compile(r"\s*(\d{1,9})\s*[,;]\s*(\d{1,9})\s*")


def unwrap(value: Any, location: Location, report: Report, depth: int = 0) -> Iterator[JsonObject]:
    """The records in a JSON value: itself, spaCy's `[text, {...}]`, or those of a container."""
    if isinstance(value, str):
        yield {"text": value}
    elif _is_pair(value):
        yield {**value[1], "text": value[0]}
    elif not isinstance(value, dict):
        raise InputError(
            f'found {show(value)} where a record should be. Write {{"text": ..., "spans": [...]}} '
            "for each document.",
            location,
        )
    elif (key := _container_key(value)) and depth < limits.MAX_DEPTH:
        if others := [other for other in value if other != key and value[other]]:
            report.note("skipped", "fields around a list of records", location, ", ".join(others))
        for entry in value[key]:
            if entry is None:
                report.note("skipped", "null in a list of records", location)
            else:
                yield from unwrap(entry, location, report, depth + 1)
    else:
        yield value


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and [type(part) for part in value] == [str, dict]


def _container_key(item: JsonObject) -> str | None:
    has_text = any(isinstance(item.get(key), str) for key in (*TEXT_KEYS, "document"))
    if has_text or isinstance(item.get("data"), dict) or first_key(item, ("passages", *WORD_KEYS)):
        return None
    for key in _CONTAINER_KEYS:
        entries = item.get(key)
        first = next(filter(None, entries), None) if isinstance(entries, list) else None
        if _is_pair(first) or (isinstance(first, dict) and not holds_spans([first])):
            return key
    return None


def translate(item: JsonObject, location: Location) -> JsonObject:
    if not (isinstance(item.get("spans"), list) and "text" in item):
        for dialect in _DIALECTS:
            item = dialect(item, location) or item
    return item


def _without(item: JsonObject, *keys: str | None) -> JsonObject:
    return {key: value for key, value in item.items() if key not in keys}


def _objects(value: Any) -> list[JsonObject]:
    return value if isinstance(value, list) and all(isinstance(v, dict) for v in value) else []


def _dataturks(item: JsonObject, location: Location) -> JsonObject | None:
    """`annotation: [{label, points: [{start, end, text}]}]`, with inclusive ends."""
    entries = _objects(item.get("annotation"))
    if not any("points" in entry for entry in entries):
        return None
    spans = []
    for entry in entries:
        for point in expect_list(entry.get("points"), '"points"', location):
            end = expect_offset(expect_object(point, "a point", location).get("end"), location) + 1
            spans.append({**point, "end": end, "label": entry.get("label") or ""})
    return {**_without(item, "annotation"), "spans": spans}


def _ubiai(item: JsonObject, location: Location) -> JsonObject | None:
    """`document` is the text. `annotation` lists the mentions, or else `tokens` does."""
    text, tokens = item.get("document"), _objects(item.get("tokens"))
    if not isinstance(text, str) or first_key(item, TEXT_KEYS) or tokens != item.get("tokens", []):
        return None
    are_mentions = "tokens" in item and all("entityLabel" in token for token in tokens)
    spans = item.get("annotation", tokens if are_mentions else None)
    rest = _without(item, "document", "documentName", "annotation")
    rest = rest if spans is None else _without(rest, "tokens")
    return {"id": item.get("documentName"), **rest, "text": text, "spans": spans}


def _label_ranges(item: JsonObject, location: Location) -> JsonObject | None:
    """`label: {PER: {quote: [[start, end]]}}` as in CLUENER, or `{PER: ["1,4"]}` in words."""
    text = first_key(item, TEXT_KEYS)
    key = next((k for k in ("label", "labels", "entities") if isinstance(item.get(k), dict)), None)
    if key is None or text is None or not isinstance(item[text], str):
        return None
    spans = []
    counts_words = text == "context" and not item[key]
    for label, value in item[key].items():
        for quote, ranges in value.items() if isinstance(value, dict) else [(None, value)]:
            for entry in ranges if isinstance(ranges, list) else [None]:
                if match := isinstance(entry, str) and _TOKEN_RANGE.fullmatch(entry):
                    entry, counts_words = [int(match[1]), int(match[2])], True
                if not (isinstance(entry, list) and [type(part) for part in entry] == [int, int]):
                    return None
                spans.append({"start": entry[0], "end": entry[1], "label": label, "text": quote})
    if counts_words:
        return {**_without(item, text, key), "tokens": item[text].split(), "entities": spans}
    return {**_without(item, key), "spans": spans}


def _word_objects(item: JsonObject, location: Location) -> JsonObject | None:
    """`tokens: [{orth, ner}]` as spaCy v2 trained from, or the like with a tag for each level."""
    key = first_key(item, ("tokens", "words"))
    words = _objects(item.get(key or ""))
    form = words and first_key(words[0], ("orth", "word", "form", "token", "text"))
    if not form or any(holds_spans(item.get(other)) for other in SPAN_LIST_KEYS):
        return None
    columns = ([word.get(name, "O") for word in words] for name in words[0] if _TAG_KEY.match(name))
    levels = {f"ner_tags_{n}": tags for n, tags in enumerate(filter(are_tags, columns), 1)}
    tokens = [word.get(form) for word in words]
    return {**_without(item, key), "tokens": tokens, **levels} if levels else None


_DIALECTS = (_dataturks, _ubiai, _label_ranges, _word_objects)
