"""Tell a text that has been annotated already, however it was cut, spaced or tokenized since."""

import re
from collections.abc import Iterable

# Each character is a word in the scripts that put no spaces between words.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|[^\W_]+")
_RUN = 5
# A text with more known words than this, and than new ones, is no longer worth a look.
_MANY_WORDS = 20


def spelling(text: str) -> str:
    """The text without what a tokenizer or an annotation tool might change."""
    return "".join(text.casefold().split())


class KnownTexts:
    def __init__(self, texts: Iterable[str]) -> None:
        self._whole: set[int] = set()
        self._runs: set[int] = set()
        for text in texts:
            self._whole.update(hash(spelling(part)) for part in (text, *text.splitlines()))
            self._runs.update(_runs(_WORD.findall(text.casefold())))

    def has_whole(self, text: str) -> bool:
        return hash(spelling(text)) in self._whole

    def has(self, text: str) -> bool:
        if not self._whole:
            return False
        words = _WORD.findall(text.casefold())
        starts = (index for index, run in enumerate(_runs(words)) if run in self._runs)
        known = len({index for start in starts for index in range(start, start + _RUN)})
        is_covered = 0 < known == len(words) or known > max(_MANY_WORDS, len(words) / 2)
        return is_covered or self.has_whole(text)


def _runs(words: list[str]) -> list[int]:
    return [hash(tuple(words[start : start + _RUN])) for start in range(len(words) - _RUN + 1)]
