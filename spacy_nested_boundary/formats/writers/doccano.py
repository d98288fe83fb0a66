"""doccano's JSONL for sequence labelling."""

import json
from collections.abc import Iterable
from typing import TextIO

from ...records import Record
from ..report import Report
from .span_jsonl import record_to_dict


def write(records: Iterable[Record], file: TextIO, report: Report) -> None:
    for record in records:
        item = record_to_dict(record, tokens=False)
        # doccano wants the key on every line, and an empty list would mean no mentions.
        item["label"] = item.pop("spans", None) and [list(m[:3]) for m in record.mentions or ()]
        last_end = max((mention.end for mention in record.mentions or ()), default=0)
        if max(record.text[:last_end], default="") > "\uffff":
            reason = "that the doccano project counts grapheme clusters, as the text has emoji"
            report.note("assumed", reason, record.location)
        file.write(json.dumps(item, ensure_ascii=False) + "\n")
