"""Spans that count tokens, with ends that are inclusive in some corpora and not in others."""

from collections.abc import Iterable
from functools import partial
from itertools import islice

from ...errors import Location
from ..checks.claims import Claim, Stretch
from ..checks.conventions import place_on_tokens
from ..checks.offsets import same_text
from ..options import ReadOptions, TokenEnds
from .json_fields import SpanFields

_SAMPLE_SPANS = 20_000
_ENOUGH_EVIDENCE = 50


def has_inclusive_ends(
    spans: Iterable[tuple[SpanFields, list[str], Location]], usual: TokenEnds, options: ReadOptions
) -> bool:
    """Count the spans that make sense one way only, given the words of their sentences."""
    if options.token_ends:
        return options.token_ends == "inclusive"
    inclusive = exclusive = single_tokens = 0
    first = None
    for (start, end, _, quote, _), words, location in islice(spans, _SAMPLE_SPANS):
        first = first or location
        if quote is None:
            inclusive += start == end
            exclusive += end == len(words)
            single_tokens += end == start + 1
        else:
            inclusive += end < len(words) and same_text(" ".join(words[start : end + 1]), quote)
            exclusive += same_text(" ".join(words[start:end]), quote)
        if max(inclusive, exclusive) >= _ENOUGH_EVIDENCE:
            break
    # A corpus with many two-token mentions and no one-token mention is not believable.
    if single_tokens >= _ENOUGH_EVIDENCE and not inclusive:
        exclusive += 1
    ends = (
        usual if inclusive == exclusive else "inclusive" if inclusive > exclusive else "exclusive"
    )
    if first and (inclusive == exclusive or ends != usual):
        options.report.note("assumed", f"{ends} token ends (see --token-ends)", first)
    return ends == "inclusive"


def token_claims(
    span: SpanFields,
    is_inclusive: bool,
    places: list[Stretch],
    location: Location,
    options: ReadOptions,
) -> list[Claim]:
    place = partial(place_on_tokens, places=places, options=options, is_inclusive=is_inclusive)
    return [placed for claim in span.claims(location) for placed in place(claim)]
