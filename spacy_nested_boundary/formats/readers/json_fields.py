"""The fields that the JSON formats share, under the names that they go by."""

from collections.abc import Collection
from itertools import chain
from typing import Any, NamedTuple

from ...errors import InputError, Location, shorten
from ...records import Record
from ..checks.claims import Claim, Stretch
from ..checks.mentions import normal_label
from ..io.json_items import (
    JsonObject,
    check_depth,
    expect_label,
    expect_list,
    expect_offset,
    expect_score,
    first_key,
    first_value,
    show,
)
from ..options import ReadOptions
from .annotation_signs import is_span_row, looks_like_annotations, unread_annotations

TEXT_KEYS = ("text", "data", "content", "sentence", "context")
SPAN_LIST_KEYS = (
    *("spans", "entities", "entity_mentions", "mentions", "ents"),
    *("ner", "ners", "annotations", "labels", "label"),
)
WORD_KEYS = ("tokens", "words", "sentence", "token", "text", "tokenized_text")
TAG_KEYS = ("ner_tags", "tags", *SPAN_LIST_KEYS)
_EDGE_NAMES = ("{}", "{}_offset", "{}_char", "{}Offset", "{}_idx", "{}_index", "{}_pos", "char_{}")
_START_KEYS = (*(name.format("start") for name in _EDGE_NAMES), "begin")
_END_KEYS = tuple(name.format("end") for name in _EDGE_NAMES)
_PAIR_KEYS = ("span", "offset", "offsets")
LABEL_KEYS = (
    *("label", "type", "entity_type", "labels", "tag", "entity_group"),
    *("entityLabel", "entity_label", "category", "entity"),
)
_QUOTE_KEYS = ("text", "quote", "mention", "mention_text", "entity_text", "span_text", "surface")
# These may as well hold a name from a knowledge base, or a word in lower case.
_LIKELY_QUOTE_KEYS = ("entity", "word", "value", "name", "span", "token", "phrase", "string")
_NEAR = 1000
_LINK_KEYS = ("relations", "relation_mentions", "clusters", "events", "event_mentions")


class SpanFields(NamedTuple):
    """One entry of a list of spans, its offsets in whatever the file counts."""

    start: int
    end: int
    labels: list[str]
    quote: str | None = None
    score: float | None = None

    def claims(self, location: Location) -> list[Claim]:
        fragments = ((self.start, self.end),)
        return [Claim(fragments, label, location, self.quote, self.score) for label in self.labels]


def parse_span(span: Any, location: Location, text: str | list[str] = "") -> SpanFields:
    """Read `[start, end, label]`, or an object with those under any of their usual names.

    `text` is what the offsets count in, characters or words. It shows which field is a quote.
    """
    fields = _named_parts(span, text) if isinstance(span, list) else span
    if isinstance(fields, dict):
        start = first_value(fields, _START_KEYS)
        end = first_value(fields, _END_KEYS)
        pair = first_value(fields, _PAIR_KEYS)
        if start is None and isinstance(pair, list) and len(pair) == 2:
            start, end = pair
        if start is not None and end is not None and (label := first_key(fields, LABEL_KEYS)):
            start, end = expect_offset(start, location), expect_offset(end, location)
            sure = (fields[key] for key in _QUOTE_KEYS if isinstance(fields.get(key), str))
            likely = (fields.get(key) for key in _LIKELY_QUOTE_KEYS)
            quotes = chain(sure, (value for value in likely if _is_quote(value, start, end, text)))
            quote = next(filter(None, quotes), None)
            if label != "entity" or fields[label] != quote:
                score = expect_score(fields.get("score"), location)
                return SpanFields(start, end, parse_labels(fields, location), quote, score)
    raise InputError(
        f'the span {show(span)} is incomplete. Give it a "start", an "end" and a "label".', location
    )


def _named_parts(span: list[Any], text: str | list[str]) -> JsonObject | None:
    """Two offsets and a label, perhaps with a quote, in any of the orders that people use."""
    numbers = [part for part in span[:4] if type(part) is int]
    strings = [part for part in span[:4] if isinstance(part, str)]
    if len(numbers) != 2 or not strings or (len(strings) == 1 and numbers == span[:2]):
        return dict(zip(("start", "end", "label"), span, strict=False))
    start, end = numbers
    covered = (text[start:stop] for stop in (end, end + 1))
    exact = {found if isinstance(found, str) else " ".join(found) for found in covered}
    quote = next((part for part in reversed(strings) if part in exact), None)
    if len(strings) == 2 and quote and not (quote == strings[0] and strings[1][1:].isdigit()):
        strings.remove(quote)
        return {"start": start, "end": end, "label": strings[0], "text": quote}
    is_plain = numbers == span[:2] or (len(strings) == 1 and quote is None)
    return {"start": start, "end": end, "label": strings[0]} if is_plain else None


