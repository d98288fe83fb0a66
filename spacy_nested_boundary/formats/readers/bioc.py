"""BioC, as XML or JSON. A document's passages are put together at their offsets."""

from collections.abc import Iterator
from typing import Any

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
    passages = _children(document, "passages", location)
    sentences = [s for passage in passages for s in _children(passage, "sentences", location)]
    parts = [
        part
        for passage in passages
        for part in (
            [passage] if passage.get("text") else _children(passage, "sentences", location)
        )
        if isinstance(part.get("text"), str)
    ]
    # A part starts at its offset, unless the one before it has not ended by then.
    pieces: list[str] = []
    placed: list[tuple[int, int, str]] = []
    length = 0
    for part in parts:
        offset = expect_offset(part.get("offset"), location)
        start = max(offset, length + bool(pieces))
        check_text_length(start + len(part["text"]), location)
        pieces += [" " * (start - length), part["text"]]
        placed.append((offset, start, part["text"]))
        length = start + len(part["text"])
    record = Record("".join(pieces), location=location)
    record.id = document["id"] if type(document.get("id")) in (str, int) else None
    if isinstance(document.get("infons"), dict):
        record.meta = {
            key: value for key, value in document["infons"].items() if isinstance(value, str)
        }
    claims: list[Claim] = []
    place_of = {id(part): place for part, place in zip(parts, placed, strict=True)}
    for passage in passages:
        for sentence in _children(passage, "sentences", location):
            place_of.setdefault(id(sentence), place_of.get(id(passage), (0, 0, record.text)))
    for holder in [document, *passages, *sentences]:
        offset, start, text = place_of.get(id(holder), (0, 0, record.text))
        own = [
            _claim(a, offset, location, options) for a in _children(holder, "annotations", location)
        ]
        # Each part is checked alone, because PubMed Central counts bytes from part to part.
        checked = check_offsets(text, [claim for claim in own if claim], options)
        claims += [claim.moved(start) for claim in checked]
        for _ in _children(holder, "relations", location):
            options.report.note("skipped", "BioC relation", location)
    record.mentions = clean_mentions(record.text, claims, options)
    return record


def _children(parent: JsonObject, key: str, location: Location) -> list[JsonObject]:
    entries = expect_list(parent.get(key) or [], f'"{key}"', location)
    return [expect_object(entry, f'an entry of "{key}"', location) for entry in entries]


def _claim(
    annotation: JsonObject, offset: int, location: Location, options: ReadOptions
) -> Claim | None:
    infons = expect_object(annotation.get("infons") or {}, '"infons"', location)
    key = options.layer or first_key(infons, _LABEL_INFONS) or "type"
    fragments = []
    for place in _children(annotation, "locations", location):
        start = expect_offset(place.get("offset"), location) - offset
        fragments.append((start, start + expect_offset(place.get("length"), location)))
    if not fragments:
        options.report.note("skipped", "BioC annotation without a location", location)
        return None
    if others := [name for name in infons if name != key]:
        options.report.note(
            "skipped", "other infons of a mention (see --layer)", location, ", ".join(others)
        )
    # No rule says how the text of several locations is joined.
    quote: Any = annotation.get("text") if len(fragments) == 1 else None
    label = str(infons.get(key) or "").strip()
    return Claim(
        tuple(fragments), label, location, quote if quote and isinstance(quote, str) else None
    )
