"""How many gold mentions a tokenizer, and each head on its tokens, could return at best."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable

from ..records import Mention
from ..windows import default_head_windowing

MAX_MENTION_TOKENS = 160
TOKENIZER = "any head"
DEFAULT_HEAD = "default head"
ZHENG = "Zheng et al."
BONINGKNIFE = "BoningKnife"
HEADS = (DEFAULT_HEAD, ZHENG, BONINGKNIFE)

_WINDOWING = default_head_windowing(MAX_MENTION_TOKENS)


def measure_reach(
    mentions: Iterable[Mention], tokens: list[tuple[int, int]]
) -> tuple[Counter[str], list[Mention]]:
    """The mentions within reach of each head, and those that do not fit the tokens at all."""
    index_of_start = {start: index for index, (start, _) in enumerate(tokens)}
    index_of_end = {end: index for index, (_, end) in enumerate(tokens)}
    # The number of labels on each span, by its first and last token.
    spans: Counter[tuple[int, int]] = Counter()
    cut = []
    for mention in mentions:
        if mention.start in index_of_start and mention.end in index_of_end:
            spans[index_of_start[mention.start], index_of_end[mention.end]] += 1
        else:
            cut.append(mention)
    beginnings = {first for first, _ in spans}
    reached = Counter({TOKENIZER: spans.total()})
    for (first, last), labels in spans.items():
        is_short = last - first < MAX_MENTION_TOKENS
        if is_short or _fits_a_window(first, last, len(tokens)):
            reached[DEFAULT_HEAD] += labels
        # B wins where a token both begins and ends mentions, and B pairs only with itself or an E.
        reached[ZHENG] += first == last or last not in beginnings
        reached[BONINGKNIFE] += is_short
    return reached, cut


def _fits_a_window(first: int, last: int, length: int) -> bool:
    windows = _WINDOWING.cut([length])
    return bool(last < windows.end[bisect_right(windows.own_start.tolist(), first) - 1])
