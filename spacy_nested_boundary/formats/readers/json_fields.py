"""The fields that the JSON formats share, under the names that they go by."""

from collections.abc import Collection
from typing import Any, NamedTuple

from ...errors import InputError, Location
from ...records import Record
from ..checks.claims import Claim, Stretch, shorten
from ..io.json_items import (
    JsonObject,
    check_depth,
    expect_label,
    expect_list,
    expect_offset,
    expect_score,
    first_key,
    show,
)
from ..options import ReadOptions

TEXT_KEYS = ("text", "data", "content", "sentence", "context")
SPAN_LIST_KEYS = (
    *("spans", "entities", "entity_mentions", "mentions", "ents"),
    *("ner", "ners", "annotations", "labels", "label"),
)
_START_KEYS = ("start", "start_offset", "start_char", "startOffset", "begin", "start_idx")
_END_KEYS = ("end", "end_offset", "end_char", "endOffset", "end_idx")
_PAIR_KEYS = ("span", "offset", "offsets")
LABEL_KEYS = ("label", "type", "entity_type", "labels", "tag", "entity_group")
_LINK_KEYS = ("relations", "relation_mentions", "clusters", "events", "event_mentions")


class SpanFields(NamedTuple):
    """One entry of a list of spans, its offsets in whatever the file counts."""

    start: int
    end: int
    labels: list[str]
    quote: str | None = None
    score: float | None = None

    def claims(self, location: Location, stretch: Stretch | None = None) -> list[Claim]:
        fragments = (stretch or (self.start, self.end),)
        return [Claim(fragments, label, location, self.quote, self.score) for label in self.labels]


def parse_span(span: Any, location: Location) -> SpanFields:
    """Read `[start, end, label]`, or an object with those under any of their usual names."""
    if isinstance(span, list) and len(span) >= 3:
        start, end, label = span[:3]
        span = {"start": start, "end": end, "label": label}
    if isinstance(span, dict):
        start = span.get(first_key(span, _START_KEYS))
        end = span.get(first_key(span, _END_KEYS))
        pair = span.get(first_key(span, _PAIR_KEYS))
        if start is None and isinstance(pair, list) and len(pair) == 2:
            start, end = pair
        if start is not None and end is not None and first_key(span, LABEL_KEYS):
            quote = span.get("text")
            return SpanFields(
                expect_offset(start, location),
                expect_offset(end, location),
                parse_labels(span, location),
                quote if isinstance(quote, str) and quote else None,
                expect_score(span.get("score"), location),
            )
    raise InputError(
        f'the span {show(span)} is incomplete. Give it a "start", an "end" and a "label".', location
    )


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
    record: Record, item: JsonObject, used: Collection[Any], options: ReadOptions
) -> None:
    """Give the record its id and, as meta, every field that the reader has not `used`."""
    location = record.location or Location("")
    for key, value in item.items():
        if key in used or value is None:
            continue
        if key == "id" and type(value) in (str, int):
            record.id = value
        elif key == "annotated_labels":
            labels = expect_list(value, '"annotated_labels"', location)
            record.annotated_labels = [expect_label(label, location) for label in labels]
        elif key == "meta" and isinstance(value, dict):
            record.meta.update(value)
        elif key in _LINK_KEYS and isinstance(value, list):
            if any(value):
                options.report.note(
                    "skipped", f'"{key}" of a record, which are not spans', location
                )
        else:
            if holds_spans(value):
                options.report.note("skipped", f'spans under "{key}", kept as meta', location)
            record.meta.setdefault(key, value)
    check_depth(record.meta, location)


def holds_spans(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, list):
        return [type(part) for part in first[:3]] == [int, int, str]
    return isinstance(first, dict) and any(k in first for k in (*_START_KEYS, *_PAIR_KEYS, "index"))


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
