"""Tiny pipelines, and ways to train and read them."""

import spacy
from spacy.tokens import Span
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam

NAME = "nested_boundary_ner"
MAYOR = "I met the mayor of New York today."
MAYOR_MENTIONS = [(2, 7, "PER"), (5, 7, "LOC")]


def architecture(name, version=1, /, **settings):
    return {"@architectures": f"spacy-nested-boundary.{name}.v{version}", **settings}


ENCODER = architecture(
    "FastEncoder", 2, width=32, word_rows=512, word_width=16, character_features=16, word_dropout=0
)
PLAIN_ENCODER = ENCODER | architecture("FastEncoder", 3, case_noise=0, mixed_precision=False)
HEADS = {
    "default": architecture("DefaultHead", 2, hidden_width=32),
    "boundary_aware": architecture("BoundaryAware"),
    "boningknife": architecture("BoningKnife", attention_heads=2, boundary_width=12, span_width=8),
}


def blank(head="default", *, encoder=ENCODER, model=None, lang="xx", **settings):
    fix_random_seed(0)
    nlp = spacy.blank(lang)
    config = {"model": {**HEADS[head], **(model or {}), "tok2vec": encoder}, **settings}
    nlp.add_pipe(NAME, config=config)
    return nlp


def example(nlp, text, mentions, key="nested", **attrs):
    """`mentions` are (start, end, label) in tokens; None leaves the text unannotated."""
    reference = nlp.make_doc(text)
    if mentions is not None:
        reference.spans[key] = [Span(reference, *mention) for mention in mentions]
        reference.spans[key].attrs.update(attrs)
    return Example(nlp.make_doc(text), reference)


def train(nlp, examples, steps=None, learn_rate=0.01):
    """Without `steps`, stop once the first example has been right at two checks running."""
    optimizer = Adam(learn_rate, use_averages=False)
    losses, streak = [], 0
    while len(losses) < (500 if steps is None else steps) and streak < 2:
        losses.append(nlp.update(examples, sgd=optimizer))
        if steps is None and len(losses) % 10 == 0:
            gold, doc = examples[0].reference, nlp(examples[0].text)
            is_right = all(mentions(doc, key) == mentions(gold, key) for key in gold.spans)
            streak = (streak + 1) * is_right
    return losses


def trained(data, head="default", *, steps=None, **options):
    nlp = blank(head, **options)
    key = options.get("spans_key", "nested")
    examples = [example(nlp, text, mentions, key) for text, mentions in data]
    nlp.initialize(lambda: examples)
    train(nlp, examples, steps)
    return nlp


def mentions(doc, key="nested"):
    return [(span.start, span.end, span.label_) for span in doc.spans[key]]


def scores(doc, key="nested"):
    return doc.spans[key].attrs["scores"].tolist()
