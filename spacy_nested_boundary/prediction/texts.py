"""The texts to predict on, one at a time. A bad record is yielded as its error, not raised."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import InputError, Location
from ..formats.detection import (
    JSON_LINES_SUFFIXES,
    JSON_START,
    JSON_SUFFIXES,
    detect_format,
    unannotated_format,
)
from ..formats.io.folders import open_sources
from ..formats.io.json_items import JsonObject, check_depth, parse_line
from ..formats.io.source import Source
from ..formats.io.standard_input import STANDARD_INPUT, StandardInput
from ..formats.io.tables import find_column, read_table
from ..formats.options import DocumentUnit, ReadOptions
from ..formats.projects import split_off_inception
from ..formats.readers import plain_text
from ..formats.readers.json_dialects import translate, unwrap
from ..formats.readers.json_fields import TEXT_KEYS, span_list_key, text_key
from ..formats.readers.json_objects import is_table, plain_objects, with_chosen_text
from ..formats.readers.table_cells import cell_text, no_text_column
from ..formats.reading import READERS, read_inception
from ..records import Record

__all__ = ["FORMATS", "STANDARD_INPUT", "DocumentUnit", "RecordOrError", "Texts"]

FORMATS = tuple(READERS)

RecordOrError = Record | InputError

_BRAT_SUFFIXES = (".ann", ".conf")
_REPLACED_KEYS = ("spans", "tokens", "sentence_starts", "annotated_labels")


@dataclass(frozen=True)
class Texts:
    path: Path
    options: ReadOptions
    format: str | None = None
    # What makes one document of plain text; by default a line, or in a folder a file.
    unit: DocumentUnit | None = None

    def __iter__(self) -> Iterator[RecordOrError]:
        # The input's own annotations are not used, so a fault in them stops nothing.
        options = replace(self.options, unit=self.unit, invalid="skip", offsets="characters")
        with open_sources(self.path, options, may_follow=True) as sources:
            documents, sources = split_off_inception(sources, options)
            yield from map(_text_alone, read_inception(documents, options))
            for source in sources:
                try:
                    yield from self._read(source, options)
                except InputError as error:
                    yield error
                except OSError as error:
                    problem = f"the rest cannot be read ({error}). Copy the file again."
                    yield InputError(problem, source.at())

    def _read(self, source: Source, options: ReadOptions) -> Iterator[RecordOrError]:
        is_partner = source.suffix in _BRAT_SUFFIXES or source.partner(".sgm", ".apf.xml")
        if source.is_one_of_many and is_partner:
            options.report.note("skipped", "file that accompanies another", source.at())
            return
        source.has_size_limit = False
        is_live = isinstance(source, StandardInput) and self._may_follow(source)
        if isinstance(source, StandardInput) and not is_live:
            source.read_to_end()
        format = self.format or _detect(source)
        is_laid_out = format == "jsonl" and _is_one_json_value(source)
        if isinstance(source, StandardInput) and is_live:
            source.follow()
        if format == "text":
            yield from plain_text.read_or_explain(source, options)
        elif is_laid_out:
            for location, item in plain_objects(source, options):
                yield _json_record(item, location, options, is_laid_out=True)
        elif format == "jsonl":
            yield from _json_lines(source, options)
        elif format == "table":
            yield from _table_rows(source, options)
        else:
            source.has_size_limit = True
            yield from map(_text_alone, READERS[format](source, options))

    def _may_follow(self, source: StandardInput) -> bool:
        """Lines of text or of JSON are answered as they come; all else is read to its end first."""
        if not source.is_bare_text():
            return False
        is_json = self.format == "jsonl" or (not self.format and JSON_START.match(source.head()))
        if is_json and _is_one_json_value(source):
            return False
        is_markup = not self.format and source.head().lstrip().startswith("<")
        return not is_markup and (self.format or _detect(source, quietly=True)) in ("text", "jsonl")


def _detect(source: Source, *, quietly: bool = False) -> str:
    try:
        format = None if source.suffix in plain_text.TEXT_SUFFIXES else detect_format(source)
    except InputError:
        # One bad line must not hide the others.
        is_json = source.suffix in JSON_SUFFIXES or re.match(r'\s*\{\s*"', source.head())
        format = "jsonl" if is_json else None
    # A few words that are typed or echoed can look like a token and its tag.
    is_chance = isinstance(source, StandardInput) and "\t" not in source.head()
    if format in ("columns", "nne") and is_chance and source.head().strip().count("\n") < 5:
        format = None
    if format is None and quietly:
        return "table" if is_table(source) else "text"
    if format in ("prodigy", "doccano"):
        return "jsonl"
    return format or unannotated_format(source)


def _is_one_json_value(source: Source) -> bool:
    """An array, or an object laid out over several lines."""
    head = source.head().lstrip()
    if source.suffix in JSON_LINES_SUFFIXES:
        return bool(re.match(r'\[\s*[{\["]|\{\s*\n', head))
    return bool(re.match(r"\[|\{\s*\n", head))


def _text_alone(record: Record) -> Record:
    return Record(record.text, id=record.id, meta=record.meta, location=record.location)


def _json_lines(source: Source, options: ReadOptions) -> Iterator[RecordOrError]:
    for entry in source.lines_or_errors():
        if isinstance(entry, InputError):
            yield entry
        elif entry[1].strip():
            location = source.at(entry[0])
            try:
                for item in unwrap(parse_line(entry[1], location), location, options.report):
                    yield _json_record(item, location, options, is_laid_out=False)
            except InputError as error:
                yield error


def _json_record(
    item: JsonObject, location: Location, options: ReadOptions, *, is_laid_out: bool
) -> RecordOrError:
    try:
        check_depth(item, location)
        item = with_chosen_text(item, location, options)
        if not item.keys() & TEXT_KEYS:
            item = translate(item, location)
        record = Record(item.pop(text_key(item, location)), location=location)
    except InputError as error:
        return error
    if is_laid_out:
        spans = span_list_key(item)
        item = {key: value for key, value in item.items() if key != spans and value is not None}
    if type(item.get("id")) in (str, int):
        record.id = item.pop("id")
    if isinstance(item.get("meta"), dict):
        record.meta = item.pop("meta")
    for key, value in item.items():
        if key not in _REPLACED_KEYS:
            record.meta.setdefault(key, value)
    return record


def _table_rows(source: Source, options: ReadOptions) -> Iterator[RecordOrError]:
    for entry in read_table(source, options.report):
        if isinstance(entry, InputError):
            yield entry
            continue
        location, row = entry
        column = find_column(row, options.text_column)
        if column is None and detect_format(source) == "table":
            yield from map(_text_alone, READERS["table"](source, options))
            return
        if column is None:
            raise no_text_column(row, source, options)
        record = Record(cell_text(row.pop(column), location), meta=row, location=location)
        id_column = find_column(row, "id")
        if id_column and type(row[id_column]) in (str, int):
            record.id = row.pop(id_column)
        else:
            sheet = str(location.path).removeprefix(source.name)
            record.id = f"{source.key}{sheet}:{location.line}"
        yield record
