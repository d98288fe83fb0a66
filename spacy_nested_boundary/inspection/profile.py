"""The counts of one corpus, taken in one pass."""

from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

from spacy.language import Language

from ..errors import Location
from ..formats.checks.alignment import cover_text
from ..formats.checks.claims import shorten
from ..formats.docs import tokenize
from ..nesting import places
from ..records import Mention, Record
from .reach import measure_reach

FINE = "fine"
STANDARD = "standard"
OWN = "data's own"


class Sighting(NamedTuple):
    location: Location | None
    annotation: int


@dataclass
class Profile:
    documents: int = 0
    unannotated: int = 0
    without_mentions: int = 0
    tokens: int = 0
    # The tokens and the mentions of each annotated document, in order.
    sizes: list[tuple[int, int]] = field(default_factory=list)
    labels: Counter[str] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)
    depths: Counter[int] = field(default_factory=Counter)
    inside_same_label: int = 0
    multi_label_spans: int = 0
    crossing_pairs: int = 0
    # By tokenization, then by head.
    reach: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    first_cut: dict[str, str] = field(default_factory=dict)
    has_own_tokens: bool = True
    # Every annotated document, under a digest of its text.
    texts: defaultdict[bytes, list[Sighting]] = field(default_factory=lambda: defaultdict(list))

    @property
    def mentions(self) -> int:
        return self.labels.total()

    @property
    def inner(self) -> int:
        return self.mentions - self.depths[1]


def profile_records(records: Iterable[Record], tokenizers: Mapping[str, Language]) -> Profile:
    """Lengths count a record's own tokens, or else those of the tokenizer named `FINE`."""
    profile = Profile()
    for record in records:
        tokenizations = {
            name: [(token.idx, token.idx + len(token)) for token in tokenize(record, nlp)]
            for name, nlp in tokenizers.items()
        }
        if record.tokens is None:
            profile.has_own_tokens = False
        else:
            tokenizations[OWN] = cover_text(record.text, record.tokens)
        tokens = tokenizations.get(OWN, tokenizations[FINE])
        profile.documents += 1
        profile.tokens += len(tokens)
        if record.mentions is None:
            profile.unannotated += 1
            continue
        profile.without_mentions += not record.mentions
        profile.sizes.append((len(tokens), len(record.mentions)))
        _count_lengths(profile, record.mentions, tokens)
        _count_nesting(profile, record.mentions)
        _count_reach(profile, record, tokenizations)
        _remember_text(profile, record)
    return profile


def _count_lengths(
    profile: Profile, mentions: list[Mention], tokens: list[tuple[int, int]]
) -> None:
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    for start, end, label, _ in mentions:
        profile.labels[label] += 1
        profile.lengths[bisect_left(starts, end) - bisect_right(ends, start)] += 1


def _count_nesting(profile: Profile, mentions: list[Mention]) -> None:
    place_of = places(mentions)
    profile.depths.update(place_of[mention.start, mention.end].depth for mention in mentions)
    by_label = defaultdict(list)
    for mention in mentions:
        by_label[mention.label].append(mention)
    for alike in by_label.values():
        profile.inside_same_label += sum(place.depth > 1 for place in places(alike).values())
    spans = Counter((mention.start, mention.end) for mention in mentions)
    profile.multi_label_spans += sum(labels > 1 for labels in spans.values())
    earlier_ends: list[int] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        profile.crossing_pairs += bisect_left(earlier_ends, end) - bisect_right(earlier_ends, start)
        insort(earlier_ends, end)


def _count_reach(
    profile: Profile, record: Record, tokenizations: dict[str, list[tuple[int, int]]]
) -> None:
    for name, tokens in tokenizations.items():
        reached, cut = measure_reach(record.mentions or (), tokens)
        profile.reach[name].update(reached)
        if cut and name not in profile.first_cut:
            quote = shorten(record.text[cut[0].start : cut[0].end], 30)
            profile.first_cut[name] = f"{quote!r} at {record.location}"


def _remember_text(profile: Profile, record: Record) -> None:
    # Without white space, a tokenized copy of a text is the same text.
    digest = blake2b("".join(record.text.split()).encode(), digest_size=12).digest()
    quotes = sorted(
        ("".join(record.text[start:end].split()), label)
        for start, end, label, _ in record.mentions or ()
    )
    annotation = hash((*quotes, *(record.annotated_labels or ())))
    profile.texts[digest].append(Sighting(record.location, annotation))
