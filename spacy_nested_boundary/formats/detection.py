"""Working out the format of a file from its content."""

import re
from itertools import islice

from .io.json_items import read_items
from .io.source import Source
from .readers import docbin, doccano, dygie, label_studio, prodigy, token_json
from .readers.column_layout import looks_like_columns
from .readers.conll_u import looks_like_conllu
from .readers.nne import looks_like_nne
from .readers.pubtator import looks_like_pubtator

_JSON = re.compile(r"""\s*(\{\s*["'}]|\[\s*([{\[]|\]\s*$))""")
_XML = re.compile(r"\s*<(\?xml|!DOCTYPE|!--|set\b|article\b|source_file\b)")
JSON_LINES_SUFFIXES = (".jsonl", ".jsonlines", ".ndjson")
JSON_SUFFIXES = (".json", *JSON_LINES_SUFFIXES)
COLUMN_SUFFIXES = (".iob2", ".iob", ".bio", ".conll", ".bilou", ".bioes", ".tsv")
_SAMPLE_RECORDS = 100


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
        return None
    head = source.head()
    if head.lstrip().startswith("#FORMAT=WebAnno"):
        return "webanno"
    if looks_like_pubtator(head):
        return "pubtator"
    if _JSON.match(head):
        return _json_format(source)
    if _XML.match(head):
        if re.search(r"<(set|article|cons)\b", head) and "<sentence" in head:
            return "genia"
        return "ace" if "<source_file" in head else None
    if looks_like_conllu(source):
        return "conllu"
    if looks_like_nne(source):
        return "nne"
    if looks_like_columns(source):
        return "columns"
    # The reader that the name suggests can say what is wrong, and on which line.
    if source.suffix in JSON_SUFFIXES:
        return "jsonl"
    if source.suffix == ".conllu":
        return "conllu"
    return "columns" if source.suffix in COLUMN_SUFFIXES else None


def _json_format(source: Source) -> str:
    items = list(islice(read_items(source), _SAMPLE_RECORDS))
    tests = {
        "dygie": dygie.recognises,
        "prodigy": prodigy.recognises,
        "label-studio": label_studio.recognises,
    }
    for name, recognises in tests.items():
        if any(recognises(item) for _, item in items):
            return name
    if token_json.counts_tokens(items):
        return "tokens"
    return "doccano" if any(doccano.recognises(item) for _, item in items) else "jsonl"
