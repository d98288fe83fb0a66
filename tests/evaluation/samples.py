"""Records for the evaluation tests."""

import json

from hypothesis import strategies as st

from spacy_nested_boundary.evaluation.pairing import pair_records
from spacy_nested_boundary.evaluation.summary import summarize
from spacy_nested_boundary.records import Mention, Record

TEXT = "a bc d e fg h i j k l m n o p q r s tu v"
HOSTILE = (
    "</template></script><script>window.ran=1</script><img src=x onerror='window.ran=1'>\"&lt;"
)


def record(*mentions, text=TEXT, **fields):
    return Record(text, [Mention(*mention) for mention in mentions], **fields)


def summary_of(gold, predicted, **options):
    return summarize(pair_records(gold, predicted), **options)


def write_jsonl(path, records):
    with path.open("w", encoding="utf-8") as file:
        for item in records:
            spans = [
                {key: value for key, value in mention._asdict().items() if value is not None}
                for mention in item.mentions or []
            ]
            annotation = {} if item.mentions is None else {"spans": spans}
            print(json.dumps({"text": item.text, **annotation}), file=file)
    return path


# Few offsets and labels, so that nesting, crossing and near misses are common.
_offsets = st.sampled_from([0, 1, 2, 3, 4, 6, 7, 12, 23, len(TEXT)])
mentions = st.builds(
    lambda offsets, label, score: Mention(*sorted(offsets), label, score),
    st.sets(_offsets, min_size=2, max_size=2),
    st.sampled_from("AB"),
    st.integers(0, 20).map(lambda step: step / 20),
)


@st.composite
def documents(draw):
    """A gold record and a predicted one, which have some mentions in common."""
    common, only_gold, only_predicted = (draw(st.lists(mentions, max_size=5)) for _ in range(3))
    return record(*common, *only_gold), record(*only_predicted, *common)


corpora = st.lists(documents(), min_size=1, max_size=3).map(
    lambda docs: tuple(zip(*docs, strict=True))
)
