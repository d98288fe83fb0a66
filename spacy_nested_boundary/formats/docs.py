"""Records to spaCy docs, and back."""

import math
from bisect import bisect_left
from itertools import pairwise
from typing import Any

import numpy
import spacy
from spacy.attrs import IDX, LENGTH, SENT_START
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import get_words_and_spaces

from ..errors import InputError
from ..records import DEFAULT_SPANS_KEY, Mention, Record
from ..results.confidences import find_confidences, store_confidences
from ..tokenizer import create_fine_tokenizer
from .checks.alignment import Misaligned, align
from .checks.mentions import reading_order
from .report import Report


def record_to_doc(
    record: Record,
    nlp: Language,
    *,
    spans_key: str = DEFAULT_SPANS_KEY,
    misaligned: Misaligned = "split",
    report: Report | None = None,
) -> Doc:
    """A doc with the record's exact text, in its own tokens or else in those of `nlp`.

    A mention that cuts a token splits it, unless `misaligned` is "expand", "drop" or "fail".
    """
    _check_mentions(record)
    tokenized = None if record.tokens is not None else tokenize(record, nlp)
    tokens = (record.tokens or []) if tokenized is None else word_offsets(tokenized, record.text)
    record = align(record, tokens, misaligned, report or Report())
    words, spaces = words_and_spaces(record)
    if tokenized is not None and words == [token.text for token in tokenized]:
        doc = tokenized
    else:
        doc = Doc(nlp.vocab, words=words, spaces=spaces)
        if tokenized is not None:
            _copy_norms(tokenized, doc)
    starts = [token.idx for token in doc]
    if record.sentence_starts is not None and starts:
        flags = numpy.full(len(doc) + 1, -1, dtype="int64")
        flags[[0, *(bisect_left(starts, start) for start in record.sentence_starts)]] = 1
        column: Any = flags[:-1].astype("uint64")
        doc.from_array([SENT_START], column)
    if record.mentions is not None:
        spans = [
            Span(doc, bisect_left(starts, start), bisect_left(starts, end), label)
            for start, end, label, _ in record.mentions
        ]
        doc.spans[spans_key] = SpanGroup(doc, name=spans_key, spans=spans, attrs=_attrs(record))
        if "scores" in doc.spans[spans_key].attrs:
            store_confidences(doc, spans_key, spans, doc.spans[spans_key].attrs["scores"].tolist())
    if record.id is not None:
        doc.user_data["id"] = record.id
    if record.meta:
        doc.user_data["meta"] = record.meta
    return doc


def doc_to_record(doc: Doc, *, spans_key: str = DEFAULT_SPANS_KEY) -> Record:
    """The doc's text, tokens other than white space, sentence starts, spans, id and meta."""
    text = doc.text
    record = Record(text, tokens=word_offsets(doc, text))
    # spaCy calls any doc of one token sentence-annotated.
    if len(doc) > 1 and doc.has_annotation("SENT_START"):
        record.sentence_starts = [sentence.start_char for sentence in doc.sents]
    if spans_key in doc.spans:
        group = doc.spans[spans_key]
        record.mentions = doc_mentions(doc, spans_key)
        if group.attrs.get("annotated_labels") is not None:
            record.annotated_labels = list(group.attrs["annotated_labels"])
    # Keys that are tuples belong to extension attributes.
    for key, value in doc.user_data.items():
        if key == "id" and type(value) in (str, int):
            record.id = value
        elif key == "meta" and isinstance(value, dict):
            record.meta.update(_plain(value))
        elif isinstance(key, str):
            record.meta.setdefault(key, _plain(value))
    return record


def doc_mentions(doc: Doc, spans_key: str) -> list[Mention]:
    """A span group in reading order, with its confidences and any repeats."""
    spans = list(doc.spans[spans_key])
    mentions = [
        Mention(span.start_char, span.end_char, span.label_, shortest_decimal(score))
        for span, score in zip(spans, find_confidences(doc, spans_key, spans), strict=True)
    ]
    return sorted(mentions, key=reading_order)


