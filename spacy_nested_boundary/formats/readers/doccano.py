"""doccano's sequence labelling exports, old and new."""

from collections.abc import Iterator

from ...records import Record
from ..checks.annotators import UNNAMED, Versions, reconcile
from ..io.json_items import JsonObject
from ..io.source import Source
from ..options import ReadOptions
from .json_fields import span_list_key
from .json_objects import read_objects
from .span_jsonl import ItemParser

_BOOKKEEPING = ("annotation_approver", "comment_count")


def recognises(item: JsonObject) -> bool:
    if "Comments" in item or "annotation_approver" in item:
        return True
    key = span_list_key(item)
    if key in (None, "spans") or not item[key] or not isinstance(item[key], list):
        return False
    first = item[key][0]
    return "start_offset" in first if isinstance(first, dict) else key in ("label", "labels")


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    parser = ItemParser(options, from_browser=True)
    for location, item in read_objects(source, options):
        ignored = [*_BOOKKEEPING, *(key for key in ("Comments", "cats") if not item.get(key))]
        record, claims = parser.parse(item, location, ignored)
        versions: Versions = {UNNAMED: []} if claims == [] else {}
        for claim in claims or ():
            versions.setdefault(claim.annotator or UNNAMED, []).append(claim)
        if any(
            claim.label.isdecimal() and claim.label not in options.rename for claim in claims or ()
        ):
            options.report.note("assumed", "label numbers as names (see --rename)", location)
        yield reconcile(record, versions, options)
    parser.convention.judge()
