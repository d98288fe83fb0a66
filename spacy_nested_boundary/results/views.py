"""Show a Doc's nested mentions, in HTML or in one line of text."""

from typing import TYPE_CHECKING

from ..errors import InputError
from ..records import DEFAULT_SPANS_KEY, Mention
from .brackets import insert_brackets
from .confidences import distinct_mentions, was_predicted
from .diagram import STYLE, Bar, draw

# The command line imports this package, and starts without spaCy where it can.
if TYPE_CHECKING:
    from spacy.tokens import Doc

__all__ = ["bracket", "render"]

_COLOURS = 12  # As many as diagram.css defines.
_COLOUR_SEED = 3722  # With this one, the labels of the usual corpora do not share colours.


class _Html(str):
    """A string that notebooks and template engines take as markup."""

    def _repr_html_(self) -> str:
        return str(self)

    __html__ = _repr_html_


def render(
    doc: "Doc",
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


def bracket(doc: "Doc", *, spans_key: str = DEFAULT_SPANS_KEY, scores: bool = False) -> str:
    """Give the text on one line, as in `the [ORG Bank of [LOC England]]`.

    Mentions that cross are numbered at both ends: `[LOC#1 New [ORG#2 York #1] Times #2]`.
    """
    return insert_brackets(doc.text, _bars(doc, spans_key, scores))


def _bars(doc: "Doc", spans_key: str, scores: bool) -> list[Bar]:
    mentions = distinct_mentions(doc, spans_key)
    has_none = mentions and all(score is None for _, score in mentions)
    if scores and has_none and not was_predicted(doc, spans_key):
        group = doc.spans[spans_key]
        raise InputError(
            f"span group {spans_key!r} has {len(group)} spans and "
            f"{len(group.attrs.get('scores', ()))} confidences in attrs['scores']. "
            "Leave scores off for gold spans."
        )
    return [
        mention_bar(Mention(span.start_char, span.end_char, span.label_, score if scores else None))
        for span, score in mentions
    ]


def mention_bar(mention: Mention) -> Bar:
    """A bar in its label's colour, captioned with the confidence if there is one."""
    start, end, label, score = mention
    caption = label if score is None else f"{label}:{score:.2f}"
    return Bar(start, end, caption, {"data-colour": str(_colour(label))})


def _colour(label: str) -> int:
    """A label has the same colour in every Doc."""
    from spacy.strings import hash_string  # type: ignore[attr-defined]

    return hash_string(f"{_COLOUR_SEED}{label}") % _COLOURS
