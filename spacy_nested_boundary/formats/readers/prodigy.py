"""Prodigy's `db-out` export. Only accepted answers count."""

from collections.abc import Iterator

from ...errors import InputError
from ...records import Record
from ..checks.annotators import UNNAMED, reconcile
from ..checks.claims import Claim
from ..io.json_items import JsonObject, first_key, show
from ..io.source import Source
from ..options import ReadOptions
from .json_objects import read_objects
from .span_jsonl import ItemParser

_ANSWERS = ("accept", "reject", "ignore")


def recognises(item: JsonObject) -> bool:
    return "_input_hash" in item or item.get("answer") in _ANSWERS


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    note = options.report.note
    # Answers to one text can lie anywhere in the file: by text, then annotator, then task.
    records: dict[str, Record] = {}
    answers: dict[str, dict[str, dict[str, list[Claim]]]] = {}
    parser = ItemParser(options, from_browser=True)
    for location, item in read_objects(source, options):
        if item.get("answer", "accept") not in _ANSWERS:
            raise InputError(
                f"the answer {show(item['answer'])} is not valid. "
                f"Make it one of: {', '.join(_ANSWERS)}.",
                location,
            )
        if not _is_accepted(item):
            note("skipped", f"example with the answer {show(item['answer'])}", location)
            continue
        if isinstance(spans := item.get("spans"), list):
            item["spans"] = [span for span in spans if _is_accepted(span)]
            for span in (span for span in spans if not _is_accepted(span)):
                note("skipped", "span that was not accepted", location, show(span))
        if item.get("_view_id") == "ner":
            note("assumed", "that a yes-or-no answer lists all of its text's mentions", location)
        ignored = [key for key in item if key.startswith("_")]
        record, claims = parser.parse(item, location, [*ignored, "answer", "versions"])
        records.setdefault(record.text, record)
        key = first_key(item, ("_annotator_id", "_session_id"))
        tasks = answers.setdefault(record.text, {}).setdefault(
            str(item[key]) if key else UNNAMED, {}
        )
        task = str(item.get("_task_hash", len(tasks)))
        if task in tasks:
            note("skipped", "earlier answer to the same task", location)
        elif tasks:
            note("merged", "one annotator's answers to the same text", location)
        # Prodigy leaves the key out where nothing was marked.
        tasks[task] = claims or []
    parser.convention.judge()
    for text, record in records.items():
        versions = {
            name: [claim for claims in tasks.values() for claim in claims]
            for name, tasks in answers[text].items()
        }
        yield reconcile(record, versions, options)


def _is_accepted(item: object) -> bool:
    return not isinstance(item, dict) or item.get("answer", "accept") == "accept"