def _is_quote(value: Any, start: int, end: int, text: str | list[str]) -> bool:
    """Whether a value is as long as the span, with an end of either kind, and found near it."""
    if not value or not isinstance(value, str):
        return False
    near = text[max(0, start - _NEAR) : end + _NEAR]
    if isinstance(near, str):
        return len(value) - (end - start) in (0, 1) and value in near
    return len(value.split()) - (end - start) in (0, 1) and f" {value} " in f" {' '.join(near)} "


def parse_labels(span: JsonObject, location: Location) -> list[str]:
    key = first_key(span, LABEL_KEYS)
    value = span[key] if key else ""
    values = value if isinstance(value, list) else [value]
    return [expect_label(label, location) for label in values] or [""]


def span_list_key(item: JsonObject) -> str | None:
    """The key of the item's spans. A full list wins over an empty one and over class labels."""
    keys = [key for key in SPAN_LIST_KEYS if isinstance(item.get(key), list)]
    if item.get("spans") is not None:
        return "spans"
    full = (key for key in keys if item[key] and isinstance(item[key][0], dict | list))
    empty = (key for key in keys if not item[key])
    # Whatever else stands under "entities" is a fault, for the reader to name.
    return next(full, None) or next(empty, None) or first_key(item, ("entities",))


def text_key(item: JsonObject, location: Location) -> str:
    for key in TEXT_KEYS:
        if isinstance(item.get(key), str):
            return key
    found = f'"text" is {show(item["text"])}' if "text" in item else f"its keys are {show([*item])}"
    raise InputError(f'the record has no text: {found}. Put a string under "text".', location)


def describe_record(
    record: Record,
    item: JsonObject,
    used: Collection[Any],
    options: ReadOptions,
    *,
    has_spans: bool,
) -> None:
    """Give the record its id and, as meta, every field that the reader has not `used`."""
    location = record.location or Location("")
    unread = []
    for key, value in item.items():
        if key in used or value is None:
            continue
        if key == "id" and type(value) in (str, int):
            record.id = value
        elif key == "annotated_labels":
            labels = expect_list(value, '"annotated_labels"', location)
            record.annotated_labels = [normal_label(expect_label(v, location)) for v in labels]
        elif key == "meta" and isinstance(value, dict):
            record.meta.update(value)
        elif key in _LINK_KEYS and isinstance(value, list):
            if any(value):
                options.report.note(
                    "skipped", f'"{key}" of a record, which are not spans', location
                )
        else:
            if holds_spans(value) or looks_like_annotations(key, value):
                unread.append(key)
            record.meta.setdefault(key, value)
    check_depth(record.meta, location)
    suspects = [] if has_spans else unread_annotations(item, unread)
    if names := ", ".join(f'"{key}"' for key in suspects):
        problem = f"found what look like annotations under {names}, and read none"
        fix = "Give each a start, an end and a label, and name their list with --layer"
        options.reject_mention(problem, location, fix)
    for key in unread:
        options.report.note("skipped", f'spans under "{key}", kept as meta', location)


def holds_spans(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, dict):
        return any(key in first for key in (*_START_KEYS, *_PAIR_KEYS, "index"))
    return is_span_row(first)


def parse_tokens(value: Any, text: str, location: Location) -> list[Stretch]:
    """Tokens as `[start, end]`, as objects with offsets, or as words to find in the text."""
    tokens = []
    position = 0
    for token in expect_list(value, '"tokens"', location):
        word = token.get("text") if isinstance(token, dict) else token
        if isinstance(token, dict) and "start" in token:
            token = [token["start"], token.get("end")]
        if isinstance(token, list) and len(token) == 2:
            start, end = expect_offset(token[0], location), expect_offset(token[1], location)
            if isinstance(word, str) and text[start:end] != word and word in text[position:]:
                # The offsets count something other than code points; the word itself is sure.
                start = text.index(word, position)
                end = start + len(word)
        elif isinstance(word, str):
            start = text.find(word.strip(), position)
            end = start + len(word.strip())
        else:
            start = end = -1
        if not position <= start <= end <= len(text):
            raise InputError(
                f"the token {show(word)} does not fit the text after character {position}, "
                f'{shorten(text[position:], 30)!r}. Correct "tokens", or remove it.',
                location,
            )
        if text[start:end].strip():
            tokens.append((start, end))
        position = end
    return tokens
