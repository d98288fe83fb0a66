"""Label Studio's JSON and JSON-MIN exports."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ...errors import InputError, Location
from ...records import Record
from ..checks.annotators import UNNAMED, Versions, reconcile
from ..checks.claims import Claim
from ..io.json_items import JsonObject, expect_list, expect_object, first_key, read_items
from ..io.source import Source
from ..options import ReadOptions
from .json_fields import describe_record, holds_spans, parse_span

_BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time")


def recognises(item: JsonObject) -> bool:
    if "spans" in item:
        return False
    if isinstance(item.get("data"), dict) or "annotation_id" in item:
        return True
    return any(holds_spans(value) and "labels" in value[0] for value in item.values())


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    # JSON-MIN repeats a task for each of its annotations.
    for _, group in groupby(read_items(source), key=lambda entry: _task_identity(entry[1])):
        rows = list(group)
        location, task = rows[0]
        if isinstance(task.get("data"), dict):
            fields = task["data"]
            versions = _full_versions(task, location, options)
        else:
            fields = {k: v for k, v in task.items() if k not in _BOOKKEEPING and not holds_spans(v)}
            versions = _minimal_versions(rows, options)
        key = _text_key(fields, versions, location)
        record = Record(fields[key], location=location)
        describe_record(record, {"id": task.get("id"), **fields}, {key}, options)
        yield reconcile(record, versions, options)


def _task_identity(item: JsonObject) -> object:
    if "id" not in item or "annotation_id" not in item:
        return object()
    return {k: v for k, v in item.items() if k == "id" or (isinstance(v, str) and k == "text")}


def _full_versions(task: JsonObject, location: Location, options: ReadOptions) -> Versions:
    note = options.report.note
    key = first_key(task, ("annotations", "completions"))
    entries = expect_list(task[key], f'"{key}"', location) if key else []
    annotations = [expect_object(entry, "an annotation", location) for entry in entries]
    if task.get("predictions") and not annotations:
        note("skipped", "predictions on a task that nobody annotated", location)
    versions: Versions = {}
    for annotation in sorted(annotations, key=lambda entry: not entry.get("ground_truth")):
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            note("skipped", "cancelled annotation", location)
            continue
        claims = []
        for entry in expect_list(annotation.get("result") or [], '"result"', location):
            result = expect_object(entry, "a result", location)
            kind = str(result.get("type", "labels"))
            claims += _claims(result.get("value"), kind, location, options)
        _add_version(versions, annotation.get("completed_by"), claims)
    return versions


def _minimal_versions(rows: list[tuple[Location, JsonObject]], options: ReadOptions) -> Versions:
    versions: Versions = {}
    for location, row in rows:
        values = [value for spans in row.values() if holds_spans(spans) for value in spans]
        claims = [claim for value in values for claim in _claims(value, "other", location, options)]
        if claims or row.get("annotation_id") not in (None, ""):
            _add_version(versions, row.get("annotator"), claims)
    return versions


def _add_version(versions: Versions, annotator: Any, claims: list[Claim]) -> None:
    if isinstance(annotator, dict):
        annotator = annotator.get("email") or annotator.get("id")
    name = UNNAMED if annotator is None else str(annotator)
    versions[f"{name} ({len(versions) + 1})" if name in versions else name] = claims


def _claims(value: Any, kind: str, location: Location, options: ReadOptions) -> list[Claim]:
    if isinstance(value, dict) and "start" in value and "startOffset" not in value:
        if "labels" in value:
            return parse_span(value, location).claims(location)
        if isinstance(paths := value.get("taxonomy"), list):
            labels = [
                "/".join(map(str, expect_list(p, "a taxonomy path", location))) for p in paths
            ]
            return parse_span({**value, "labels": labels}, location).claims(location)
    options.report.note("skipped", f'result of type "{kind}" that is no span of text', location)
    return []


def _text_key(fields: JsonObject, versions: Versions, location: Location) -> str:
    """The export does not say which field was shown, so take the one that the quotes are from."""
    texts = {key: value for key, value in fields.items() if isinstance(value, str)}
    if not texts:
        raise InputError("the task has no text. Export a project that labels text.", location)
    quotes = [claim.quote for claims in versions.values() for claim in claims if claim.quote][:20]
    return max(
        texts,
        key=lambda key: (
            sum(quote in texts[key] for quote in quotes),
            key == "text",
            len(texts[key]),
        ),
    )
