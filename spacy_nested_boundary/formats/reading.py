"""Reading any supported file, folder or archive into records."""

import re
import warnings
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path, PurePath
from typing import Unpack

from ..errors import InputError, Location
from ..records import DEFAULT_SPANS_KEY, Record
from .detection import detect_format
from .io.encodings import HALF_CHARACTER
from .io.folders import is_archive, open_sources
from .io.source import Source, check_text_length
from .options import ReadOptions, ReadSettings
from .readers import (
    ace,
    brat,
    columns,
    conll_u,
    docbin,
    doccano,
    dygie,
    genia,
    label_studio,
    nne,
    prodigy,
    pubtator,
    span_jsonl,
    token_json,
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
    "doccano": doccano.read,
    "dygie": dygie.read,
    "genia": genia.read,
    "jsonl": span_jsonl.read,
    "label-studio": label_studio.read,
    "nne": nne.read,
    "prodigy": prodigy.read,
    "pubtator": pubtator.read,
    "tokens": token_json.read,
    "webanno": webanno.read,
}
_COMPANION_SUFFIXES = (".md", ".rst", ".html", ".css", ".dtd", ".conf", ".cfg", ".py", ".sh")
_COMPANION_NAME = re.compile(r"(readme|licen[cs]e|copying|changelog|notice)(\.\w+)?", re.IGNORECASE)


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
        raise InputError(f"{format!r} is not a format. Use one of: {', '.join(READERS)}.")
    options = ReadOptions(report or Report(), spans_key, **settings)
    earlier_cases = len(options.report.cases)
    is_empty = True
    with open_sources(Path(path), options) as sources:
        for source, name in _readable(sources, format, options.report):
            options.report.files[name] += 1
            records = READERS[name](source, options)
            for record in _documents(records, source, name) if options.documents else records:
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


def _readable(
    sources: list[Source], format: str | None, report: Report
) -> Iterator[tuple[Source, str]]:
    brat_folders = {PurePath(source.key).parent for source in sources if source.suffix == ".ann"}
    for source in sources:
        if not source.is_one_of_many:
            yield source, format or detect_format(source) or _refuse(source)
        elif _is_read_with_another(source, brat_folders):
            continue
        elif is_archive(source.name):
            report.note("skipped", "archive inside the input; pass it by itself", source.at())
        elif name := not _is_companion(source) and (format or detect_format(source)):
            yield source, name
        elif _is_bare_text(source, brat_folders):
            yield source, "brat"
        else:
            report.note("skipped", "file in no known format", source.at())


def _is_read_with_another(source: Source, brat_folders: set[PurePath]) -> bool:
    has_partner = source.partner(".txt", ".ann") or source.partner(".sgm", ".apf.xml")
    is_brat_setting = source.suffix == ".conf" and bool(brat_folders)
    return bool(has_partner) or is_brat_setting


def _is_companion(source: Source) -> bool:
    name = PurePath(source.key).name
    is_named_so = source.suffix != ".ann" and bool(_COMPANION_NAME.fullmatch(name))
    return is_named_so or source.suffix in _COMPANION_SUFFIXES


def _is_bare_text(source: Source, brat_folders: set[PurePath]) -> bool:
    """A text among brat files that nobody has annotated yet."""
    is_among_brat = PurePath(source.key).parent in brat_folders
    return source.suffix == ".txt" and is_among_brat and not _is_companion(source)


def _refuse(source: Source) -> str:
    if source.is_binary():
        raise InputError(
            "this is not a text file. Export the annotations as text; from a spreadsheet, save "
            "them as tab-separated values.",
            source.at(),
        )
    if not source.head().strip():
        raise InputError("the file is empty. Check the path and the export.", source.at())
    raise InputError(
        "found no annotations in a known format. Put a brat text's .ann file beside it, or name "
        f"the format with --format: {', '.join(READERS)}.",
        source.at(),
    )


def _documents(records: Iterator[Record], source: Source, format: str) -> Iterator[Record]:
    whole_file = source.key if format in ("columns", "conllu", "nne") else None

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
    record.text, halves = HALF_CHARACTER.subn("\ufffd", record.text)
    if halves:
        report.note("changed", "half of a character to U+FFFD", record.location)
