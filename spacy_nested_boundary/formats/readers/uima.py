"""A UIMA CAS as XMI or JSON, as INCEpTION and DKPro write it. A file is one document."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ...errors import InputError
from ...records import Record
from ..checks.claims import Claim
from ..checks.mentions import annotate
from ..io.extras import import_extra
from ..io.json_items import JsonObject
from ..io.source import Source
from ..io.xml_events import Event, checked_copy
from ..options import ReadOptions
from .webanno_layers import Layer, label_columns

_OWN_FEATURES = ("sofa", "begin", "end")
# Relations and links have offsets too.
_LINK_FEATURES = {"Governor", "Dependent", "referenceRelation"}
_BOOKKEEPING = re.compile(r"uima\.|.*\.(DocumentMetaData|CASMetadata|Token|Sentence|Paragraph)$")


def recognises(item: JsonObject) -> bool:
    return "%FEATURE_STRUCTURES" in item


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    cas, lines = _load(source)
    if not isinstance(cas.sofa_string, str):
        raise InputError("the CAS has no text in its first view. Export one that has.", source.at())
    by_type = defaultdict(list)
    for annotation in cas.select("uima.tcas.Annotation"):
        by_type[annotation.type.name].append(annotation)
    text = cas.sofa_string
    record = Record(text, id=source.key[: -len(source.suffix) or None], location=source.at())
    tokens = _stretches(by_type, "Token", len(text))
    record.tokens = [(start, end) for start, end in tokens if text[start:end].strip()] or None
    sentences = _stretches(by_type, "Sentence", len(text))
    record.sentence_starts = [start for start, _ in sentences] or None
    layers = _layers(by_type)
    columns = label_columns(layers, options.layer, source.at())
    claims = []
    for column, layer in columns.items():
        for annotation in by_type[layer.type]:
            features = layer.features[column - layer.first_column :]
            labels = _strings(annotation.get(features[0])) if features else [layer.name]
            # DKPro has a subtype for each class, and may leave the value out.
            is_subtype = ".ner.type." in layer.type and layer.name != "NamedEntity"
            stretch = (annotation.begin or 0, annotation.end or 0)
            location = source.at(lines.get(annotation.xmiID))
            for label in labels or [layer.name if is_subtype else ""]:
                claims.append(Claim((stretch,), label, location))
    for layer in (layer for layer in layers if layer not in columns.values()):
        options.report.note("skipped", f"layer {layer.name} (see --layer)", source.at())
    for _ in cas.views[1:]:
        options.report.note("skipped", "further view of a CAS", source.at())
    yield annotate(record, claims, options)


def _load(source: Source) -> tuple[Any, dict[int, int]]:
    """The CAS, and the line of each annotation in it."""
    cassis = import_extra("cassis", extra="xml", location=source.at())
    try:
        # It warns of each element that it passes over.
        with warnings.catch_warnings(action="ignore"):
            if source.head().lstrip().startswith("{"):
                return cassis.load_cas_from_json("".join(source.text_chunks()), lenient=True), {}
            with checked_copy(source, lambda event: True) as (file, starts):
                types = _type_system(starts, cassis.TypeSystem())
                cas = cassis.load_cas_from_xmi(file, types, lenient=True, trusted=True)
            ids = ((start.attributes.get("xmi:id", ""), start.line) for start in starts)
            return cas, {int(id): line for id, line in ids if id.isdecimal()}
    except InputError:
        raise
    # The library checks little, so damage surfaces as any exception.
    except Exception as error:
        raise InputError(
            f"this is not a valid UIMA CAS ({type(error).__name__}: {error}). Export it again.",
            source.at(),
        ) from None


def _type_system(starts: list[Event], types: Any) -> Any:
    """Declare each kind of annotation as the file uses it, so that no TypeSystem.xml is needed."""
    features: dict[str, dict[str, None]] = defaultdict(dict)
    for start in (start for start in starts if "end" in start.attributes):
        prefix, _, name = start.value.partition(":")
        package = starts[0].attributes[f"xmlns:{prefix}"].removeprefix("http:///")
        package = package.removesuffix("ecore").replace("/", ".").removeprefix("uima.noNamespace.")
        features[package + name] |= dict.fromkeys(start.attributes)
    # A list of values comes as child elements.
    lists = dict.fromkeys(start.value for start in starts if ":" not in start.value)
    for name, attributes in features.items():
        if not name.startswith("uima."):
            kind = types.create_type(name)
            for feature in attributes | lists:
                if feature not in _OWN_FEATURES and ":" not in feature:
                    types.create_feature(kind, feature, "uima.cas.String")
    return types


def _layers(by_type: dict[str, list[Any]]) -> list[Layer]:
    layers: list[Layer] = []
    for name, annotations in by_type.items():
        if not _BOOKKEEPING.match(name):
            declared = [feature.name for feature in annotations[0].type.all_features]
            used = [f for f in declared if any(map(_has_name, (a.get(f) for a in annotations)))]
            # A feature that no annotation has set is still there, and is no reason to use the name.
            used = used or ["value"] * (name.endswith(".NamedEntity") and "value" in declared)
            first_column = layers[-1].end_column if layers else 0
            layers.append(Layer(not _LINK_FEATURES & {*declared}, name, used, first_column))
    return layers


def _strings(value: Any) -> list[str]:
    """The values of a feature, which may have several."""
    values = getattr(value, "elements", value)
    values = values if isinstance(values, list) else [values]
    return [value.strip() for value in values if isinstance(value, str)]


def _has_name(value: Any) -> bool:
    """Without a type system, numbers, truth values and references look like strings."""
    return any(not re.fullmatch(r"[\d .-]*|true|false", string) for string in _strings(value))


def _stretches(by_type: dict[str, list[Any]], name: str, length: int) -> list[tuple[int, int]]:
    """The tokens or the sentences, or none where they overlap or do not fit the text."""
    annotations = [a for kind, found in by_type.items() if kind.endswith(f".{name}") for a in found]
    stretches = sorted({(a.begin or 0, a.end or 0) for a in annotations})
    edges = [0, *(edge for stretch in stretches for edge in stretch), length]
    return stretches if edges == sorted(edges) else []
