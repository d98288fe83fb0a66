"""One plain spelling for the many ways in which a word can be typeset and tokenized."""

import re
import unicodedata
from functools import lru_cache

from .tokenizer import split_points

_PLAIN_MARKS = str.maketrans(
    {
        **dict.fromkeys("‐‑‒–−⁃", "-"),
        **dict.fromkeys("—―", "--"),
        **dict.fromkeys("‘’‚‛‹›ʼ′´`", "'"),
        **dict.fromkeys("“”„‟«»″", '"'),
        "⁄": "/",
    }
)
# Among other Greek letters it is part of a Greek word, and not a symbol.
_LONE_GREEK_LETTER = re.compile("(?<![Ά-ώἀ-ῼ])[Α-ΡΣ-Ωα-ω](?![Ά-ώἀ-ῼ])")


@lru_cache(maxsize=1 << 16)
def plain_words(token: str) -> tuple[str, ...]:
    """The words that a model reads for a token: `NF-κB` gives `NF`, `-` and `kappaB`.

    White space stays as it is, and a token of invisible characters gives none.
    """
    if (token.isascii() and token.isalnum()) or token.isspace():
        return (token,)
    # Marks go first too, as NFKC would turn an acute accent into a space.
    text = unicodedata.normalize("NFKC", token.translate(_PLAIN_MARKS)).translate(_PLAIN_MARKS)
    text = "".join(char for char in text if unicodedata.category(char) != "Cf")
    text = _LONE_GREEK_LETTER.sub(_letter_name, text)
    return tuple(word for part in text.split() for word in split_points().split(part) if word)


def _letter_name(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0]).split()[-1].lower().replace("lamda", "lambda")
    return name.capitalize() if letter[0].isupper() else name
