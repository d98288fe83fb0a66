"""Text with character spans, one JSON object a line."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...errors import InputError, Location
from ...records import Record
from ..checks.claims import Claim
from ..checks.conventions import OffsetConvention
from ..checks.mentions import annotate
from ..io.json_items import JsonObject, expect_list, expect_offset
from ..io.source import Source
from ..options import ReadOptions
from .json_fields import describe_record, parse_span, parse_tokens, span_list_key, text_key
from .json_objects import read_objects
from .linked_texts import LONGEST_LINK, LinkedTexts


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    parser = ItemParser(options)
    for location, item in read_objects(source, options):
        record, claims = parser.parse(item, location)
        yield record if claims is None else annotate(record, claims, options)
    parser.convention.judge()


class ItemParser:
    """Parses one file's objects of text and character spans."""

    def __init__(self, options: ReadOptions, *, from_browser: bool = False) -> None:
        self.convention = OffsetConvention(options, from_browser=from_browser)
        self._links = LinkedTexts(options)
        self._options = options

    def parse(
        self, item: JsonObject, location: Location, ignored: Iterable[str] = ()
    ) -> tuple[Record, list[Claim] | None]:
        """A record without mentions, and a claim for each label of each span."""
        key, spans = text_key(item, location), span_list_key(item)
        claims = self._claims(item, spans, item[key], location) if spans else []
        link = item[key][:LONGEST_LINK]
        fits = (c.fragments[0] == (0, len(link)) or (c.quote and c.quote in link) for c in claims)
        text = self._links.resolve(item[key], location, has_stray_mentions=not all(fits))
        record = Record(text, location=location)
        if item.get("tokens") is not None:
            record.tokens = parse_tokens(item["tokens"], text, location)
        if item.get("sentence_starts") is not None:
            record.sentence_starts = _sentence_starts(item["sentence_starts"], text, location)
        used = {key, spans, "tokens", "sentence_starts", *ignored}
        has_spans = bool(claims) or spans == "spans"
        describe_record(record, item, used, self._options, has_spans=has_spans)
        return record, self.convention.to_characters(record, claims) if spans else None

    def _claims(self, item: JsonObject, key: str, text: str, location: Location) -> list[Claim]:
        entries, options = item[key], self._options
        # Doc.to_json() keeps each span group under its key.
        if isinstance(entries, dict):
            group = options.layer if options.layer in entries else options.spans_key
            for other in entries.keys() - {group} if group in entries else ():
                if entries[other]:
                    options.report.note("skipped", f'spans under "{other}" (see --layer)', location)
            entries = entries.get(group, entries)
        claims = []
        counted = text.split() if options.offsets == "words" else text
        for span in expect_list(entries, f'"{key}"', location):
            user = span.get("user") if isinstance(span, dict) else None
            for claim in parse_span(span, location, counted).claims(location):
                claims.append(claim if user is None else claim._replace(annotator=str(user)))
        return claims


def _sentence_starts(value: Any, text: str, location: Location) -> list[int]:
    entries = expect_list(value, '"sentence_starts"', location)
    starts = sorted({expect_offset(start, location) for start in entries})
    if starts and not 0 <= starts[0] <= starts[-1] <= len(text):
        raise InputError(
            f'"sentence_starts" lie outside the text. Give offsets from 0 to {len(text)}.', location
        )
    return starts
