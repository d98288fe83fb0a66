"""Text with no annotations: a document on each line, or in each file."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ...records import Record
from ..io.source import Source, check_length
from ..options import ReadOptions

TEXT_SUFFIXES = (".txt", ".text", ".md", ".rst")
_MARKUP = {
    "RTF": re.compile(r"\s*\{\\rtf"),
    "HTML": re.compile(
        r"\s*(<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(!doctype\s+html|html|head|body)\b", re.I | re.S
    ),
    "XML": re.compile(r"\s*<(\?xml|!DOCTYPE)\b"),
}
_CLOSING_TAG = re.compile(r"</[A-Za-z][\w:.-]*>")


def check_is_plain(source: Source) -> None:
    """Refuse a file whose characters are not the text that its owner sees."""
    if source.is_binary():
        raise InputError(
            "this is not a text file. Save it as text, JSON, CSV, XLSX or Parquet.", source.at()
        )
    head = source.head()
    kind = next((kind for kind, pattern in _MARKUP.items() if pattern.match(head)), None)
    if kind:
        raise InputError(
            f"this is {kind} markup. Save it as plain text, or pass --format text to read the "
            "markup as text too."
            + " If its elements mark mentions, name them with --layer."
            * (kind == "XML"),
            source.at(),
        )
    if has_tags(source):
        source.options.report.note("assumed", "that markup is part of the text", source.at())


def has_tags(source: Source) -> bool:
    return bool(_CLOSING_TAG.search(source.head()))


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    for entry in read_or_explain(source, options):
        if isinstance(entry, InputError):
            raise entry
        yield entry


def read_or_explain(source: Source, options: ReadOptions) -> Iterator[Record | InputError]:
    """A line that cannot be read is yielded as its error."""
    if (options.unit or ("file" if source.is_one_of_many else "line")) == "file":
        text = source.text(check=check_length)
        yield Record(text, id=source.key.removesuffix(".txt"), location=source.at())
        return
    for entry in source.lines_or_errors():
        if isinstance(entry, InputError):
            yield entry
        elif entry[1].strip():
            number, line = entry
            yield Record(line, id=f"{source.key}:{number}", location=source.at(number))
