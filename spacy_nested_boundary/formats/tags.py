"""IOB1, IOB2, BILOU and BIOES tags, alone or stacked."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from ..errors import InputError, Location, shorten
from .checks.claims import Claim, Stretch

OUTSIDE = "O"
NO_TAG = ("_", "-")
DOCUMENT_START = "-DOCSTART-"
_TAG = re.compile(r"([BIELUSM])[-_](\S(?:.*\S)?)")
# A separator that no tag follows is part of a label.
_STACK_SEPARATOR = re.compile(r"\|(?=[BIELUSM][-_]|O(?:\||$))|(?:[,;+] ?| )(?=[BIELUS]-)")

# The prefix and label at each level of one token; None is a level that is outside.
Stack = tuple[tuple[str, str] | None, ...]


class TaggedSpan(NamedTuple):
    first: int
    last: int
    label: str
    # False where an inside or end tag opened it, as IOB1 has it and IOB2 forbids.
    has_begin_tag: bool


@lru_cache(maxsize=4096)
def parse_tag(cell: str) -> Stack | None:
    """The levels of a tag, or None if it is not one."""
    if cell == OUTSIDE:
        return ()
    levels: list[tuple[str, str] | None] = []
    for part in _STACK_SEPARATOR.split(cell):
        match = _TAG.fullmatch(part)
        if not match and part != OUTSIDE:
            return None
        levels.append((match[1], match[2]) if match else None)
    return tuple(levels)


def are_tags(values: Sequence[object]) -> bool:
    stacks = [() if v in NO_TAG else parse_tag(v) if isinstance(v, str) else None for v in values]
    return None not in stacks and any(value not in NO_TAG for value in values)


def tag_claims(
    tags: Sequence[str], places: Sequence[Stretch], locations: Sequence[Location]
) -> list[Claim]:
    """The mentions of one sentence, from each word's tag, place in the text and line."""
    stacks = []
    for tag, location in zip(tags, locations, strict=True):
        stack = () if tag in NO_TAG else parse_tag(tag)
        if stack is None:
            raise InputError(
                f"{shorten(tag)!r} is not a tag. Write tags by name, as in O, B-PER and I-PER.",
                location,
            )
        stacks.append(stack)
    return [
        Claim(((places[first][0], places[last][1]),), label, locations[first])
        for first, last, label, _ in decode_tags(stacks)
    ]


def decode_tags(stacks: Sequence[Stack]) -> Iterator[TaggedSpan]:
    """The spans of one sentence in one column. No scheme contradicts another, so none is named."""
    if max(map(len, stacks), default=0) <= 1:
        return _decode_one_level(stacks)
    return _decode_levels(stacks)


def _decode_one_level(stacks: Sequence[Stack]) -> Iterator[TaggedSpan]:
    """As `_decode_levels`, several times as fast."""
    first = last = -1
    open_label, has_begin_tag = None, False
    for index in compress(count(), stacks):
        prefix, label = stacks[index][0] or ("", "")
        if not (label == open_label and index == last + 1 and prefix in "IMEL"):
            if open_label is not None:
                yield TaggedSpan(first, last, open_label, has_begin_tag)
            first, open_label, has_begin_tag = index, label, prefix in "BUS"
        last = index
        if prefix in "ELUS":
            yield TaggedSpan(first, last, label, has_begin_tag)
            open_label = None
    if open_label is not None:
        yield TaggedSpan(first, last, open_label, has_begin_tag)


def _decode_levels(stacks: Sequence[Stack]) -> Iterator[TaggedSpan]:
    unfinished: dict[int, TaggedSpan] = {}
    for index, stack in enumerate(stacks):
        if not stack and not unfinished:
            continue
        tags = {level: tag for level, tag in enumerate(stack) if tag}
        continued = _continue_spans(tags, unfinished)
        yield from unfinished.values()
        unfinished = {}
        for level, (prefix, label) in tags.items():
            if level in continued:
                span = continued[level]._replace(last=index)
            else:
                span = TaggedSpan(index, index, label, prefix in "BUS")
            if prefix in "ELUS":
                yield span
            else:
                unfinished[level] = span
    yield from unfinished.values()


def _continue_spans(
    tags: dict[int, tuple[str, str]], unfinished: dict[int, TaggedSpan]
) -> dict[int, TaggedSpan]:
    """Take from `unfinished` the spans that go on, each under its new level."""
    wanted = {level: label for level, (prefix, label) in tags.items() if prefix in "IMEL"}
    continued = {
        level: unfinished.pop(level)
        for level, label in wanted.items()
        if level in unfinished and unfinished[level].label == label
    }
    # A span moves in the stack when one that it crosses ends.
    for level, label in wanted.items():
        if level not in continued:
            old = next((old for old, span in unfinished.items() if span.label == label), None)
            if old is not None:
                continued[level] = unfinished.pop(old)
    return continued
