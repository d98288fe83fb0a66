"""Research JSON: a list of tokens, and entities that count tokens."""

from collections.abc import Iterator
from typing import Any

from ...errors import InputError, Location
from ...records import Record
from ..checks.claims import Claim, Stretch
from ..checks.mentions import annotate
from ..io.json_items import JsonObject, expect_list, expect_offset, first_key, read_items, show
from ..io.source import Source
from ..options import ReadOptions
from ..sentences import DOCUMENT_KEY, record_from_words
from ..tags import Stack, decode_tags, parse_tag
from .json_fields import (
    SPAN_LIST_KEYS,
    SpanFields,
    describe_record,
    holds_spans,
    parse_labels,
    parse_span,
    parse_tokens,
    span_list_key,
)
from .token_spans import has_inclusive_ends, token_claims

_WORD_KEYS = ("tokens", "words", "sentence", "token", "text")
_TAG_KEYS = ("ner_tags", "tags", *SPAN_LIST_KEYS)
_INDEX_KEYS = ("index", "indices", "indexes")
_DOCUMENT_KEYS = ("doc_id", "doc_key", "document_id", "org_id")


def counts_tokens(items: list[tuple[Location, JsonObject]]) -> bool:
    """Whether the items have lists of words and, if they have texts too, spans that count words."""
    cuts_a_word = False
    for location, item in items:
        key = _words_key(item)
        if key is None:
            continue
        entities = _entities(item, location) if "spans" not in item else []
        if (
            not isinstance(item.get("text"), str)
            or _tags_key(item)
            or any(map(_index_key, entities))
        ):
            return True
        spans = [parse_span(entity, location) for entity in entities]
        if any(span.end > len(item[key]) for span in spans):
            return False
        try:
            tokens = parse_tokens(item[key], item["text"], location)
        except InputError:
            return "spans" not in item
        starts, ends = {start for start, _ in tokens}, {end for _, end in tokens}
        cuts_a_word |= any(span.start not in starts or span.end not in ends for span in spans)
    return cuts_a_word


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    is_inclusive = has_inclusive_ends(_spans_with_words(source), "exclusive", options)
    for location, item in read_items(source):
        key = _words_key(item)
        if key is None:
            raise InputError(
                f"the record has no list of words; its keys are {show([*item])}. "
                'Put one under "tokens".',
                location,
            )
        record, places = record_from_words(expect_words(item[key], location), location)
        tags = _tags_key(item)
        spans = tags or span_list_key(item)
        document = first_key(item, _DOCUMENT_KEYS)
        describe_record(record, item, {key, spans, document}, options)
        if document:
            record.meta[DOCUMENT_KEY] = item[document]
        if spans is None:
            yield record
            continue
        claims = list(_tag_claims(item[tags], places, location)) if tags else []
        for entity in [] if tags else _entities(item, location):
            if index := _index_key(entity):
                claims += _index_claims(entity, index, places, location, options)
            else:
                span = parse_span(entity, location)
                claims += token_claims(span, is_inclusive, places, location, options)
        yield annotate(record, claims, options)


def expect_words(value: Any, location: Location) -> list[str]:
    words = expect_list(value, "a sentence", location)
    for word in words:
        if not isinstance(word, str):
            raise InputError(f"the token {show(word)} is not valid. Make it a string.", location)
    return words


def _words_key(item: JsonObject) -> str | None:
    lists = (key for key in _WORD_KEYS if isinstance(item.get(key), list))
    return next((key for key in lists if not item[key] or isinstance(item[key][0], str)), None)


def _tags_key(item: JsonObject) -> str | None:
    if holds_spans(item.get(span_list_key(item) or "")):
        return None
    lists = (key for key in _TAG_KEYS if isinstance(item.get(key), list) and item[key])
    return next((key for key in lists if isinstance(item[key][0], str | int)), None)


def _index_key(entity: Any) -> str | None:
    if not isinstance(entity, dict):
        return None
    return next((key for key in _INDEX_KEYS if isinstance(entity.get(key), list)), None)


def _entities(item: JsonObject, location: Location) -> list[Any]:
    key = span_list_key(item)
    return expect_list(item[key], f'"{key}"', location) if key else []


def _ranges(item: JsonObject, location: Location) -> Iterator[SpanFields]:
    for entity in _entities(item, location):
        if not _index_key(entity):
            yield parse_span(entity, location)


def _spans_with_words(source: Source) -> Iterator[tuple[SpanFields, list[str], Location]]:
    for location, item in read_items(source):
        if key := _words_key(item):
            words = expect_words(item[key], location)
            yield from ((span, words, location) for span in _ranges(item, location))


def _index_claims(
    entity: JsonObject, key: str, places: list[Stretch], location: Location, options: ReadOptions
) -> list[Claim]:
    indices = sorted({expect_offset(index, location) for index in entity[key]})
    if not indices or indices[0] < 0 or indices[-1] >= len(places):
        options.reject_mention(f"{show(entity)} does not fit {len(places)} tokens", location)
        return []
    fragments: list[Stretch] = []
    for position, index in enumerate(indices):
        follows = position > 0 and index == indices[position - 1] + 1
        start = fragments.pop()[0] if follows else places[index][0]
        fragments.append((start, places[index][1]))
    return [Claim(tuple(fragments), label, location) for label in parse_labels(entity, location)]


def _tag_claims(tags: list[Any], places: list[Stretch], location: Location) -> Iterator[Claim]:
    if len(tags) != len(places):
        raise InputError(
            f"{len(tags)} tags for {len(places)} tokens. Give each token one tag.", location
        )
    stacks: list[Stack] = []
    for tag in tags:
        stack = parse_tag(tag) if isinstance(tag, str) else None
        if stack is None:
            raise InputError(
                f"{show(tag)} is not a tag. Write tags by name, as in O, B-PER and I-PER.", location
            )
        stacks.append(stack)
    for span in decode_tags(stacks):
        yield Claim(((places[span.first][0], places[span.last][1]),), span.label, location)
