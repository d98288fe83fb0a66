"""Working out the format of a file from its content."""

import re

from .io.source import Source
from .io.tables import has_text_heading
from .readers import docbin
from .readers.column_layout import looks_like_columns
from .readers.conll_u import looks_like_conllu
from .readers.inline_xml import looks_like_inline_xml
from .readers.json_family import is_annotated_table, json_format
from .readers.json_objects import is_table
from .readers.nne import looks_like_nne
from .readers.plain_text import TEXT_SUFFIXES, check_is_plain
from .readers.pubtator import looks_like_pubtator

JSON_START = re.compile(r"""\s*(\{\s*["'}]|\[\s*([{\[]|\]\s*$|null\b|"(\\.|[^"\\])*+"\s*[,\]]))""")
_XML = re.compile(r"\s*<(\?xml|!DOCTYPE|!--|set\b|article\b|source_file\b|collection\b|xmi:XMI\b)")
JSON_LINES_SUFFIXES = (".jsonl", ".jsonlines", ".ndjson")
JSON_SUFFIXES = (".json", *JSON_LINES_SUFFIXES)
COLUMN_SUFFIXES = (".iob2", ".iob", ".bio", ".conll", ".bilou", ".bioes", ".tsv")


def detect_format(source: Source) -> str | None:
    """The name of the format, or None for a file that holds no annotations."""
    if source.suffix == ".ann" or source.partner(".txt", ".ann"):
        return "brat"
    if source.key.lower().endswith(".apf.xml") or source.partner(".sgm", ".apf.xml"):
        return "ace"
    start = next(source.chunks(), b"")
    if source.suffix == ".spacy" or docbin.looks_like_docbin(start):
        return "docbin"
    if source.is_binary():
        return "table" if is_annotated_table(source) else None
    head = source.head()
    if head.lstrip().startswith("#FORMAT=WebAnno"):
        return "webanno"
    if looks_like_pubtator(head):
        return "pubtator"
    if JSON_START.match(head):
        return json_format(source)
    if _XML.match(head):
        return _xml_format(source)
    if is_annotated_table(source):
        return "table"
    if looks_like_conllu(source):
        return "conllu"
    if looks_like_nne(source):
        return "nne"
    if looks_like_columns(source):
        return "columns"
    if head.lstrip().startswith("<"):
        return _xml_format(source)
    # The reader that the name suggests can say what is wrong, and on which line.
    if source.suffix in JSON_SUFFIXES:
        return "jsonl"
    if source.suffix == ".conllu":
        return "conllu"
    return "columns" if source.suffix in COLUMN_SUFFIXES and not _has_texts(source) else None


def unannotated_format(source: Source) -> str:
    """For a file without annotations: "table", "text", or an `InputError` that says why neither."""
    if source.suffix not in TEXT_SUFFIXES and is_table(source):
        return "table"
    check_is_plain(source)
    return "text"


def _has_texts(source: Source) -> bool:
    return source.suffix == ".tsv" and has_text_heading(source)


def _xml_format(source: Source) -> str | None:
    head = source.head()
    if re.search(r"<collection\b", head) and re.search(r"<(passage|source)\b", head):
        return "bioc"
    if "http:///uima/cas.ecore" in head:
        return "uima"
    if re.search(r"<(set|article|cons)\b", head) and "<sentence" in head:
        return "genia"
    if "<source_file" in head:
        return "ace"
    is_page = (
        re.search(r"<(html|body)\b", head, re.IGNORECASE)
        and "<TEI" not in head
        and source.suffix != ".xml"
    )
    return "inline-xml" if not is_page and looks_like_inline_xml(source) else None
