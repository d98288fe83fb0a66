"""Signs that a field of a record holds annotations, in a shape that may be unknown."""

import re
from typing import Any

from ..io.json_items import JsonObject
from ..tags import are_tags

_OFFSET_NAME = re.compile("(?i)start|begin|offset|span|position|range")
_LABEL_NAME = re.compile("(?i)label|type|tag|entit|categ|class")
_TAGS_NAME = re.compile("(?i)(^|_)(ner|bio|iob)(_|$)")
_TELLING_NAME = re.compile("(?i)(?<!id)entit|annotations?$|mention|(^|_)(spans?|ner)$|^labels?$")
_PREFIXED_TAG = re.compile(r"[BIUS]-[^\W\d]{2}")


def is_span_row(value: Any) -> bool:
    """As `[0, 3, "PER"]`, `["PER", 0, 3]` and `["Ada", "PER", 0, 3]` are."""
    types = [type(part) for part in value[:4]] if isinstance(value, list) else []
    return types[:3] in ([int, int, str], [str, int, int]) or types == [str, str, int, int]


def unread_annotations(item: JsonObject, keys: list[str]) -> list[str]:
    """Those of the keys that look like annotations, or all of a row that is itself a mention."""
    is_mention = "label" in item and all(str(item.get(k)).isdecimal() for k in ("start", "end"))
    found = [key for key in keys if looks_like_annotations(key, item[key])]
    return found + ["start", "end", "label"] * is_mention


def looks_like_annotations(key: str, value: Any, depth: int = 0) -> bool:
    """Whether a field holds labelled offsets or tags, or a structure under a telling name."""
    if isinstance(value, str) and (_LABEL_NAME.search(key) or _TELLING_NAME.search(key)):
        return bool(re.match(r"\s*\[\s*[\[{(]", value)) or _has_tags(value.split())
    if not isinstance(value, list | dict) or not value or depth > 4:
        return False
    if isinstance(value, list):
        has_numbered_tags = type(value[0]) is int and _TAGS_NAME.search(key)
        if has_numbered_tags or is_span_row(value[0]) or (len(value) > 1 and _has_tags(value)):
            return True
    elif _has(value, _OFFSET_NAME, int) and _has(value, _LABEL_NAME, str):
        return True
    children = list(value.items()) if isinstance(value, dict) else [(key, v) for v in value[:3]]
    is_nested = any(child and isinstance(child, list | dict) for _, child in children)
    if is_nested and not depth and _TELLING_NAME.search(key):
        return True
    return any(looks_like_annotations(name, child, depth + 1) for name, child in children)


def _has(fields: JsonObject, name: re.Pattern[str], kind: type) -> bool:
    return any(name.search(key) and isinstance(v, (kind, list)) for key, v in fields.items())


def _has_tags(values: list[Any]) -> bool:
    return are_tags(values) and any(map(_PREFIXED_TAG.match, values))
