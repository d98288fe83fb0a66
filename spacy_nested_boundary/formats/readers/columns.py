"""One token a line, with a column of tags for each level of nesting, stacked tags or brackets."""

from collections.abc import Iterator, Sequence

from ...errors import InputError, Location, shorten
from ...records import Record
from ..brackets import BracketDecoder
from ..checks.claims import Claim, Stretch
from ..checks.mentions import clean_mentions
from ..io import limits
from ..io.source import Source
from ..options import ReadOptions
from ..report import Report
from ..sentences import DOCUMENT_KEY, record_from_words
from ..tags import OUTSIDE, Stack, TaggedSpan, decode_tags, parse_tag
from .column_blocks import Block, read_blocks
from .column_layout import Layout, find_layout
from .column_roles import NO_BRACKET


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    layout = find_layout(source, options)
    if layout is None:
        return
    beginnings = _Beginnings()
    for block in read_blocks(source, layout, options.report):
        columns = _tag_columns(block, layout, source)
        record, places = _record(block, layout, source)
        claims = []
        beginnings.start_sentence(len(places))
        for column, cells in columns.items():
            if column in layout.brackets:
                claims += _bracket_claims(cells, places, block, source)
            elif cells.count(OUTSIDE) < len(cells):
                for span in decode_tags(_stacks(cells, column, block, layout, source)):
                    location = source.at(block.lines[span.first])
                    stretch = (places[span.first][0], places[span.last][1])
                    claims.append(Claim((stretch,), span.label, location))
                    if column not in layout.bare:
                        beginnings.add(span, location)
        record.mentions = clean_mentions(record.text, claims, options)
        yield record
    beginnings.judge(options.report)


def _record(block: Block, layout: Layout, source: Source) -> tuple[Record, list[Stretch]]:
    words = [row[layout.token] for row in block.rows]
    location = source.at(block.lines[0])
    document = block.document or (source.key if source.is_one_of_many else None)
    if layout.misc is None:
        record, places = record_from_words(words, location)
    else:
        marks = ["".join(row[layout.misc : layout.misc + 1]) for row in block.rows]
        spaces = ["NoSpaceAfter" not in mark and "SpaceAfter=No" not in mark for mark in marks]
        record, places = record_from_words(words, location, spaces)
        ends = [index for index, mark in enumerate(marks) if "EndOfSentence" in mark]
        if ends:
            record.sentence_starts = [0, *(places[i + 1][0] for i in ends if i + 1 < len(places))]
        if any(block.document and block.document in comment for comment in block.comments):
            record.id = block.document
    if layout.groups:
        ids = dict(zip(layout.groups, block.ids, strict=True))
        document = document if layout.document is None else ids[layout.document]
        if layout.groups[-1] != layout.document:
            record.id = "-".join(block.ids)
    if document is not None:
        record.meta[DOCUMENT_KEY] = document
    if block.comments:
        record.meta["comments"] = block.comments
    return record, places


class _Beginnings:
    """Mentions without a B- tag: the rule in IOB1, and a sign of damage in any other scheme."""

    def __init__(self) -> None:
        self._begun = 0
        self._unbegun: list[tuple[Location, bool]] = []
        self._length = self._longest = 0
        self._labels_at_end: set[str] = set()
        self._labels_before: set[str] = set()

    def start_sentence(self, length: int) -> None:
        self._length, self._longest = length, max(length, self._longest)
        self._labels_before, self._labels_at_end = self._labels_at_end, set()

    def add(self, span: TaggedSpan, location: Location) -> None:
        if span.has_begin_tag:
            self._begun += 1
        else:
            self._unbegun.append((location, span.first == 0 and span.label in self._labels_before))
        if span.last == self._length - 1:
            self._labels_at_end.add(span.label)

    def judge(self, report: Report) -> None:
        if self._longest == 1 and self._begun and self._unbegun:
            raise InputError(
                "every token is followed by a blank line, even inside a mention. "
                "Keep blank lines only between sentences.",
                self._unbegun[0][0],
            )
        for location, follows_blank in self._unbegun if len(self._unbegun) <= self._begun else ():
            if follows_blank:
                reason = "that a blank line inside a mention cuts it in two; remove it if not"
            else:
                reason = "that an I- tag with no B- starts a mention"
            report.note("assumed", reason, location)


def _tag_columns(block: Block, layout: Layout, source: Source) -> dict[int, Sequence[str]]:
    distinct = set(map(len, block.rows))
    narrowest, widest, first = min(distinct), max(distinct), layout.tags[0]
    is_whole = narrowest > max(first, layout.token)
    if is_whole and len(layout.tag_columns(widest)) > limits.MAX_DEPTH and not layout.brackets:
        raise InputError(
            f"more than the limit of {limits.MAX_DEPTH} tag columns. "
            "Check that each line holds one token.",
            source.at(block.lines[0]),
        )
    if is_whole and not layout.is_padded and widest > first + 1:
        stacked = ["|".join(row[first:]) for row in block.rows]
        if all(parse_tag(tag) for row in block.rows if len(row) > first + 1 for tag in row[first:]):
            return {first: stacked}
    if is_whole and (narrowest == widest or (layout.brackets and narrowest > layout.tags[-1])):
        table = list(zip(*block.rows, strict=False))
        wanted = layout.tags if layout.brackets else layout.tag_columns(narrowest)
        return {column: table[column] for column in wanted if column < narrowest}
    widths = [len(row) for row in block.rows]
    expected = layout.width if layout.width in widths or narrowest == widest else widest
    index = next(index for index, width in enumerate(widths) if width != expected)
    raise InputError(
        f"expected {expected} columns but found {widths[index]}: "
        f"{shorten(' | '.join(block.rows[index]))!r}. Give the token a tag in each column "
        "(O for none), with tabs between the columns, and start a comment with #.",
        source.at(block.lines[index]),
    )


def _bracket_claims(
    cells: Sequence[str], places: list[Stretch], block: Block, source: Source
) -> list[Claim]:
    decoder = BracketDecoder()
    for cell, place, line in zip(cells, places, block.lines, strict=True):
        if cell not in NO_BRACKET:
            decoder.add(cell, place, source.at(line))
    return decoder.finish()


def _stacks(
    cells: Sequence[str], column: int, block: Block, layout: Layout, source: Source
) -> list[Stack]:
    parsed = {}
    for cell in dict.fromkeys(cells):
        stack = layout.parse(cell, column)
        if stack is None:
            raise InputError(
                f"{shorten(cell)!r} in column {column + 1} is not a tag. Write O, or one of "
                "B-, I-, E-, L-, S- and U- before a label, as in B-PER.",
                source.at(block.lines[cells.index(cell)]),
            )
        if len(stack) > limits.MAX_DEPTH:
            raise InputError(
                f"more than the limit of {limits.MAX_DEPTH} stacked tags. Remove some levels.",
                source.at(block.lines[cells.index(cell)]),
            )
        parsed[cell] = stack
    return list(map(parsed.__getitem__, cells))
