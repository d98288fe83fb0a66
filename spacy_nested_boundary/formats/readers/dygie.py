"""DyGIE's JSON lines: sentences of tokens, and spans of tokens with inclusive ends."""

from collections.abc import Iterator
from itertools import accumulate

from ...errors import InputError
from ...records import Record
from ..checks.claims import Claim
from ..checks.mentions import annotate
from ..io.json_items import JsonObject, expect_list, first_key
from ..io.source import Source
from ..options import ReadOptions
from ..sentences import record_from_words
from .json_fields import describe_record, parse_span
from .json_objects import read_objects
from .token_json import expect_words
from .token_spans import token_claims


def recognises(item: JsonObject) -> bool:
    sentences = item.get("sentences")
    return isinstance(sentences, list) and bool(sentences) and isinstance(sentences[0], list)


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    for location, item in read_objects(source, options):
        entries = expect_list(item.get("sentences"), '"sentences"', location)
        sentences = [expect_words(entry, location) for entry in entries]
        record, places = record_from_words((w for words in sentences for w in words), location)
        firsts = [0, *accumulate(map(len, sentences))]
        record.sentence_starts = [places[i][0] for i in sorted(set(firsts)) if i < len(places)]
        key = first_key(item, ("ner", "ners", "predicted_ner"))
        describe_record(
            record,
            {"id": item.get("doc_key"), **item},
            {"sentences", "doc_key", key},
            options,
            has_spans=key is not None,
        )
        if key is None:
            yield record
            continue
        lists = expect_list(item[key], f'"{key}"', location)
        if lists and len(lists) != len(sentences):
            raise InputError(
                f'"{key}" has {len(lists)} lists for {len(sentences)} sentences. '
                "Give each sentence one list of spans.",
                location,
            )
        claims: list[Claim] = []
        for index, spans in enumerate(lists):
            # "ner" counts through the document; "ners" (Yu et al., 2020) counts in each sentence.
            counted = places[firsts[index] : firsts[index + 1]] if key == "ners" else places
            for span in expect_list(spans, f'an entry of "{key}"', location):
                is_inclusive = options.token_ends != "exclusive"
                claims += token_claims(
                    parse_span(span, location), is_inclusive, counted, location, options
                )
        yield annotate(record, claims, options)
