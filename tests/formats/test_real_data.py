"""The published counts of the corpora, and real exports of each tool."""

import pytest

from spacy_nested_boundary.formats import Report, read_records
from spacy_nested_boundary.nesting import places

# Sentences, tokens, mentions, inner mentions, and the tokens of the longest mention.
COUNTS = {
    "genia/genia.train.iob2": (15_023, 454_882, 45_932, 4_070, 26),
    "genia/genia.dev.iob2": (1_669, 48_932, 4_337, 373, 28),
    "genia/genia.test.iob2": (1_854, 57_021, 5_474, 591, 19),
    "germeval/germ.train.iob2": (24_000, 452_853, 31_545, 2_466, 20),
    "germeval/germ.dev.iob2": (2_200, 41_653, 2_886, 212, 15),
    "germeval/germ.test.iob2": (5_100, 96_499, 6_693, 512, 20),
    "litbank/train": (6_829, 168_441, 11_155, 1_690, 129),
    "litbank/dev": (789, 20_310, 1_444, 243, 108),
    "litbank/test": (944, 21_781, 1_313, 210, 77),
}
# The format and the number of mentions in each folder of samples.
SAMPLES = {
    "brat": ("brat", 184),
    "conll_pipe": ("columns", 15),
    "doccano": ("doccano", 419),
    "dygie": ("dygie", 173),
    "genia_xml": ("genia", 355),
    "germeval_tsv": ("columns", 258),
    "label_studio": ("label-studio", 20),
    "prodigy": ("prodigy", 48),
    "pubtator": ("pubtator", 85),
    "tokens_entities": ("tokens", 680),
    "webanno_tsv": ("webanno", 51),
}


def records_of(path):
    return list(read_records(path, report=Report()))


def count_mentions(records):
    return sum(len(record.mentions) for record in records)


@pytest.mark.parametrize("name", COUNTS)
def test_nested_corpora(name, shared):
    records = records_of(shared / "corpora" / name)
    inner = longest = 0
    for record in records:
        place_of = places(record.mentions)
        for start, end, _, _ in record.mentions:
            inner += place_of[start, end].depth > 1
            longest = max(longest, record.text.count(" ", start, end) + 1)
    tokens = sum(len(record.tokens) for record in records)
    assert (len(records), tokens, count_mentions(records), inner, longest) == COUNTS[name]


@pytest.mark.parametrize(
    ("name", "documents", "mentions"),
    [
        ("jnlpba/jnlpba.train.iob2", 16_807, 46_750),
        ("jnlpba/jnlpba.dev.iob2", 1_739, 4_551),
        ("jnlpba/jnlpba.test.iob2", 3_856, 8_662),
        ("litbank/brat-test", 10, 1_313),
        ("nne-pos/dev.txt", 1_989, 10_463),
    ],
)
def test_other_corpora(name, documents, mentions, shared):
    records = records_of(shared / "corpora" / name)
    assert (len(records), count_mentions(records)) == (documents, mentions)


def test_genia_as_distributed(shared):
    records = records_of(shared / "corpora/genia/GENIAcorpus3.02.tgz")
    assert (len(records), count_mentions(records[:15_023])) == (18_546, 46_164)


@pytest.mark.parametrize(
    ("name", "predicted", "correct"), [("pyramid", 5_103, 3_983), ("pyramid-bert", 5_321, 4_208)]
)
def test_peer_predictions(name, predicted, correct, shared):
    gold = records_of(shared / "corpora/genia/genia.test.iob2")
    output = records_of(shared / f"peer-predictions/genia.test.{name}.jsonl")
    hits = sum(len({*a.mentions} & {*b.mentions}) for a, b in zip(gold, output, strict=True))
    assert (count_mentions(output), hits) == (predicted, correct)


@pytest.mark.parametrize("folder", SAMPLES)
def test_every_sample_is_read_with_no_format_flag(folder, shared, read_path):
    format, mentions = SAMPLES[folder]
    files = sorted((shared / "formats" / folder).iterdir())
    assert [read_path(path).report.files for path in files] == [{format: 1}] * len(files)
    assert len(read_path(shared / "formats" / folder).mentions) == mentions