def blank_pipeline(lang: str, *, fine: bool) -> Language:
    """A pipeline that only tokenizes, as the language does or with the finer tokenizer."""
    try:
        nlp = spacy.blank(lang)
    except ImportError as error:
        raise InputError(
            f"spaCy cannot load the language {lang!r}. Pass a code such as --lang en, or xx for "
            f"any language. {str(error).splitlines()[0]}"
        ) from None
    if fine:
        nlp.tokenizer = create_fine_tokenizer()(nlp)
    return nlp


def token_offsets(doc: Doc) -> numpy.ndarray:
    """(tokens, 2) the start and end of each token, in characters."""
    return doc.to_array([IDX, LENGTH]).astype("int64").cumsum(axis=1)


def word_offsets(doc: Doc, text: str | None = None) -> list[tuple[int, int]]:
    """The start and end of each token that is not white space. `text` saves joining the doc's."""
    text = doc.text if text is None else text
    # `is_space` is unset in a bare Vocab.
    return [(a, b) for a, b in token_offsets(doc).tolist() if not text[a:b].isspace()]


def _check_mentions(record: Record) -> None:
    for start, end, label, _ in record.mentions or ():
        if not 0 <= start < end <= len(record.text):
            raise InputError(
                f"the {label} mention at {start}-{end} is empty or lies outside a text of "
                f"{len(record.text):,} characters. Correct its offsets.",
                record.location,
            )


def tokenize(record: Record, nlp: Language) -> Doc:
    """A doc of the record's exact text, in the tokens of `nlp`."""
    doc = nlp.tokenizer(record.text)
    if doc.text == record.text:
        return doc
    # Some tokenizers, such as the Korean one, change white space: find their words in the text.
    words = [token.text for token in doc if not token.text.isspace()]
    try:
        words, spaces = get_words_and_spaces(words, record.text)
    except ValueError:
        raise InputError(
            "the tokenizer changes the text, so offsets would not hold. Use another tokenizer.",
            record.location,
        ) from None
    return Doc(nlp.vocab, words=words, spaces=spaces)


def words_and_spaces(record: Record) -> tuple[list[str], list[bool]]:
    """Cut the whole text up as spaCy does: one space trails a token, and more make a token."""
    text, tokens = record.text, record.tokens or []
    mention_starts = {mention.start for mention in record.mentions or ()}
    mention_ends = {mention.end for mention in record.mentions or ()}
    token_starts = {start for start, _ in tokens}
    edges = {0, len(text), *token_starts, *(end for _, end in tokens)}
    words: list[str] = []
    spaces: list[bool] = []
    for start, end in pairwise(sorted(edges | mention_starts | mention_ends)):
        is_gap = start not in token_starts and text[start] == " "
        is_free = start not in mention_starts and start + 1 not in mention_ends
        if is_gap and is_free and spaces and not spaces[-1]:
            spaces[-1] = True
            start += 1
        if start < end:
            words.append(text[start:end])
            spaces.append(False)
    return words, spaces


def _copy_norms(tokenized: Doc, doc: Doc) -> None:
    """Tokenizer exceptions set norms, such as "not" for "n't", which a model will see later."""
    norms = {(token.idx, len(token)): token.norm_ for token in tokenized}
    for token in doc:
        if (token.idx, len(token)) in norms:
            token.norm_ = norms[token.idx, len(token)]


def _attrs(record: Record) -> dict[str, Any]:
    attrs: dict[str, Any] = {}
    scores = [mention.score for mention in record.mentions or ()]
    if any(score is not None for score in scores):
        attrs["scores"] = numpy.array([math.nan if s is None else s for s in scores], "float32")
    if record.annotated_labels is not None:
        attrs["annotated_labels"] = list(record.annotated_labels)
    return attrs


def shortest_decimal(score: float | None) -> float | None:
    """The shortest decimal that gives the same float32: 0.9, not 0.8999999761581421."""
    return None if score is None else float(str(numpy.float32(score)))


def _plain(value: Any) -> Any:
    """The value as JSON would hold it; DocBin gives lists back as tuples."""
    if isinstance(value, dict):
        return {str(key): _plain(child) for key, child in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(child) for child in value]
    if isinstance(value, numpy.ndarray | numpy.generic):
        return value.tolist()
    return value if value is None or isinstance(value, str | int | float) else repr(value)
