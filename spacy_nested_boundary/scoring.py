"""The pipe's scorer: strict micro scores on character offsets."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from .records import DEFAULT_SPANS_KEY
from .training.gold import annotated_labels, visible_offsets


@registry.scorers("spacy-nested-boundary.Scorer.v1")
def make_scorer() -> Callable[..., dict[str, Any]]:
    return score_mentions


def score_mentions(
    examples: Iterable[Example], *, spans_key: str = DEFAULT_SPANS_KEY, **_: Any
) -> dict[str, Any]:
    """spaCy's own span scorer drops whatever does not fit the other side's tokens."""
    by_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for example in examples:
        if spans_key not in example.reference.spans:
            continue
        same_text = example.reference.text == example.predicted.text
        gold = _mentions(example.reference, spans_key, same_text)
        predicted = _mentions(example.predicted, spans_key, same_text)
        covered = annotated_labels(example.reference, spans_key)
        for mention in gold | predicted:
            label = mention[2]
            if mention in gold and mention in predicted:
                by_label[label].tp += 1
            elif mention in gold:
                by_label[label].fn += 1
            elif covered is None or label in covered:
                by_label[label].fp += 1
    micro = sum(by_label.values(), PRFScore()).to_dict()
    return {
        # Short, and the same under any key: the names for the training table and its weights.
        **{f"nested_{name}": value for name, value in micro.items()},
        # The names that `spacy evaluate --spans-key` looks for.
        **{f"spans_{spans_key}_{name}": value for name, value in micro.items()},
        f"spans_{spans_key}_per_type": {
            label: score.to_dict() for label, score in sorted(by_label.items())
        },
    }


def _mentions(doc: Doc, key: str, same_text: bool) -> set[tuple[int, int, str]]:
    spans = doc.spans.get(key, ())
    if same_text:
        return {(span.start_char, span.end_char, span.label_) for span in spans}
    offsets = visible_offsets(doc)
    return {(offsets[span.start], offsets[span.end], span.label_) for span in spans}
