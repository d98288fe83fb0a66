"""Research JSON: a list of tokens, and entities that count tokens."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse
from typing import Any

from ...errors import InputError, Location
from ...records import Record
from ..checks.claims import Claim, Stretch
from ..checks.mentions import annotate
from ..io.json_items import JsonObject, expect_list, expect_offset, first_key, show
from ..io.source import Source
from ..options import ReadOptions, TokenEnds
from ..report import Report
from ..sentences import DOCUMENT_KEY, record_from_words
from ..tags import NO_TAG, OUTSIDE, tag_claims
from .json_fields import (
    TAG_KEYS,
    WORD_KEYS,
    SpanFields,
    describe_record,
    holds_spans,
    parse_labels,
    parse_span,
    parse_tokens,
    span_list_key,
)
from .json_objects import read_objects
from .token_spans import has_inclusive_ends, token_claims

# Several of these in one record are levels of nesting, as in GermEval on Hugging Face.
_LEVEL_KEY = re.compile(r"(nested_|inner_)?ner_tags(_?\d+)?")
_BARE_LABEL = re.compile(r"O|(?!None$)[^\W\d_]{2}[\w/-]*")
_NUMBER = re.compile(r"-?\d{1,9}(\.0)?")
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
            or _tag_keys(item)
            or any(map(_index_key, entities))
        ):
            return True
        spans = [parse_span(entity, location, item["text"]) for entity in entities]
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
    # GLiNER, which alone says "tokenized_text", has inclusive ends.
    usual: TokenEnds = "inclusive" if "tokenized_text" in source.head() else "exclusive"
    is_inclusive = has_inclusive_ends(_spans_with_words(source, options), usual, options)
    for location, item in read_objects(source, options):
        key = _words_key(item)
        if key is None:
            raise InputError(
                f"the record has no list of words; its keys are {show([*item])}. "
                'Put one under "tokens".',
                location,
            )
        record, places = record_from_words(expect_words(item[key], location), location)
        tags = _tag_keys(item)
        spans = tags[0] if tags else span_list_key(item)
        document = first_key(item, _DOCUMENT_KEYS)
        has_spans = spans is not None
        describe_record(record, item, {key, spans, document, *tags}, options, has_spans=has_spans)
        if document:
            record.meta[DOCUMENT_KEY] = item[document]
        if spans is None:
            yield record
            continue
        claims = [c for level in tags for c in _tag_claims(item[level], places, location, options)]
        for entity in [] if tags else _entities(item, location):
            if index := _index_key(entity):
                claims += _index_claims(entity, index, places, location, options)
            else:
                span = parse_span(entity, location, item[key])
                claims += token_claims(span, is_inclusive, places, location, options)
        yield annotate(record, claims, options)


def expect_words(value: Any, location: Location) -> list[str]:
    words = expect_list(value, "a sentence", location)
    for word in words:
        if not isinstance(word, str):
            raise InputError(f"the token {show(word)} is not valid. Make it a string.", location)
    return words


def _words_key(item: JsonObject) -> str | None:
    lists = (key for key in WORD_KEYS if isinstance(item.get(key), list))
    return next((key for key in lists if not item[key] or isinstance(item[key][0], str)), None)


def _tag_keys(item: JsonObject) -> list[str]:
    if holds_spans(item.get(span_list_key(item) or "")):
        return []
    levels = [key for key in item if _LEVEL_KEY.fullmatch(key)]
    lists = (key for key in (*levels, *TAG_KEYS) if isinstance(item.get(key), list) and item[key])
    keys = list(dict.fromkeys(key for key in lists if isinstance(item[key][0], str | int | float)))
    return [key for key in keys if key in levels] or keys[:1]


def _index_key(entity: Any) -> str | None:
    if not isinstance(entity, dict):
        return None
    return next((key for key in _INDEX_KEYS if isinstance(entity.get(key), list)), None)


def _entities(item: JsonObject, location: Location) -> list[Any]:
    key = span_list_key(item)
    return expect_list(item[key], f'"{key}"', location) if key else []


def _spans_with_words(
    source: Source, options: ReadOptions
) -> Iterator[tuple[SpanFields, list[str], Location]]:
    for location, item in read_objects(source, replace(options, report=Report())):
        if _tag_keys(item):
            return
        if key := _words_key(item):
            words = expect_words(item[key], location)
            for entity in filterfalse(_index_key, _entities(item, location)):
                yield parse_span(entity, location, words), words, location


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


def _tag_claims(
    tags: list[Any], places: list[Stretch], location: Location, options: ReadOptions
) -> list[Claim]:
    if len(tags) != len(places):
        raise InputError(
            f"{len(tags)} tags for {len(places)} tokens. Give each token one tag.", location
        )
    names = options.tag_names or ()
    tags = [int(float(tag)) if _NUMBER.fullmatch(str(tag)) else tag for tag in tags]
    unnamed = [tag for tag in tags if type(tag) is int and not 0 <= tag < len(names)]
    if unnamed:
        fix = "Name the tags for 0, 1, 2 and so on, as in --tag-names O,B-PER,I-PER"
        options.reject_mention(f"the tag {unnamed[0]} has no name", location, fix)
        return []
    named = [names[tag] if type(tag) is int else str(tag) for tag in tags]
    # Few-NERD's tags have no prefix: a run of one name is one mention.
    if all(tag in NO_TAG or _BARE_LABEL.fullmatch(tag) for tag in (*names, *named)) and (
        names or OUTSIDE in named
    ):
        if any(tag not in (OUTSIDE, *NO_TAG) for tag in named):
            options.report.note("assumed", "that a run of one bare label is one mention", location)
        named = [tag if tag in (OUTSIDE, *NO_TAG) else f"I-{tag}" for tag in named]
    return tag_claims(named, places, [location] * len(places))
