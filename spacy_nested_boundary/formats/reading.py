"""Reading any supported file, folder or archive into records."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path, PurePath
from typing import Unpack

from ..errors import InputError, Location
from ..records import DEFAULT_SPANS_KEY, Record
from .detection import detect_format
from .file_choice import refuse, with_formats
from .io.encodings import HALF_CHARACTER, find_undecodable
from .io.folders import is_archive, open_inner_archive, open_sources
from .io.source import Source, check_text_length
from .options import ReadOptions, ReadSettings
from .projects import read_doccano_members, read_inception_document, split_off_inception
from .readers import (
    ace,
    brat,
    columns,
    conll_u,
    docbin,
    genia,
    inline_xml,
    json_family,
    nne,
    plain_text,
    pubtator,
    webanno,
)
from .report import Report
from .sentences import DOCUMENT_KEY, join_sentences

READERS: dict[str, Callable[[Source, ReadOptions], Iterator[Record]]] = {
    "ace": ace.read,
    "brat": brat.read,
    "columns": columns.read,
    "conllu": conll_u.read,
    "docbin": docbin.read,
    "genia": genia.read,
    "inline-xml": inline_xml.read,
    "nne": nne.read,
    "pubtator": pubtator.read,
    "table": json_family.read_table,
    "text": plain_text.read,
    "webanno": webanno.read,
    **json_family.READERS,
}
_SENTENCE_FORMATS = ("columns", "conllu", "inline-xml", "nne")


def read_records(
    path: Path | str,
    *,
    format: str | None = None,
    spans_key: str = DEFAULT_SPANS_KEY,
    report: Report | None = None,
    **settings: Unpack[ReadSettings],
) -> Iterator[Record]:
    """Yield the records of a file, a folder or an archive, or raise `InputError`.

    What was trimmed, merged or skipped goes to `report`. Without one, skipping gives a warning.
    """
    if format is not None and format not in READERS:
        raise InputError(f"{format!r} is not a format. Use one of: {', '.join(sorted(READERS))}.")
    options = ReadOptions(report or Report(), spans_key, **settings)
    earlier_cases = len(options.report.cases)
    is_empty = True
    with open_sources(Path(path), options) as sources:
        for record in _read_sources(sources, format, options):
            _check_text(record, options.report)
            options.report.count(record)
            is_empty = False
            yield record
    skipped = Report()
    skipped.cases = [c for c in options.report.cases[earlier_cases:] if c.action == "skipped"]
    summary = "; ".join(skipped.case_summary())
    if is_empty:
        cause = f" ({summary})" if summary else ""
        raise InputError(
            f"found no documents{cause}. Check the path and the export.", Location(path)
        )
    if report is None and summary:
        warnings.warn(
            f"{path}: {summary}. `spacy-nested convert --cases` lists them.", stacklevel=2
        )


def _read_sources(
    sources: list[Source], format: str | None, options: ReadOptions
) -> Iterator[Record]:
    documents, sources = split_off_inception(sources, options)
    yield from read_inception(documents, options)
    files = with_formats(sources, format, options, is_alone=not documents)
    for (name, _), group in groupby(files, key=lambda f: (f[1], PurePath(f[0].key).parent)):
        members = [source for source, _ in group]
        if name == "doccano" and len(members) > 1:
            # Here a file's name is its annotator's, unless the spans name their own.
            names = {PurePath(source.key).stem for source in members}
            own = replace(options, annotator=None) if options.annotator in names else options
            read = partial(_read_file, format=name, options=own)
            yield from read_doccano_members(members, read, options)
        else:
            for source in members:
                yield from _read_file(source, name, options)


def read_inception(documents: dict[str, list[Source]], options: ReadOptions) -> Iterator[Record]:
    def read(source: Source) -> Iterator[Record]:
        # XMI comes zipped together with its type system.
        is_zipped = is_archive(source.name)
        with open_inner_archive(source) if is_zipped else nullcontext([source]) as files:
            for file in (file for file in files if file.key != "TypeSystem.xml"):
                format = detect_format(file) or refuse(file)
                yield from _read_file(file, format, replace(options, annotator=None))

    for name, versions in documents.items():
        yield from read_inception_document(name, versions, read, options)


def _read_file(source: Source, format: str, options: ReadOptions) -> Iterator[Record]:
    options.report.files[format] += 1
    records = _unannotated_if_all_lost(READERS[format](source, options), options.report)
    return _documents(records, source, format) if options.documents else records


def _unannotated_if_all_lost(records: Iterator[Record], report: Report) -> Iterator[Record]:
    """A record that lost all of its mentions must not say that it has none."""
    before = report.lost_mentions
    for record in records:
        if record.mentions == [] and report.lost_mentions > before:
            record.mentions = None
            reason = "document whose mentions were all skipped to unannotated"
            report.note("changed", reason, record.location)
        yield record
        before = report.lost_mentions


def _documents(records: Iterator[Record], source: Source, format: str) -> Iterator[Record]:
    whole_file = source.key if format in _SENTENCE_FORMATS else None

    def identity(record: Record) -> tuple[object, ...]:
        name = record.meta.get(DOCUMENT_KEY, whole_file)
        return name, record.mentions is None, record.tokens is None, record.annotated_labels

    for (name, *_), group in groupby(records, key=identity):
        if name is None:
            yield from group
            continue
        sentences = []
        length = 0
        for sentence in group:
            sentences.append(sentence)
            length += len(sentence.text) + 1
            check_text_length(length - 1, sentence.location)
        yield join_sentences(sentences, name if isinstance(name, int) else str(name))


def _check_text(record: Record, report: Report) -> None:
    check_text_length(len(record.text), record.location)
    # JSON can hold half of an emoji, where a text was cut by UTF-16 units; UTF-8 cannot.
    if find_undecodable(record.text) is not None:
        record.text = HALF_CHARACTER.sub("\ufffd", record.text)
        report.note("changed", "half of a character to U+FFFD", record.location)
