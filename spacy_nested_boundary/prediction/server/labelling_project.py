"""What a Label Studio project's labelling config says of its text and its labels."""

import logging
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

from ...errors import InputError
from ...formats.writers.label_studio import LabelTag, labelling_config

# Label Studio puts the lines of an uploaded text file under this key.
_UNNAMED_KEY = "$undefined$"


class LabellingProject:
    def __init__(self, config: Any, labels: Sequence[str]) -> None:
        """`labels` are the model's. Without a `config`, the one that we write is assumed."""
        root = _parse(config or labelling_config(labels))
        texts = {tag.get("name", ""): tag for tag in root.iter("Text")}
        controls = [tag for tag in root.iter("Labels") if tag.get("toName") in texts]
        if not controls:
            raise InputError(
                "the labelling config has no <Labels> tag for a <Text> tag. "
                "This server gives one that fits at /label-config.xml."
            )
        self.text_name = controls[0].get("toName", "")
        text = texts[self.text_name]
        if text.get("valueType", text.get("valuetype", "")).lower() == "url":
            raise InputError(
                "the project's tasks name their texts by URL, and this server fetches nothing. "
                'Import the texts themselves, and remove valueType="url".'
            )
        self._key = text.get("value", "").removeprefix("$")
        offered = _offered([tag for tag in controls if tag.get("toName") == self.text_name])
        by_any_case = {name.casefold(): tag for name, tag in offered.items()}
        matches = {
            label: offered.get(label) or by_any_case.get(label.casefold()) for label in labels
        }
        self.tags = {label: tag for label, tag in matches.items() if tag}
        self._missing = [label for label in labels if label not in self.tags]
        if not self.tags:
            raise InputError(
                f"the labelling config has none of the model's labels: {', '.join(labels)}. "
                "This server gives one that fits at /label-config.xml."
            )

    def warn_of_missing_labels(self) -> None:
        if self._missing:
            logging.getLogger(__name__).warning(
                "The project lacks these labels, so it gets no mentions of them: %s",
                ", ".join(self._missing),
            )

    def text_of(self, task: Any) -> str:
        data = task.get("data") if isinstance(task, dict) else None
        text = None
        if isinstance(data, dict):
            text = data.get(self._key, data.get(_UNNAMED_KEY))
        if text is None:
            text = data
            for step in self._key.split("."):
                text = text.get(step) if isinstance(text, dict) else None
        if not isinstance(text, str):
            raise InputError(f'each task needs a string under "{self._key}" in its "data".')
        return text


def _parse(config: Any) -> ElementTree.Element:
    if not isinstance(config, str) or "<!DOCTYPE" in config:
        raise InputError("the labelling config must be a string of XML, without a DOCTYPE.")
    try:
        return ElementTree.fromstring(config.strip())
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"the labelling config is not valid XML: {error}.") from None


def _offered(controls: list[ElementTree.Element]) -> dict[str, LabelTag]:
    """By each name that a model may use for it, where a label is and what a result calls it."""
    offered: dict[str, LabelTag] = {}
    for control in controls:
        for label in control.iter("Label"):
            value, alias = label.get("value", ""), label.get("alias")
            for name in (value, alias or value, *label.get("predicted_values", "").split(",")):
                offered.setdefault(name.strip(), LabelTag(control.get("name", ""), alias or value))
    return offered
