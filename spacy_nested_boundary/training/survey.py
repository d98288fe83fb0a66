"""Read the training data once before training, and say what would stop it from learning."""

import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby

from spacy.tokens import Doc
from spacy.training import Example

from ..errors import InputError
from .gold import align_gold
from .unannotated import suspect_empty_documents

_SAMPLE_SIZE = 10


@dataclass
class Survey:
    key: str
    labels: set[str] = field(default_factory=set)
    sample: list[Doc] = field(default_factory=list)
    n_mentions: int = 0
    cut: list[str] = field(default_factory=list)
    n_too_long: int = 0
    sizes: list[tuple[int, int]] = field(default_factory=list)  # tokens and mentions of each doc
    elsewhere: Counter[str] = field(default_factory=Counter)


def survey_examples(examples: Iterable[Example], key: str, max_length: int) -> Survey:
    survey = Survey(key)
    # The corpus reader repeats each example of a tiny corpus.
    for _, (example, *_) in groupby(examples, key=id):
        if len(example.predicted) and len(survey.sample) < _SAMPLE_SIZE:
            survey.sample.append(example.predicted)
        reference = example.reference
        gold = align_gold(example, key)
        if gold is not None and gold.lesson is None:
            survey.labels.update(span.label_ for span in reference.spans[key])
            survey.n_mentions += len(gold.mentions) + len(gold.cut)
            survey.sizes.append((len(reference), len(reference.spans[key])))
            survey.cut += [span.text for _, _, span in gold.cut]
            survey.n_too_long += sum(end - start > max_length for start, end, _ in gold.mentions)
        if not survey.n_mentions:
            survey.elsewhere["doc.ents"] += len(reference.ents)
            for name, group in reference.spans.items():
                survey.elsewhere[f'doc.spans["{name}"]'] += len(group)
    return survey


def check_survey(survey: Survey, *, has_labels: bool, max_length: int) -> None:
    """Stop if there is nothing to learn from, and warn once of gold that is out of reach."""
    place = f'doc.spans["{survey.key}"]'
    found = ", ".join(f"{count} in {name}" for name, count in (+survey.elsewhere).items())
    if not survey.n_mentions and found:
        raise InputError(
            f"The training data has no mentions in {place}, but it has {found}. Set the "
            "component's spans_key to the key that holds them, or move them with "
            "`spacy-nested convert`."
        )
    if not survey.n_mentions and not has_labels:
        raise InputError(
            f"The training data has no mentions in {place}, under any other key, or in doc.ents. "
            "Pass annotated examples, as in nlp.initialize(lambda: examples), and check the "
            "data with `spacy-nested inspect`."
        )
    if "" in survey.labels:
        raise InputError(f"A span in {place} has no label. Give every training mention one.")
    problems = []
    if survey.cut:
        shown = ", ".join(repr(text[:40]) for text in survey.cut[:3])
        problems.append(
            f"{len(survey.cut)} of {survey.n_mentions} training mentions do not begin and end "
            f"with a whole word, such as {shown}. They are not learned, and count as missed. "
            'A finer tokenizer, such as "spacy-nested-boundary.FineTokenizer.v1", reaches more.'
        )
    if survey.n_too_long:
        problems.append(
            f"{survey.n_too_long} of {survey.n_mentions} training mentions are over {max_length} "
            "tokens long and may not fit a window. Raise the model's max_mention_length."
        )
    if suspects := suspect_empty_documents(survey.sizes):
        problems.append(
            f"{suspects} of {len(survey.sizes)} training passages have an empty list of mentions, "
            "which teaches that there are none. If nobody has annotated them, leave them out."
        )
    if survey.cut and len(survey.cut) == survey.n_mentions:
        raise InputError(problems[0])
    if problems:
        warnings.warn(" ".join(problems), stacklevel=3)
