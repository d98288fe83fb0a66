"""Keep only the mentions that a user wants, from a model that marks every noun phrase."""

from collections.abc import Callable
from typing import Literal

from spacy.tokens import Span, Token

from ..windows import SENTENCE_ENDS

Keep = Literal["all", "no_pronouns", "names"]

_ENGLISH_PRONOUNS = frozenset(
    """i me my mine myself we us our ours ourselves you your yours yourself yourselves ya y'all
    he him his himself she her hers herself it its itself they them their theirs themselves em 'em
    's s thou thee thy thine ye one oneself this that these those here there then who whom whose
    which what someone somebody something anyone anybody anything everyone everybody everything
    nobody nothing none""".split()  # noqa: SIM905
)
_OPENERS = SENTENCE_ENDS | frozenset(":\"“‘'([")


def is_kept(span: Span, keep: Keep, is_usually_capitalised: Callable[[str], bool]) -> bool:
    if keep == "names":
        return any(_is_name(token, is_usually_capitalised) for token in span)
    return keep == "all" or not _is_pronoun(span.text)


def _is_pronoun(text: str) -> bool:
    return text.lower().replace("’", "'") in _ENGLISH_PRONOUNS and text not in ("US", "IT", "WHO")


def _is_name(token: Token, is_usually_capitalised: Callable[[str], bool]) -> bool:
    if token.text == token.text.lower() or _is_pronoun(token.text):
        return False
    before = token.nbor(-1) if token.i else None
    # Any word has a capital at the start of a sentence.
    opens_sentence = before is None or before.text in _OPENERS or before.is_space
    return not (opens_sentence and token.is_title) or is_usually_capitalised(token.text)
