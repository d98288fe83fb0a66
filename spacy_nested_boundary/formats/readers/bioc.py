"""BioC, as XML or JSON. A document's passages are put together at their offsets."""

from collections.abc import Iterator

from ...errors import InputError, Location
from ...records import Record
from ..checks.claims import Claim
from ..checks.mentions import clean_mentions
from ..checks.offsets import check_offsets
from ..io.extras import import_extra
from ..io.json_items import JsonObject, expect_list, expect_object, expect_offset, first_key
from ..io.source import Source, check_text_length
from ..io.xml_events import checked_copy
from ..options import ReadOptions
from .json_objects import Objects, read_objects

_LABEL_INFONS = ("type", "Type", "label", "class", "category")


def recognises(item: JsonObject) -> bool:
    return isinstance(item.get("passages"), list) and "text" not in item


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    is_xml = source.head().lstrip().startswith("<")
    for location, document in _xml_documents(source) if is_xml else read_objects(source, options):
        yield _record(document, location, options)


def _xml_documents(source: Source) -> Objects:
    biocxml = import_extra("bioc.biocxml", extra="xml", location=source.at())
    biocjson = import_extra("bioc.biocjson", extra="xml", location=source.at())
    with checked_copy(source, lambda event: event.value == "document") as (file, starts):
        location = source.at(starts[0].line if starts else None)
        try:
            reader = biocxml.BioCXMLDocumentReader(file)
            for start in starts:
                location = source.at(start.line)
                yield location, biocjson.toJSON(next(reader))
        except (ValueError, TypeError, SyntaxError, RuntimeError, StopIteration):
            raise InputError(
                "this or the next document is not valid BioC. Put each <document> in one "
                "<collection>, and give each offset and length as a whole number.",
                location,
            ) from None


def _record(document: JsonObject, location: Location, options: ReadOptions) -> Record:
    pieces: list[str] = []
    length = 0
    claims: list[Claim] = []
    for passage in _children(document, "passages", location):
        sentences = _children(passage, "sentences", location)
        # The text stands either in the passage or in its sentences.
        parts = [(passage, sentences)] if passage.get("text") else [(s, []) for s in sentences]
        for part, inner in parts:
            text, offset = str(part.get("text") or ""), expect_offset(part.get("offset"), location)
            start = max(offset, length + bool(pieces))
            check_text_length(start + len(text), location)
            pieces += [" " * (start - length), text]
            length = start + len(text)
            # Each part is checked alone, because the format counts bytes and many files do not.
            own = [c.moved(-offset) for h in (part, *inner) for c in _claims(h, location, options)]
            claims += [claim.moved(start) for claim in check_offsets(text, own, options)]
    text = "".join(pieces)
    holders = [document, *(p for p in document.get("passages") or () if not p.get("text"))]
    rest = [claim for holder in holders for claim in _claims(holder, location, options)]
    mentions = clean_mentions(text, claims + check_offsets(text, rest, options), options)
    id = document["id"] if type(document.get("id")) in (str, int) else None
    infons = expect_object(document.get("infons") or {}, '"infons"', location)
    meta = {key: value for key, value in infons.items() if isinstance(value, str)}
    return Record(text, mentions, id=id, meta=meta, location=location)


def _children(parent: JsonObject, key: str, location: Location) -> list[JsonObject]:
    entries = expect_list(parent.get(key) or [], f'"{key}"', location)
    return [expect_object(entry, f'an entry of "{key}"', location) for entry in entries]


def _claims(holder: JsonObject, location: Location, options: ReadOptions) -> Iterator[Claim]:
    note = options.report.note
    for _ in _children(holder, "relations", location):
        note("skipped", "BioC relation", location)
    for annotation in _children(holder, "annotations", location):
        infons = expect_object(annotation.get("infons") or {}, '"infons"', location)
        key = options.layer or first_key(infons, _LABEL_INFONS) or "type"
        if others := ", ".join(name for name in infons if name != key):
            note("skipped", "other infons of a mention (see --layer)", location, others)
        fragments = []
        for place in _children(annotation, "locations", location):
            start = expect_offset(place.get("offset"), location)
            fragments.append((start, start + expect_offset(place.get("length"), location)))
        # No rule says how the text of several locations is joined.
        quote = str(annotation.get("text") or "") if len(fragments) == 1 else ""
        if fragments:
            label = str(infons.get(key) or "").strip()
            yield Claim(tuple(fragments), label, location, quote or None)
        else:
            note("skipped", "BioC annotation without a location", location)
