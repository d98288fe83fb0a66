"""Label Studio's spans on HTML, which name their nodes by XPath."""

from typing import Any

from ...errors import Location
from ..checks.claims import Claim, Stretch
from ..checks.offsets import same_text
from ..io.html_text import HtmlText
from ..io.json_items import JsonObject, expect_offset, first_key, first_value
from ..options import ReadOptions
from .json_fields import parse_labels

_LABEL_KEYS = ("labels", "hypertextlabels", "htmllabels")


def is_html_span(value: Any) -> bool:
    return (
        isinstance(value, dict) and "startOffset" in value and bool(first_key(value, _LABEL_KEYS))
    )


def html_claims(
    value: JsonObject, page: HtmlText, location: Location, options: ReadOptions
) -> list[Claim]:
    quote = value.get("text") if isinstance(value.get("text"), str) else None
    stretches = [page.to_text_offsets(*found) for found in _browser_offsets(value, page, location)]
    if not stretches:
        options.reject_mention(f"the HTML has no node {value.get('start')}", location)
        return []
    # A browser repairs HTML in ways of its own, so the quote has the last word.
    fitting = (s for s in stretches if quote and same_text(page.text[slice(*s)], quote))
    labels = parse_labels({"label": first_value(value, _LABEL_KEYS)}, location)
    stretch = next(fitting, stretches[0])
    return [Claim((stretch,), label, location, quote or None) for label in labels]


def _browser_offsets(value: JsonObject, page: HtmlText, location: Location) -> list[Stretch]:
    found = []
    first, last = (page.node_start(str(value.get(edge))) for edge in ("start", "end"))
    if first is not None and last is not None:
        start, end = (expect_offset(value.get(k), location) for k in ("startOffset", "endOffset"))
        found.append((first + start, last + end))
    if isinstance(offsets := value.get("globalOffsets"), dict):
        start, end = (expect_offset(offsets.get(edge), location) for edge in ("start", "end"))
        found.append((start, end))
    return found
