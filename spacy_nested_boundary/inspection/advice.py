"""What is wrong with a corpus, and what to do about it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

from ..training.unannotated import suspect_empty_documents
from .profile import FINE, STANDARD, Profile
from .reach import BONINGKNIFE, DEFAULT_HEAD, MAX_MENTION_TOKENS, TOKENIZER, ZHENG
from .tables import share

_FEW_MENTIONS = 50
_LABELS_SHOWN = 12


def advise(profiles: Mapping[str, Profile]) -> Iterator[str]:
    """The first of `profiles` is the training data. Each goes by its key."""
    (training, data), *others = profiles.items()
    yield from _about_coverage(training, data)
    if data.mentions:
        yield from _about_labels(data)
        yield from _about_tokens(data)
        yield from _about_heads(data)
    yield from _about_repeats(data)
    for name, other in others:
        yield from _about_coverage(name, other)
        yield from _about_repeats(other)
        yield from _about_missing_labels(training, data, name, other)
    for earlier, later in combinations(profiles.items(), 2):
        yield from _about_shared_texts(*earlier, *later)


def _listed(labels: Iterable[str]) -> str:
    names = sorted(labels)
    more = f" and {len(names) - _LABELS_SHOWN} more" if len(names) > _LABELS_SHOWN else ""
    return ", ".join(names[:_LABELS_SHOWN]) + more


def _about_coverage(name: str, profile: Profile) -> Iterator[str]:
    if not profile.mentions:
        yield (
            f"No mentions in {name}: nothing can be learned or scored. Check the export, and "
            "name the spans key or layer with --layer."
        )
    elif profile.unannotated:
        yield (
            f"Unannotated documents in {name}: {profile.unannotated:,}. Training and scoring "
            'pass over them. If they have no mentions, give them "spans": [].'
        )
    if suspect := suspect_empty_documents(profile.sizes):
        yield (
            f"Documents without mentions in {name}: {suspect:,} of {len(profile.sizes):,}, which "
            "look as if nobody annotated them. They would teach that such text has no mentions. "
            'If so, export only the finished documents, or remove their empty "spans" lists.'
        )


def _about_labels(data: Profile) -> Iterator[str]:
    spellings = defaultdict(list)
    for label in data.labels:
        spellings["".join(label.casefold().replace("_", " ").split())].append(label)
    for alike in spellings.values():
        if len(alike) > 1:
            yield (
                f"Labels that differ only in spelling: {_listed(alike)}. If they are one label, "
                "merge them with `spacy-nested convert --rename OLD=NEW`."
            )
    if rare := [label for label, count in data.labels.items() if count < _FEW_MENTIONS]:
        yield (
            f"Labels with fewer than {_FEW_MENTIONS} mentions: {_listed(rare)}. Annotate more, or "
            "merge or drop them with `spacy-nested convert --rename`."
        )


def _about_tokens(data: Profile) -> Iterator[str]:
    fine, standard = (data.mentions - data.reach[name][TOKENIZER] for name in (FINE, STANDARD))
    if fine:
        fix = "The standard tokenizer cuts fewer. " if standard < fine else ""
        yield (
            f"Mentions that cut a token of the fine tokenizer: {fine:,}, such as "
            f"{data.first_cut[FINE]}. They cannot be learned or found. {fix}Correct their "
            "offsets, or widen them with `spacy-nested convert --misaligned expand`."
        )
    if standard > fine:
        yield (
            f"Mentions that cut a token of the standard tokenizer: {standard:,}, such as "
            f"{data.first_cut[STANDARD]}. Keep the fine tokenizer, which the presets use."
        )


def _about_heads(data: Profile) -> Iterator[str]:
    reach = data.reach[FINE]
    if too_long := reach[TOKENIZER] - reach[DEFAULT_HEAD]:
        yield (
            f"Mentions of over {MAX_MENTION_TOKENS} tokens that fit no window: {too_long:,}. "
            "Check their offsets, or raise the model's max_mention_length."
        )
    causes = {
        ZHENG: "one tag a token and one label a span",
        BONINGKNIFE: f"one label a span and at most {MAX_MENTION_TOKENS} tokens",
    }
    for head, cause in causes.items():
        if reach[head] < 0.99 * reach[DEFAULT_HEAD]:
            yield (
                f"With {cause}, the head of {head} reaches {share(reach[head], data.mentions)} of "
                "the mentions. Prefer the default head."
            )
    if not (data.inner or data.multi_label_spans or data.crossing_pairs):
        yield (
            "No mentions overlap. Training works, but will teach no nesting. If you annotated "
            "some, the export flattened it: export spans in place of one column of tags."
        )


def _about_repeats(data: Profile) -> Iterator[str]:
    conflicts = [
        (first.location, other.location)
        for first, *others in data.texts.values()
        if (other := next((o for o in others if o.annotation != first.annotation), None))
    ]
    if conflicts:
        yield (
            f"Texts that occur again with other mentions: {len(conflicts):,}, such as "
            f"{conflicts[0][0]} and {conflicts[0][1]}. Keep one version of each."
        )


def _about_missing_labels(training: str, data: Profile, name: str, other: Profile) -> Iterator[str]:
    if unseen := other.labels.keys() - data.labels.keys():
        yield (
            f"Labels in {name} that are missing from {training}: {_listed(unseen)}. They can "
            "never be predicted. Add training examples, or rename them."
        )
    if other.mentions and (untested := data.labels.keys() - other.labels.keys()):
        yield (
            f"Labels missing from {name}: {_listed(untested)}. Its score says nothing of their "
            "recall. Add examples."
        )


def _about_shared_texts(name: str, data: Profile, other_name: str, other: Profile) -> Iterator[str]:
    if shared := [digest for digest in other.texts if digest in data.texts]:
        count = sum(len(other.texts[digest]) for digest in shared)
        yield (
            f"Documents of {other_name} whose text is also in {name}: {count:,}, such as "
            f"{other.texts[shared[0]][0].location} and {data.texts[shared[0]][0].location}. They "
            "flatter its score. Remove them, or split with `spacy-nested convert --split`."
        )
