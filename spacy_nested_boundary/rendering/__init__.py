"""Show a Doc's nested mentions, in HTML or in one line of text."""

from collections.abc import Iterable
from zlib import crc32

from spacy.tokens import Doc

from ..errors import InputError
from ..records import DEFAULT_SPANS_KEY
from .brackets import insert_brackets
from .diagram import STYLE, Bar, draw

__all__ = ["bracket", "render"]

_COLOURS = 8  # As many as diagram.css defines.


class _Html(str):
    """A string that notebooks and template engines take as markup."""

    def _repr_html_(self) -> str:
        return str(self)

    __html__ = _repr_html_


def render(
    doc: Doc,
    *,
    spans_key: str = DEFAULT_SPANS_KEY,
    scores: bool = False,
    width: int = 90,
    page: bool = False,
) -> str:
    """Draw each mention as a bar under its words. A notebook displays the returned HTML.

    `scores` adds confidences to the labels, `width` is the length of a line in characters, and
    `page` gives a whole document in place of a fragment.
    """
    if width < 1:
        raise InputError(f"width is {width}; give the length of a line in characters, such as 90.")
    markup = f"<style>{STYLE}</style>"
    markup += draw(doc.text, below=_bars(doc, spans_key, scores), width=width)
    if page:
        markup = f'<!DOCTYPE html><meta charset="utf-8"><title>Nested mentions</title>{markup}'
    return _Html(markup)


def bracket(doc: Doc, *, spans_key: str = DEFAULT_SPANS_KEY, scores: bool = False) -> str:
    """Give the text on one line, as in `the [ORG Bank of [LOC England]]`.

    Mentions that cross are numbered at both ends: `[LOC#1 New [ORG#2 York #1] Times #2]`.
    """
    return insert_brackets(doc.text, _bars(doc, spans_key, scores))


def _bars(doc: Doc, spans_key: str, scores: bool) -> list[Bar]:
    if spans_key not in doc.spans:
        raise InputError(
            f"the Doc has no span group {spans_key!r}; it has {list(doc.spans) or 'none'}. "
            "Run a trained pipeline on the text, or pass spans_key."
        )
    group = doc.spans[spans_key]
    captions = [span.label_ for span in group]
    colours = _assign_colours(captions)
    if scores:
        confidences = group.attrs.get("scores", [])
        if len(confidences) != len(group):
            raise InputError(
                f"span group {spans_key!r} has {len(group)} spans and {len(confidences)} "
                "confidences in attrs['scores']. Leave scores off for gold or edited spans."
            )
        captions = [f"{c}:{float(p):.2f}" for c, p in zip(captions, confidences, strict=True)]
    return [
        Bar(span.start_char, span.end_char, caption, {"data-colour": str(colours[span.label_])})
        for span, caption in zip(group, captions, strict=True)
    ]


def _assign_colours(labels: Iterable[str]) -> dict[str, int]:
    """A label keeps its colour from Doc to Doc, unless another label in the Doc has taken it."""
    colours: dict[str, int] = {}
    for label in sorted(set(labels)):
        colour = crc32(label.encode()) % _COLOURS
        while len(colours) < _COLOURS and colour in colours.values():
            colour = (colour + 1) % _COLOURS
        colours[label] = colour
    return colours
