"""Which files of an input are read, and as what."""

import re
from pathlib import PurePath
from typing import NoReturn

from ..errors import InputError
from .detection import detect_format, unannotated_format
from .io.folders import is_archive
from .io.source import Source
from .options import ReadOptions
from .readers import plain_text
from .tags import are_tags

_SPAN_LITERAL = re.compile(r"""[(\[]\s*\d+\s*,\s*\d+\s*,\s*["']|["']entities["']\s*:""")
_COMPANION_SUFFIXES = (".md", ".rst", ".html", ".css", ".dtd", ".conf", ".cfg", ".py", ".sh")
_COMPANION_NAME = re.compile(r"(readme|licen[cs]e|copying|changelog|notice)(\.\w+)?", re.IGNORECASE)


def with_formats(
    sources: list[Source], format: str | None, options: ReadOptions, *, is_alone: bool
) -> list[tuple[Source, str]]:
    """Each file to read, with its format. `is_alone`: nothing else in the input has been read."""
    if len(sources) == 1 and not sources[0].is_one_of_many:
        [source] = sources
        return [(source, format or detect_format(source) or _refuse_or_take_text(source))]
    brat_folders = {PurePath(source.key).parent for source in sources if source.suffix == ".ann"}
    found, unknown = [], []
    note = options.report.note
    for source in sources:
        if _is_read_with_another(source, brat_folders) and format != "text":
            continue
        if is_archive(source.name):
            note("skipped", "archive inside the input; pass it by itself", source.at())
        elif name := not _is_companion(source, format) and (format or detect_format(source)):
            found.append((source, name))
        elif _is_bare_text(source, brat_folders):
            found.append((source, "brat"))
        else:
            unknown.append(source)
    # Among annotated files, a text is more likely a note about them than a document.
    takes_texts = options.plain_texts and is_alone and not found
    for source in unknown:
        try:
            if takes_texts and not _is_companion(source, "text"):
                found.append((source, _refuse_or_take_text(source)))
            else:
                note("skipped", "file in no known format", source.at())
        except InputError as error:
            detail = str(error).removeprefix(f"{source.at()}: ")
            note("skipped", "file in no known format", source.at(), detail)
    return found


def _is_read_with_another(source: Source, brat_folders: set[PurePath]) -> bool:
    has_partner = source.partner(".txt", ".ann") or source.partner(".sgm", ".apf.xml")
    is_brat_setting = source.suffix == ".conf" and bool(brat_folders)
    return bool(has_partner) or is_brat_setting


def _is_companion(source: Source, format: str | None = None) -> bool:
    name = PurePath(source.key).name
    is_named_so = source.suffix != ".ann" and bool(_COMPANION_NAME.fullmatch(name))
    is_wanted = format == "text" and source.suffix in plain_text.TEXT_SUFFIXES
    return is_named_so or (source.suffix in _COMPANION_SUFFIXES and not is_wanted)


def _is_bare_text(source: Source, brat_folders: set[PurePath]) -> bool:
    """A text among brat files that nobody has annotated yet."""
    is_among_brat = PurePath(source.key).parent in brat_folders
    return source.suffix == ".txt" and is_among_brat and not _is_companion(source)


def _refuse_or_take_text(source: Source) -> str:
    if not source.is_binary() and not source.head().strip():
        raise InputError("the file is empty. Check the path and the export.", source.at())
    format = unannotated_format(source)
    if format == "text" and (not source.options.plain_texts or _may_hold_annotations(source)):
        refuse(source)
    source.options.report.note("assumed", "plain texts in a file with no annotations", source.at())
    return format


def _may_hold_annotations(source: Source) -> bool:
    """Whether taking the file for plain text would hide annotations that no reader knows."""
    lines = [line for line in source.head().splitlines() if line.strip()]
    rows = sum("\t" in line.strip() or are_tags(line.split()[1:][-1:]) for line in lines)
    slashed = len(re.findall(r"\S[/|_](?:O|[BI]-\w+)\s", source.head()))
    has_spans = bool(_SPAN_LITERAL.search(source.head()))
    return 2 * rows > len(lines) or slashed > len(lines) or has_spans or plain_text.has_tags(source)


def refuse(source: Source) -> NoReturn:
    raise InputError(
        "found no annotations in a known format. Put a brat text's .ann file beside it, pass "
        "--format text for plain text, or name another format; --help lists them.",
        source.at(),
    )
