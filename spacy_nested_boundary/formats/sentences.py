"""Records made from lists of words, and documents made from sentences."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, compress
from operator import add

from ..errors import Location
from ..records import Record
from .checks.claims import Stretch

# The key in a record's meta that names the document that a sentence came from.
DOCUMENT_KEY = "document"


def record_from_words(
    words: Iterable[str], location: Location, spaces: Sequence[bool] | None = None
) -> tuple[Record, list[Stretch]]:
    """A record of the words, and the place of each in it. By default a space follows each."""
    words = list(words)
    if spaces is None:
        text, steps = " ".join(words), [len(word) + 1 for word in words]
    else:
        pieces = [word + " " * space for word, space in zip(words, spaces, strict=True)]
        text, steps = "".join([*pieces[:-1], *words[-1:]]), [len(piece) for piece in pieces]
    starts = list(accumulate(steps, initial=0))
    places = list(zip(starts, map(add, starts, map(len, words)), strict=False))
    tokens = list(compress(places, map(str.strip, words)))
    return Record(text, tokens=tokens, location=location), places


def join_sentences(sentences: Sequence[Record], name: str | int) -> Record:
    """One document with sentence starts. A sentence's own id and meta go to `meta["sentences"]`."""
    document = Record(
        " ".join(sentence.text for sentence in sentences), id=name, location=sentences[0].location
    )
    mentions, tokens, starts, details = [], [], [], []
    shift = 0
    for sentence in sentences:
        starts += [shift + start for start in sentence.sentence_starts or [0]]
        tokens += [(start + shift, end + shift) for start, end in sentence.tokens or ()]
        mentions += [
            mention._replace(start=mention.start + shift, end=mention.end + shift)
            for mention in sentence.mentions or ()
        ]
        own = {key: value for key, value in sentence.meta.items() if key != DOCUMENT_KEY}
        details.append(own if sentence.id is None else {"id": sentence.id, **own})
        shift += len(sentence.text) + 1
    document.sentence_starts = starts
    document.annotated_labels = sentences[0].annotated_labels
    document.mentions = None if sentences[0].mentions is None else mentions
    document.tokens = None if sentences[0].tokens is None else tokens
    if any(details):
        document.meta["sentences"] = details
    return document
