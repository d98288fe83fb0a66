"""One token a line, with a column of tags for each level of nesting or with stacked tags."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...errors import InputError, Location
from ...records import Record
from ..checks.claims import Claim, shorten
from ..checks.mentions import clean_mentions
from ..io import limits
from ..io.source import Source
from ..options import ReadOptions
from ..report import Report
from ..sentences import DOCUMENT_KEY, record_from_words
from ..tags import DOCUMENT_START, OUTSIDE, Stack, TaggedSpan, decode_tags, parse_tag
from .column_layout import Layout, find_layout


@dataclass
class _Sentence:
    # The number of -DOCSTART- lines before it.
    document: int
    comments: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    layout = find_layout(source, options)
    if layout is None:
        return
    beginnings = _Beginnings()
    for sentence in _sentences(source, layout, options.report):
        columns = _tag_columns(sentence, layout, source)
        words = [row[layout.token] for row in sentence.rows]
        record, places = record_from_words(words, source.at(sentence.lines[0]))
        claims = []
        beginnings.start_sentence(len(words))
        for column in columns:
            for span in decode_tags(_stacks(sentence, column, layout, source)):
                location = source.at(sentence.lines[span.first])
                stretch = (places[span.first][0], places[span.last][1])
                claims.append(Claim((stretch,), span.label, location))
                if column not in layout.bare:
                    beginnings.add(span, location)
        record.mentions = clean_mentions(record.text, claims, options)
        if sentence.document:
            record.meta[DOCUMENT_KEY] = f"{source.key}#{sentence.document}"
        elif source.is_one_of_many:
            record.meta[DOCUMENT_KEY] = source.key
        if sentence.comments:
            record.meta["comments"] = sentence.comments
        yield record
    beginnings.judge(options.report)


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


def _sentences(source: Source, layout: Layout, report: Report) -> Iterator[_Sentence]:
    sentence = _Sentence(0)
    follows_blank = False
    for number, line in source.lines():
        cells = layout.split(line)
        if not cells:
            follows_blank = True
            continue
        is_inside = bool(sentence.rows) and not follows_blank
        is_document_start = DOCUMENT_START in cells[: layout.token + 1]
        is_comment = cells[0].startswith("#") and _is_comment(cells, layout, is_inside)
        if layout.numbers_restart and sentence.rows:
            is_inside = _numbering_goes_on(sentence.rows[-1][0], cells[0], is_inside)
        if sentence.rows and (is_document_start or is_comment or not is_inside):
            yield sentence
            sentence = _Sentence(sentence.document)
        follows_blank = False
        if is_document_start:
            sentence.document += 1
        elif is_comment:
            sentence.comments.append(line.partition("#")[2].strip())
        elif number == layout.heading_line:
            report.note("skipped", "row of column headings", source.at(number))
        else:
            sentence.lines.append(number)
            sentence.rows.append(cells)
    if sentence.rows:
        yield sentence


def _numbering_goes_on(previous: str, current: str, is_adjacent: bool) -> bool:
    """Numbers show both a stray blank line and a missing one."""
    if is_adjacent:
        return current != "0" and (current != "1" or previous == "0")
    return current.isdecimal() and len(current) < 5 and previous == str(int(current) - 1)


def _is_comment(cells: list[str], layout: Layout, is_inside_sentence: bool) -> bool:
    """A line that starts with # may as well hold a hashtag or the sign itself."""
    if layout.is_numbered and cells[0] == "#":
        return True
    columns = layout.tag_columns(len(cells))
    if columns and all(parse_tag(cells[column]) is not None for column in columns):
        return False
    is_row = len(cells) == layout.width and cells[0] != "#" and cells[-1].isupper()
    return layout.is_numbered or not (is_inside_sentence or is_row)


def _tag_columns(sentence: _Sentence, layout: Layout, source: Source) -> list[int]:
    widths = [len(row) for row in sentence.rows]
    if len(set(widths)) == 1 and widths[0] > max(layout.tags[0], layout.token):
        columns = layout.tag_columns(widths[0])
        if len(columns) > limits.MAX_DEPTH:
            raise InputError(
                f"more than the limit of {limits.MAX_DEPTH} tag columns. "
                "Check that each line holds one token.",
                source.at(sentence.lines[0]),
            )
        return columns
    is_usual = layout.width in widths or len(set(widths)) == 1
    expected = layout.width if is_usual else max(widths)
    index = next(index for index, width in enumerate(widths) if width != expected)
    raise InputError(
        f"expected {expected} columns but found {widths[index]}: "
        f"{shorten(' | '.join(sentence.rows[index]))!r}. Give the token a tag in each column "
        "(O for none), with tabs between the columns, and start a comment with #.",
        source.at(sentence.lines[index]),
    )


def _stacks(sentence: _Sentence, column: int, layout: Layout, source: Source) -> list[Stack]:
    stacks = []
    for line, row in zip(sentence.lines, sentence.rows, strict=True):
        cell = row[column]
        stack = () if cell == OUTSIDE else layout.parse(cell, column)
        if stack is None:
            raise InputError(
                f"{shorten(cell)!r} in column {column + 1} is not a tag. Write O, or one of "
                "B-, I-, E-, L-, S- and U- before a label, as in B-PER.",
                source.at(line),
            )
        if len(stack) > limits.MAX_DEPTH:
            raise InputError(
                f"more than the limit of {limits.MAX_DEPTH} stacked tags. Remove some levels.",
                source.at(line),
            )
        stacks.append(stack)
    return stacks
