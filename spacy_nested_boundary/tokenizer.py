"""A tokenizer that lets a mention begin or end at any punctuation mark."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import groupby

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.util import registry

# Scripts written without spaces, where a character is the only safe unit:
# Thai and Lao, Myanmar, Khmer, kana, and the CJK ideographs.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff"
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)


def _combining_marks() -> str:
    """A character class of the marks, such as accents and vowel signs, that `\\w` leaves out."""
    ranges = []
    for is_mark, run in groupby(
        map(chr, range(0x10000)), lambda char: unicodedata.category(char)[0] == "M"
    ):
        if is_mark:
            chars = list(run)
            ranges.append(f"{chars[0]}-{chars[-1]}")
    return "".join(ranges)


@cache
def split_points() -> re.Pattern[str]:
    marks = _combining_marks()
    alone = rf"(?:[^\w\s{marks}]|[_{_UNSPACED}])"
    # Empty matches: spaCy splits there, in one pass, and needs no prefix or suffix rules.
    return re.compile(rf"(?:(?<={alone})|(?={alone}))(?![{marks}])")


@registry.tokenizers("spacy-nested-boundary.FineTokenizer.v1")
def create_fine_tokenizer() -> Callable[[Language], Tokenizer]:
    """Split at whitespace and around every symbol, so `IL-2` and `IL - 2` give the same tokens."""
    return _fine_tokenizer


def _fine_tokenizer(nlp: Language) -> Tokenizer:
    return Tokenizer(nlp.vocab, infix_finditer=split_points().finditer)
