"""NNE's layout: a line of tokens, a line of tags, a line of `start,end LABEL|...`, a blank line."""

import re
from collections.abc import Iterator
from itertools import islice

from ...errors import InputError, Location, shorten
from ...records import Record
from ..checks.mentions import annotate
from ..io.source import Source
from ..options import ReadOptions
from ..sentences import DOCUMENT_KEY, record_from_words
from .json_fields import SpanFields
from .token_spans import has_inclusive_ends, token_claims

# The ACE files in this layout add the offsets of the head.
_MENTION = re.compile(r"\s*(\d{1,9}),(\d{1,9})(?:,\d+,\d+)?[ \t]+([^\s|]+)\s*")
_WORD = re.compile(r"[^ \t]+")

_Block = list[tuple[Location, str]]


def looks_like_nne(source: Source) -> bool:
    for block in islice(_blocks(source), 200):
        if len(block) > 1 and _lists_mentions(block[-1][1]):
            lengths = {len(line.split()) for _, line in block[:-1]}
            # In columns, "1,000 O" would pass for a mention.
            if (len(lengths) == 1 or len(block) == 3) and not re.search(
                r"\s(O|[BIELUS]-\S+)\s*$", block[-1][1]
            ):
                return True
    return False


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    evidence = (
        (span, words, location) for words, spans, location in _sentences(source) for span in spans
    )
    is_inclusive = has_inclusive_ends(evidence, "inclusive", options)
    for block in _blocks(source):
        words, spans, location = _parse(block)
        record, places = record_from_words(words, block[0][0])
        if source.is_one_of_many:
            record.meta[DOCUMENT_KEY] = source.key
        claims = [
            claim
            for span in spans
            for claim in token_claims(span, is_inclusive, places, location, options)
        ]
        yield annotate(record, claims, options)


def _sentences(source: Source) -> Iterator[tuple[list[str], list[SpanFields], Location]]:
    return map(_parse, _blocks(source))


def _blocks(source: Source) -> Iterator[_Block]:
    block: _Block = []
    for number, line in source.lines():
        if line.strip():
            block.append((source.at(number), line))
        if block and (len(block) == 3 or not line.strip()):
            yield block
            block = []
    if block:
        yield block


def _lists_mentions(line: str) -> bool:
    return all(_MENTION.fullmatch(entry) for entry in line.strip().strip("|").split("|"))


def _parse(block: _Block) -> tuple[list[str], list[SpanFields], Location]:
    words = _WORD.findall(block[0][1])
    location, last = block[-1]
    if len(block) == 1 and _lists_mentions(last):
        raise InputError(
            "these mentions follow no sentence. Remove the blank line before them.", location
        )
    has_mentions = len(block) == 3 or (len(block) == 2 and _lists_mentions(last))
    for place, line in block[1 : len(block) - has_mentions]:
        if (tags := len(_WORD.findall(line))) != len(words):
            raise InputError(
                f"{tags} tags for {len(words)} tokens. Write a line of tokens, a line of their "
                "tags and a line of mentions, and then a blank line.",
                place,
            )
    spans = []
    for entry in last.strip().strip("|").split("|") if has_mentions else ():
        match = _MENTION.fullmatch(entry)
        if not match:
            raise InputError(
                f"{shorten(entry)!r} is not a mention. Write them as in 0,1 PER|3,3 CITY.", location
            )
        spans.append(SpanFields(int(match[1]), int(match[2]), [match[3]]))
    return words, spans, location
