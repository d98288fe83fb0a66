"""WebAnno TSV 3, as WebAnno and INCEpTION export it. A file is one document."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...errors import InputError, Location, shorten
from ...records import Record
from ..checks.claims import Claim, Stretch
from ..checks.mentions import annotate
from ..checks.offsets import utf16_unit
from ..io.source import Source, check_text_length
from ..options import ReadOptions
from ..report import Report
from .webanno_layers import Layer, label_columns, parse_layer

_ROW = re.compile(r"(\d+)-\d+(\.\d+)?[ \t]+(\d{1,12})-(\d{1,12})(?: *\t| )(.*)")
_ESCAPE = re.compile(r"\\(->|[\\\[\]|_;*tnrf])")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_STACKED = re.compile(r"(?:\\.|[^|])+")
# The number in brackets ties together the rows of one annotation.
_VALUE = re.compile(r"((?:\\.|.)*?)(?:\[(\d+)\])?")


class _Row(NamedTuple):
    location: Location
    is_subtoken: bool
    # In UTF-16 units.
    start: int
    end: int
    word: str
    cells: list[str]


@dataclass
class _Sentence:
    lines: list[str] = field(default_factory=list)
    rows: list[_Row] = field(default_factory=list)


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    layers, sentences = _parse(source)
    columns = label_columns(layers, options.layer, source.at(1))
    record = Record("", id=source.key.removesuffix(".tsv"), location=source.at())
    placed = _place_rows(sentences, record, options.report)
    claims: dict[object, Claim] = {}
    for row, (start, end) in placed:
        for column, layer in columns.items():
            for index, (label, number) in enumerate(_values(row.cells[column], layer)):
                key = (column, number) if number else (column, row.location, index)
                claim = claims.setdefault(key, Claim(((start, end),), label, row.location))
                first, last = claim.fragments[0]
                claims[key] = claim._replace(fragments=((min(first, start), max(last, end)),))
    for layer in layers:
        for column in range(layer.first_column, layer.end_column):
            filled = (
                row for row, _ in placed if not re.fullmatch(r"[_*\[\]\d|]*", row.cells[column])
            )
            if column not in columns and (example := next(filled, None)):
                name = ".".join([layer.name, *layer.features[column - layer.first_column :][:1]])
                options.report.note("skipped", f"layer {name} (see --layer)", example.location)
    yield annotate(record, list(claims.values()), options)


def _parse(source: Source) -> tuple[list[Layer], list[_Sentence]]:
    layers: list[Layer] = []
    sentences: list[_Sentence] = []
    current_number = None
    for number, line in source.lines():
        location = source.at(number)
        if line.startswith("#FORMAT=") and (sentences or "WebAnno TSV 3" not in line):
            raise InputError(
                "this is not one document in WebAnno TSV 3. Export each document as "
                "WebAnno TSV v3, and pass the folder.",
                location,
            )
        if line.startswith(("#T_SP=", "#T_CH=", "#T_RL=")) and not sentences:
            layers.append(parse_layer(line, layers))
        elif line.startswith("#Text="):
            if not sentences or sentences[-1].rows:
                sentences.append(_Sentence())
            sentences[-1].lines.append(_unescape(line.removeprefix("#Text=").rstrip("\t")))
        elif line.strip() and not line.startswith("#"):
            row = _row(line, layers[-1].end_column if layers else 0, location)
            previous, current_number = current_number, line.strip().partition("-")[0]
            if not sentences or (sentences[-1].rows and previous != current_number):
                sentences.append(_Sentence())
            if row.is_subtoken and not sentences[-1].rows:
                raise InputError("this sub-token follows no token. Put it after its own.", location)
            sentences[-1].rows.append(row)
    return layers, [sentence for sentence in sentences if sentence.rows]


def _row(line: str, width: int, location: Location) -> _Row:
    match = _ROW.fullmatch(line.lstrip())
    if match:
        start, end, rest = int(match[3]), int(match[4]), match[5]
        cells = rest.split("\t") if "\t" in line else [""] * (start == end) + rest.split()
        word, *cells = cells or [""]
        cells = [cell.strip() for cell in cells]
        if len(cells) >= width and not any(cells[width:]):
            return _Row(location, bool(match[2]), start, end, _unescape(word.strip(" ")), cells)
    raise InputError(
        f"{shorten(line)!r} is not a token row. It needs an id such as 1-1, offsets such as 0-4, "
        f"the token and the {width} columns that the header names, with tabs between them.",
        location,
    )


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _CONTROLS.get(match[1], match[1]), text)


def _values(cell: str, layer: Layer) -> Iterator[tuple[str, str | None]]:
    for value in _STACKED.findall(cell):
        match = _VALUE.fullmatch(value)
        if match and match[1] != "_":
            # A star is an annotation whose feature has no value.
            unset = "" if layer.features else layer.name
            yield unset if match[1] == "*" else _unescape(match[1]), match[2]


def _place_rows(
    sentences: list[_Sentence], record: Record, report: Report
) -> list[tuple[_Row, Stretch]]:
    """Rebuild the record's text and tokens, and find each row in it in code points."""
    record.tokens, record.sentence_starts = [], []
    pieces = []
    placed = []
    length = previous_end = 0
    for sentence in sentences:
        tokens = [row for row in sentence.rows if not row.is_subtoken]
        # The file keeps the size of the gap between sentences, but not its characters.
        gap = tokens[0].start - previous_end if tokens[0].start >= previous_end else 1
        check_text_length(length + gap + tokens[-1].end - tokens[0].start, tokens[0].location)
        text = "\n".join(sentence.lines).strip()
        starts = _find_words(text, tokens)
        if starts is None:
            report.note("assumed", "the tokens where #Text differs from them", tokens[0].location)
            text, starts = _text_from_tokens(tokens)
        length += gap
        record.sentence_starts.append(length)
        remaining = iter(starts)
        for row in sentence.rows:
            if not row.is_subtoken:
                token, start = row, length + next(remaining)
                stretch = (start, start + len(row.word))
                record.tokens += [stretch] if row.word.strip() else []
            else:
                convert = utf16_unit(token.word).to_code_point
                stretch = (
                    start + convert(row.start - token.start),
                    start + convert(row.end - token.start),
                )
            placed.append((row, stretch))
        pieces += [" " * gap, text]
        length += len(text)
        previous_end = tokens[-1].end
    record.text = "".join(pieces)
    return placed


def _find_words(text: str, tokens: list[_Row]) -> list[int] | None:
    starts = []
    position = 0
    for token in tokens:
        start = text.find(token.word, position)
        if start < 0:
            return None
        starts.append(start)
        position = start + len(token.word)
    return starts


def _text_from_tokens(tokens: list[_Row]) -> tuple[str, list[int]]:
    pieces, starts = [], []
    length, previous_end = 0, tokens[0].start
    for token in tokens:
        gap = token.start - previous_end if token.start >= previous_end else 1
        check_text_length(length + gap, token.location)
        pieces += [" " * gap, token.word]
        starts.append(length + gap)
        length, previous_end = length + gap + len(token.word), token.end
    return "".join(pieces), starts
