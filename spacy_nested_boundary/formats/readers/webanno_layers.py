"""The header of a WebAnno TSV file, and which of its columns hold entity labels."""

import re
from typing import NamedTuple

from ...errors import InputError, Location

_BUILT_IN = ("de.tudarmstadt.ukp.dkpro.core.api.", "org.dkpro.core.api.")
_LABEL_FEATURES = ("value", "label", "type", "type_", "category", "tag")
_IDENTIFIER = re.compile(r"(?i:identifier|comment|(^|_)id$)|[a-z](Id|ID)$")


class Layer(NamedTuple):
    is_span: bool
    type: str
    features: list[str]
    # Counted from the first column after the token.
    first_column: int

    @property
    def name(self) -> str:
        return self.type.rpartition(".")[2]

    @property
    def end_column(self) -> int:
        """A layer without features still has a column, to mark where it is."""
        return self.first_column + max(1, len(self.features))


def parse_layer(line: str, earlier: list[Layer]) -> Layer:
    kind, _, description = line.strip().partition("=")
    name, *features = description.split("|")
    first_column = earlier[-1].end_column if earlier else 0
    return Layer(kind == "#T_SP", name, [feature for feature in features if feature], first_column)


def label_columns(layers: list[Layer], choice: str | None, location: Location) -> dict[int, Layer]:
    """The columns to read: that of `choice`, or one for each layer that may hold entities."""
    spans = [layer for layer in layers if layer.is_span]
    if choice is None:
        named = [
            layer
            for layer in spans
            if re.search("(?i:entit)|NER", layer.name) or ".ner.type." in layer.type
        ]
        custom = [layer for layer in spans if not layer.type.startswith(_BUILT_IN)]
        return {_label_column(layer): layer for layer in named or custom}
    options = {}
    for layer in spans:
        options[layer.name] = {_label_column(layer): layer}
        for column, feature in enumerate(layer.features, layer.first_column):
            options[f"{layer.name}.{feature}"] = {column: layer}
    if choice in options:
        return options[choice]
    # An export lists only the layers that its document uses.
    if any(layer.name == choice.partition(".")[0] for layer in spans):
        raise InputError(
            f"there is no layer {choice!r}. Pass --layer with one of: {', '.join(options)}.",
            location,
        )
    return {}


def _label_column(layer: Layer) -> int:
    def rank(index: int) -> tuple[bool, bool, bool]:
        feature = layer.features[index]
        # A slot takes two columns, headed ROLE_... and the type that it points at.
        is_slot = feature.startswith("ROLE_") or "." in feature
        return is_slot, feature.lower() not in _LABEL_FEATURES, bool(_IDENTIFIER.search(feature))

    return layer.first_column + min(range(len(layer.features)), key=rank, default=0)
