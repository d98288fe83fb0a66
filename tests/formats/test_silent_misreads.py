"""The checks that stand between an unfamiliar file and a wrong result."""

import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spacy_nested_boundary import InputError

TEXT = "Ada King left Rome"
BOTH = [("Ada King", "PER"), ("Rome", "LOC")]


@pytest.mark.parametrize("key", ["text", "mention", "entity", "word", "value", "surface"])
@pytest.mark.parametrize("end", [7, 8])
def test_a_quote_under_any_key_decides_the_end(key, end, read):
    span = {"start": 0, "end": end, "type": "PER", key: "Ada King"}
    assert read([{"text": TEXT, "entities": [span]}]).mentions == BOTH[:1]
    with pytest.raises(InputError, match="says 'Ada King', but the text there is"):
        read([{"text": TEXT, "entities": [span | {"start": 5, "end": end + 5}]}])


def test_a_name_from_a_knowledge_base_is_no_quote(read):
    span = {"start": 0, "end": 3, "type": "LOC", "entity": "New York"}
    assert read([{"text": "NYC is New York", "entities": [span]}]).mentions == [("NYC", "LOC")]


@pytest.mark.parametrize(
    "span",
    [
        [0, 8, "PER", "Ada King"],
        [0, 8, "Ada King", "PER"],
        ["Ada King", 0, 8, "PER"],
        ["Ada King", "PER", 0, 7],
        ["PER", 0, 8],
        {"start": 0, "end": 8, "entity": "PER", "value": "Ada King"},
    ],
)
def test_a_quote_is_not_taken_for_the_label(span, read):
    assert read([{"text": TEXT, "entities": [span]}]).mentions == BOTH[:1]


def test_a_label_that_is_a_word_of_the_text_stays_the_label(read):
    spans = [[0, 3, "DNA", "T1"], [8, 11, "DNA", "checked"]]
    assert read([{"text": "DNA and p53", "spans": spans}]).report.labels == {"DNA": 2}


def test_quotes_decide_in_brat_too(save, read):
    save(TEXT, "a.txt")
    assert read("T1\tPER 0 7\tAda King\nT2\tLOC 14 17\tRome\n", "a.ann").mentions == BOTH


def test_a_record_without_quotes_follows_those_before_it(read):
    quoted = {"text": "肝和肺", "spans": [[0, 0, "X", "肝"], [2, 2, "X", "肺"]]}
    assert read([quoted, {"text": "左肺炎", "spans": [[0, 1, "X"]]}]).mentions[2] == ("左肺", "X")


def test_inclusive_ends_show_in_a_script_without_spaces(read):
    with pytest.raises(InputError, match="--offsets inclusive"):
        read([{"text": "肝和左肺炎", "spans": [[0, 0, "X"], [2, 3, "X"]]}] * 3)


def test_quoted_words_are_named(read):
    items = [{"text": TEXT, "spans": [{"start": 0, "end": 2, "label": "PER", "text": "Ada King"}]}]
    with pytest.raises(InputError, match="seem to count words"):
        read(items)
    assert read(items, offsets="words").mentions == BOTH[:1]


def test_mentions_inside_words_can_be_meant(read):
    items = [{"text": "Londoners and Parisians", "spans": [[0, 6, "LOC"], [14, 19, "LOC"]]}]
    assert read(items).lines("assumed", "cut words") == [1]
    with pytest.raises(InputError, match="--offsets characters"):
        read(items * 10)
    assert read(items * 10, offsets="characters").mentions[:2] == [
        ("London", "LOC"),
        ("Paris", "LOC"),
    ]
    assert not read(
        [{"text": "서울에 간 민수는", "spans": [[0, 2, "X"], [6, 8, "X"]]}] * 10
    ).report.cases


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.lists(st.text("abé", min_size=2, max_size=6), min_size=2, max_size=9))
def test_whole_words_pass_and_the_same_one_short_do_not(read, words):
    starts = [sum(len(word) + 1 for word in words[:index]) for index in range(len(words))]

    def items(shift):
        spans = [[s, s + len(word) + shift, "X"] for s, word in zip(starts, words, strict=True)]
        return [{"text": " ".join(words), "spans": spans}]

    assert (
        read(items(0)).mentions
        == read(items(-1), offsets="inclusive").mentions
        == [(word, "X") for word in words]
    )
    with pytest.raises(InputError, match="inclusive"):
        read(items(-1))


