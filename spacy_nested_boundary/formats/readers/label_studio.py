"""Label Studio's JSON, JSON-MIN and CSV exports."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ...errors import InputError, Location
from ...records import Record
from ..checks.annotators import UNNAMED, reconcile
from ..checks.claims import Claim
from ..checks.conventions import OffsetConvention
from ..io.html_text import HtmlText
from ..io.json_items import JsonObject, expect_list, expect_object, first_key
from ..io.source import Source
from ..options import ReadOptions
from .json_fields import describe_record, holds_spans, parse_span
from .json_objects import read_objects
from .label_studio_html import html_claims, is_html_span
from .linked_texts import LinkedTexts

_BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time")

# Each annotator's results on one task: their kind, their value and their line.
_Results = dict[str, list[tuple[str, Any, Location]]]


def recognises(item: JsonObject) -> bool:
    if "spans" in item:
        return False
    if isinstance(item.get("data"), dict) or "annotation_id" in item:
        return True
    return any(
        holds_spans(value) and ("labels" in value[0] or is_html_span(value[0]))
        for value in item.values()
    )


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    convention, links = OffsetConvention(options, from_browser=True), LinkedTexts(options)
    # In a project on HTML, the tasks without mentions are HTML too.
    is_html = bool(re.search(r'"start"+:\s*"+\\?/', source.head()))
    objects = read_objects(source, options)
    # JSON-MIN repeats a task for each of its annotations.
    for _, group in groupby(objects, key=lambda entry: _task_identity(entry[1])):
        rows = list(group)
        location, task = rows[0]
        if isinstance(task.get("data"), dict):
            fields = task["data"]
            results = _full_versions(task, location, options)
        else:
            fields = {k: v for k, v in task.items() if k not in _BOOKKEEPING and not holds_spans(v)}
            results = _minimal_versions(rows)
        values = [v for found in results.values() for _, v, _ in found if isinstance(v, dict)]
        quotes = [value["text"] for value in values if isinstance(value.get("text"), str)]
        key = _text_key(fields, quotes, location, options)
        is_shown = any(quote in fields[key] for quote in quotes)
        is_marked = any("start" in value for value in values)
        text = links.resolve(fields[key], location, has_stray_mentions=is_marked and not is_shown)
        is_html = is_html or any(map(is_html_span, values))
        page = HtmlText(text) if is_html else None
        record = Record(text if page is None else page.text, location=location)
        describe_record(record, {"id": task.get("id"), **fields}, {key}, options, has_spans=True)
        versions = {}
        for name, found in results.items():
            claims = [claim for result in found for claim in _claims(*result, page, options)]
            versions[name] = convention.to_characters(record, claims)
        yield reconcile(record, versions, options)
    convention.judge()


def _task_identity(item: JsonObject) -> object:
    if "id" not in item or "annotation_id" not in item:
        return object()
    return {k: v for k, v in item.items() if k == "id" or (isinstance(v, str) and k == "text")}


def _full_versions(task: JsonObject, location: Location, options: ReadOptions) -> _Results:
    note = options.report.note
    key = first_key(task, ("annotations", "completions"))
    entries = expect_list(task[key], f'"{key}"', location) if key else []
    annotations = [expect_object(entry, "an annotation", location) for entry in entries]
    if key is None and (own := _own_prediction(task, location)) is not None:
        note("assumed", "predictions as the mentions of a task that was never imported", location)
        return {UNNAMED: own}
    if task.get("predictions") and not annotations:
        note("skipped", "predictions on a task that nobody annotated", location)
    versions: _Results = {}
    for annotation in sorted(annotations, key=lambda entry: not entry.get("ground_truth")):
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            note("skipped", "cancelled annotation", location)
            continue
        results = []
        for entry in expect_list(annotation.get("result") or [], '"result"', location):
            result = expect_object(entry, "a result", location)
            results.append((str(result.get("type", "labels")), result.get("value"), location))
        _add_version(versions, annotation.get("completed_by"), results)
    return versions


def _own_prediction(task: JsonObject, location: Location) -> list[Any] | None:
    """The results in a task that we wrote. An export always has a list of annotations."""
    match task.get("predictions"):
        case [{"model_version": "spacy-nested", "result": list(entries)}]:
            results = [expect_object(entry, "a result", location) for entry in entries]
            values = (expect_object(result.get("value"), "a value", location) for result in results)
            return [
                ("labels", {**value, "score": result.get("score")}, location)
                for result, value in zip(results, values, strict=True)
            ]
    return None


def _minimal_versions(rows: list[tuple[Location, JsonObject]]) -> _Results:
    versions: _Results = {}
    for location, row in rows:
        values = [value for spans in row.values() if holds_spans(spans) for value in spans]
        if values or row.get("annotation_id") not in (None, ""):
            _add_version(versions, row.get("annotator"), [("other", v, location) for v in values])
    return versions


def _add_version(versions: _Results, annotator: Any, results: list[Any]) -> None:
    if isinstance(annotator, dict):
        annotator = annotator.get("email") or annotator.get("id")
    name = UNNAMED if annotator is None else str(annotator)
    versions[f"{name} ({len(versions) + 1})" if name in versions else name] = results


def _claims(
    kind: str, value: Any, location: Location, page: HtmlText | None, options: ReadOptions
) -> list[Claim]:
    if page is not None and is_html_span(value):
        return html_claims(value, page, location, options)
    if isinstance(value, dict) and "start" in value and "startOffset" not in value:
        if "labels" in value:
            return parse_span(value, location).claims(location)
        if isinstance(paths := value.get("taxonomy"), list):
            labels = [
                "/".join(map(str, expect_list(p, "a taxonomy path", location))) for p in paths
            ]
            return parse_span({**value, "labels": labels}, location).claims(location)
    reason = f'result of type "{kind}" that is no span of text'
    if isinstance(value, dict) and "start" in value:
        options.report.lose_mention(reason, location)
    else:
        options.report.note("skipped", reason, location)
    return []


def _text_key(
    fields: JsonObject, quotes: list[str], location: Location, options: ReadOptions
) -> str:
    """The export does not say which field was shown, so take the one that the quotes are from."""
    texts = {key: value for key, value in fields.items() if isinstance(value, str)}
    if not texts:
        raise InputError("the task has no text. Export a project that labels text.", location)
    if options.text_column != "text" and options.text_column in texts:
        return options.text_column
    return max(
        texts,
        key=lambda key: (
            sum(quote in texts[key] for quote in quotes[:20] if quote),
            key == "text",
            len(texts[key]),
        ),
    )
