"""Text with character spans, one JSON object a line."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...errors import InputError, Location
from ...records import Record
from ..checks.claims import Claim
from ..checks.mentions import annotate
from ..io.json_items import JsonObject, expect_list, expect_offset, read_items
from ..io.source import Source
from ..options import ReadOptions
from .json_fields import describe_record, parse_span, parse_tokens, span_list_key, text_key


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    for location, item in read_items(source):
        record, claims = parse_item(item, location, options)
        yield record if claims is None else annotate(record, claims, options)


def parse_item(
    item: JsonObject, location: Location, options: ReadOptions, ignored: Iterable[str] = ()
) -> tuple[Record, list[Claim] | None]:
    """A record without mentions, and a claim for each label of each span."""
    text, spans = text_key(item, location), span_list_key(item)
    record = Record(item[text], location=location)
    if item.get("tokens") is not None:
        record.tokens = parse_tokens(item["tokens"], record.text, location)
    if item.get("sentence_starts") is not None:
        record.sentence_starts = _sentence_starts(item["sentence_starts"], record.text, location)
    describe_record(record, item, {text, spans, "tokens", "sentence_starts", *ignored}, options)
    if spans is None:
        return record, None
    entries = item[spans]
    # Doc.to_json() keeps each span group under its key.
    if isinstance(entries, dict) and options.spans_key in entries:
        entries = entries[options.spans_key]
    claims = []
    for span in expect_list(entries, f'"{spans}"', location):
        user = span.get("user") if isinstance(span, dict) else None
        for claim in parse_span(span, location).claims(location):
            claims.append(claim if user is None else claim._replace(annotator=str(user)))
    return record, claims


def _sentence_starts(value: Any, text: str, location: Location) -> list[int]:
    entries = expect_list(value, '"sentence_starts"', location)
    starts = sorted({expect_offset(start, location) for start in entries})
    if starts and not 0 <= starts[0] <= starts[-1] <= len(text):
        raise InputError(
            f'"sentence_starts" lie outside the text. Give offsets from 0 to {len(text)}.', location
        )
    return starts