@pytest.mark.parametrize(
    "fields",
    [
        {"gold": [[0, 8, "PER"]]},
        {"gold": [{"BeginOffset": 0, "EndOffset": 8, "Type": "PER"}]},
        {"gold": {"result": [{"value": {"start": 0, "end": 8, "labels": ["PER"]}}]}},
        {"gold": ["B-PER", "I-PER", "O"]},
        {"gold_entities": [{"name": "Ada King"}]},
        {"gold": [[0, 8, "PER"]], "entities": []},
        {"labels": "B-PER I-PER O B-LOC"},
        {"label": {"PER": ["Ada King"]}},
        {"start": 0, "end": 8, "label": "PER"},
    ],
)
def test_annotations_that_are_not_read_are_named(fields, read):
    items = [{"text": TEXT, **fields}]
    with pytest.raises(InputError, match=f'annotations under "{next(iter(fields))}"'):
        read(items)
    result = read(items, invalid="skip")
    assert result.records[0].mentions is None
    assert "Nothing was" not in result.report.summary()


def test_ordinary_fields_are_not_taken_for_annotations(read):
    fields = {"label": "sport", "tags": ["B-52", "war"], "sents": [{"start": 0, "end": 18}]}
    assert read([{"text": TEXT, "type": "B-52", **fields}]).records[0].mentions is None


def test_layer_names_the_list_to_read(read):
    item = {"text": TEXT, "gold": [[0, 8, "PER"]], "entities": [[14, 18, "LOC"]]}
    assert read([item], layer="gold").mentions == BOTH[:1]


def test_a_document_that_lost_all_its_mentions_is_unannotated(read):
    spans = [[[0, 99, "X"]], [[0, 3, "X"], [0, 99, "X"]], [], [[0, 3, "Y"]]]
    result = read([{"text": TEXT, "spans": s} for s in spans], invalid="skip", rename={"Y": ""})
    assert [r.mentions and len(r.mentions) for r in result.records] == [None, 1, [], []]


def test_labels_equal_under_nfc_are_one(read):
    apart = unicodedata.normalize("NFD", "Città")
    rows = f"Roma\tB-Città\nPisa\tB-{apart}\n"
    assert read(rows).report.labels == {"Città": 2}
    assert read(rows, rename={apart: "LOC"}).report.labels == {"LOC": 2}


@pytest.mark.parametrize(
    "link",
    [
        "https://example.org/a/one.txt?key=1",
        "s3://bucket/one.txt",
        "C:\\texts\\one.txt",
        "/data/local-files/?d=texts/one.txt",
    ],
)
def test_a_link_in_place_of_the_text(link, read, save):
    items = [{"text": link, "spans": [[0, 8, "PER"]]}]
    with pytest.raises(InputError, match="a path or URL"):
        read(items, "a.jsonl")
    folder = save(TEXT, "texts/one.txt").parent
    assert read(items, "a.jsonl", text_folder=folder).mentions == BOTH[:1]


def test_a_text_may_be_a_url(read):
    url = "https://example.org"
    assert read([{"text": url, "spans": [[0, 19, "URL"]]}]).mentions == [(url, "URL")]


@pytest.mark.parametrize(
    "content",
    [
        'DATA = [("Ada left", {"entities": [(0, 3, "PER")]})]\n',
        "Ada/B-PER left/O Rome/B-LOC\n",
        "<PER>Ada</PER> left Rome.\nSo did <PER>Bo</PER>.\n",
        "Ada\tPER\nleft\tnone\n",
    ],
)
def test_unknown_annotations_are_not_taken_for_plain_text(content, read):
    with pytest.raises(InputError, match=r"--format text|not well-formed"):
        read(content, plain_texts=True)
    assert read(content, format="text").texts == content.splitlines()
