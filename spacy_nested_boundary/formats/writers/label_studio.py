"""Label Studio's tasks, with the mentions as predictions, and a labelling config to match."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from xml.sax.saxutils import quoteattr

from ...records import Record
from ..io.source import without_gz
from ..report import Report
from .opening import open_text

MODEL_VERSION = "spacy-nested"
_RESERVED_KEYS = ("text", "id", "meta", "annotated_labels")
_CONFIG = """<View>
  <Labels name="label" toName="text">
{labels}
  </Labels>
  <Text name="text" value="$text"/>
</View>
"""


class LabelTag(NamedTuple):
    control: str  # The name of the `Labels` tag that holds it.
    value: str


def config_path(tasks: Path) -> Path:
    return tasks.with_name(f"{PurePath(without_gz(tasks.name)).stem}.label-config.xml")


def labelling_config(labels: Iterable[str]) -> str:
    lines = (f"    <Label value={quoteattr(label)}/>" for label in sorted(labels))
    return _CONFIG.format(labels="\n".join(lines))


def prediction(
    record: Record, *, to_name: str = "text", tags: Mapping[str, LabelTag] | None = None
) -> dict[str, Any]:
    """The mentions for the `Text` tag named `to_name`; with `tags`, those whose label has one."""
    mentions = [m for m in record.mentions or () if tags is None or m.label in tags]
    results = []
    for number, (start, end, label, score) in enumerate(mentions, 1):
        tag = LabelTag("label", label) if tags is None else tags[label]
        value = {"start": start, "end": end, "text": record.text[start:end], "labels": [tag.value]}
        result = {
            "id": f"m{number}",
            "from_name": tag.control,
            "to_name": to_name,
            "type": "labels",
        }
        results.append({**result, "value": value, **({} if score is None else {"score": score})})
    scores = [mention.score for mention in mentions if mention.score is not None]
    # The least sure mention, so that sorting tasks by score brings up those that need a look.
    overall = {"score": min(scores)} if scores else {}
    return {"model_version": MODEL_VERSION, **overall, "result": results}


def write(records: Iterable[Record], path: Path, labels: Iterable[str], report: Report) -> None:
    """The config offers `labels`, and any others that the records use."""
    offered = set(labels)
    with open_text(path) as file:
        file.write("[")
        for number, record in enumerate(records):
            offered.update(mention.label for mention in record.mentions or ())
            file.write(f"{',' if number else ''}\n{json.dumps(_task(record), ensure_ascii=False)}")
        file.write("\n]\n")
    config = config_path(path)
    if not offered:
        report.note("assumed", f"the label ENTITY; put your own in {config.name}", None)
    with open_text(config) as file:
        file.write(labelling_config(offered or ["ENTITY"]))


def _task(record: Record) -> dict[str, Any]:
    data: dict[str, Any] = {"text": record.text}
    if record.id is not None:
        data["id"] = record.id
    for key, value in record.meta.items():
        # Label Studio can sort and filter by the plain fields.
        is_plain = isinstance(value, str | int | float) and key not in _RESERVED_KEYS
        (data if is_plain else data.setdefault("meta", {}))[key] = value
    if record.annotated_labels is not None:
        data["annotated_labels"] = record.annotated_labels
    return {"data": data} | (
        {} if record.mentions is None else {"predictions": [prediction(record)]}
    )
