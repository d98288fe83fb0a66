"""spaCy's DocBin. spaCy is imported only once one is read."""

import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...errors import InputError
from ...records import Record
from ..checks.claims import Claim
from ..checks.mentions import clean_mentions
from ..io.source import Source, check_size
from ..options import ReadOptions

if TYPE_CHECKING:
    from spacy.tokens import DocBin


def looks_like_docbin(head: bytes) -> bool:
    try:
        return b"version" in zlib.decompressobj().decompress(head, 64)
    except zlib.error:
        return False


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    from spacy.vocab import Vocab

    from ..docs import doc_to_record

    doc_bin = _load(source)
    key = _choose_key(doc_bin, source, options)
    for number, doc in enumerate(doc_bin.get_docs(Vocab()), 1):
        location = source.at(number)
        if key is None and doc.has_annotation("ENT_IOB"):
            doc.spans[options.spans_key] = doc.ents
        elif doc.ents and key is not None:
            options.report.note("skipped", f'doc.ents beside the spans under "{key}"', location)
        for other in doc.spans.keys() - {key or options.spans_key}:
            if len(doc.spans[other]):
                options.report.note("skipped", f'spans under "{other}"', location)
        record = doc_to_record(doc, spans_key=key or options.spans_key)
        record.location = location
        if record.mentions is not None:
            claims = [
                Claim(((start, end),), label, location, score=score)
                for start, end, label, score in record.mentions
            ]
            record.mentions = clean_mentions(record.text, claims, options)
        yield record


def _load(source: Source) -> "DocBin":
    from spacy.tokens import DocBin

    data = b"".join(source.chunks())
    try:
        _check_unpacked_size(data, source)
        return DocBin(store_user_data=True).from_bytes(data)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AssertionError, zlib.error):
        raise InputError(
            "this is not a DocBin, or it is damaged. Write it again with DocBin.to_disk.",
            source.at(),
        ) from None


def _check_unpacked_size(data: bytes, source: Source) -> None:
    unpacker = zlib.decompressobj()
    size = 0
    for start in range(0, len(data), 1 << 16):
        size += len(unpacker.decompress(data[start : start + (1 << 16)]))
        check_size(size, source.at())


def _choose_key(doc_bin: "DocBin", source: Source, options: ReadOptions) -> str | None:
    """The requested spans key, else the only one in use, else None for `doc.ents`."""
    from spacy.vocab import Vocab

    wanted = options.layer or options.spans_key
    keys: set[str] = set()
    has_ents = False
    for doc in doc_bin.get_docs(Vocab()):
        if wanted in doc.spans:
            return wanted
        keys.update(key for key, group in doc.spans.items() if len(group))
        has_ents = has_ents or bool(doc.ents)
    if wanted == "ents":
        return None
    if len(keys) > 1 or options.layer:
        found = ", ".join(sorted(keys) + ["ents"] * has_ents) or "none"
        raise InputError(
            f'no doc has spans under "{wanted}". Choose with --layer from those found: {found}.',
            source.at(),
        )
    if keys or has_ents:
        used = f'the spans under "{min(keys)}"' if keys else "doc.ents"
        options.report.note("assumed", f'{used}, as there are none under "{wanted}"', source.at())
    return min(keys, default=None)
