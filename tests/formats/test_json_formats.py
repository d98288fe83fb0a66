import pytest

from spacy_nested_boundary.errors import InputError

WORDS = ["Ada", "King", "left", "Rome"]
BOTH = [("Ada King", "PER"), ("Rome", "LOC")]


def span(start, end, label="X", **more):
    return {"start": start, "end": end, "label": label, **more}


def test_no_spans_key_is_unannotated(read):
    records = read([{"text": "a"}, {"text": "b", "spans": []}]).records
    assert [record.mentions for record in records] == [None, []]


def test_other_fields_become_meta(read):
    item = {"id": 3, "text": "a", "year": 1, "meta": {"by": "me"}, "extra": [span(0, 1)]}
    result = read([item | {"spans": []}])
    assert (result.records[0].id, result.records[0].meta["year"]) == (3, 1)
    assert result.records[0].meta["by"] == "me"
    assert result.lines("skipped", 'spans under "extra"') == [1]


def test_mentions_are_trimmed_merged_and_sorted(read):
    spans = [span(4, 8), span(3, 9), span(0, 3), span(0, 8), span(3, 4)]
    result = read([{"text": "a"}, {"text": "Ada King left", "spans": spans}])
    assert result.mentions == [("Ada King", "X"), ("Ada", "X"), ("King", "X")]
    actions = [(case.action, case.location.line) for case in result.report.cases]
    assert actions == [("trimmed", 2), ("merged", 2), ("skipped", 2)]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (span(0, 99), "does not fit a text of 8"),
        (span(-1, 3), "does not fit"),
        (span(3, 1), "does not fit"),
        (span(0, 3, text="Bob"), "says 'Bob', but the text there is 'Ada'"),
        (span(0, 2, text="Ada"), "seems to be inclusive"),
    ],
)
def test_wrong_offsets_fail_or_are_skipped(bad, message, read):
    items = [{"text": "Ada King", "spans": [bad, span(4, 8)]}]
    with pytest.raises(InputError, match=f":1: .*{message}"):
        read(items)
    result = read(items, invalid="skip")
    assert (result.mentions, result.lines("skipped", "invalid")) == ([("King", "X")], [1])


@pytest.mark.parametrize(
    ("text", "start", "unit"),
    [
        ("😀😀 Ada left", 5, "UTF-16"),
        ("a\r\nb\r\nAda left", 4, "CRLF as one"),
        ("a\nb\nAda left", 6, "line end as CRLF"),
        ("😀😀😀\r\nAda left", 7, "UTF-16 units and CRLF"),
        ("ééé Ada left", 7, "UTF-8 bytes"),
    ],
)
def test_a_quote_reveals_the_unit_of_offsets(text, start, unit, read):
    result = read([{"text": text, "spans": [span(start, start + 3, text="Ada")]}])
    assert (result.mentions, result.lines("changed", unit)) == ([("Ada", "X")], [1])


@pytest.mark.parametrize("start", [3, 5])
def test_word_edges_reveal_doccanos_unit(start, read):
    assert read([{"text": "😀😀 Ada left", "label": [[start, start + 3, "X"]]}]).mentions == [
        ("Ada", "X")
    ]


def test_our_own_offsets_are_never_second_guessed(read):
    assert read([{"text": "😀 Ada", "spans": [span(3, 5)]}]).mentions == [("da", "X")]


def test_doccano_spans_that_outlived_their_text(read):
    result = read([{"text": "Ada King", "label": [[4, 12, "X"], [20, 25, "X"]]}])
    assert result.mentions == [("King", "X")]
    assert (
        result.lines("trimmed", "past the text") == result.lines("skipped", "past the text") == [1]
    )


@pytest.mark.parametrize(
    ("settings", "quotes"),
    [
        ({}, ["a", "b"]),
        ({"annotators": "union"}, ["a", "b", "c", "d"]),
        ({"annotators": "majority"}, ["b"]),
        ({"annotator": "3"}, ["d"]),
        ({"annotator": "4"}, []),
    ],
)
@pytest.mark.parametrize("tool", ["doccano", "prodigy", "label studio", "json-min"])
def test_several_annotators(tool, settings, quotes, read):
    text, work = "a b c d", {1: [0, 2], 2: [2, 4], 3: [6]}
    values = {u: [{"start": s, "end": s + 1, "labels": ["X"]} for s in work[u]] for u in work}
    items = {
        "doccano": [
            {
                "text": text,
                "annotations": [
                    {"label": "X", "start_offset": start, "end_offset": start + 1, "user": user}
                    for user in work
                    for start in work[user]
                ],
            }
        ],
        "prodigy": [
            {"text": text, "spans": values[user], "answer": "accept", "_annotator_id": user}
            for user in work
        ],
        "label studio": [
            {
                "data": {"text": text},
                "annotations": [
                    {"completed_by": user, "result": [{"value": value} for value in values[user]]}
                    for user in work
                ],
            }
        ],
        "json-min": [
            {"id": 1, "text": text, "ner": values[user], "annotator": user, "annotation_id": user}
            for user in work
        ],
    }[tool]
    result = read(items, **settings)
    assert (result.texts, [quote for quote, _ in result.mentions]) == ([text], quotes)
    with pytest.raises(InputError, match="several annotators did this text: 1, 2, 3"):
        read(items, annotators="fail")


def test_prodigy_keeps_only_accepted_answers(read):
    items = [
        {"text": "a", "spans": [span(0, 1)], "answer": "reject"},
        {"text": "b", "answer": "ignore"},
        {"text": "c", "answer": "accept"},
        {"text": "d e", "spans": [span(0, 1, "OLD")], "answer": "accept", "_task_hash": 1},
        {"text": "d e", "spans": [span(0, 1), span(2, 3, answer="reject")], "_task_hash": 1},
    ]
    result = read(items)
    assert (result.texts, result.mentions) == (["c", "d e"], [("d", "X")])
    assert result.records[0].mentions == []
    assert result.lines("skipped", "") == [1, 2, 5, 5]


def test_label_studio_prefers_ground_truth_and_leaves_out_the_rest(read):
    def annotation(*labels, **flags):
        value = {"start": 0, "end": 3, "text": "Ada", "labels": labels}
        return {"result": [{"value": value}, {"type": "relation"}], **flags}

    data = {"title": "A much longer field than the text", "body": "Ada left"}
    result = read(
        [
            {
                "data": data,
                "annotations": [annotation("X"), annotation("Y", "Z", ground_truth=True)],
            },
            {"data": data, "annotations": [annotation("X", was_cancelled=True)]},
            {"data": data, "annotations": [], "predictions": [annotation("X")]},
        ]
    )
    assert result.mentions == [("Ada", "Y"), ("Ada", "Z")]
    assert [record.mentions for record in result.records[1:]] == [None, None]
    assert result.lines("skipped", "cancelled") + result.lines("skipped", "predictions") == [2, 3]


@pytest.mark.parametrize(
    "item",
    [
        {"tokens": WORDS, "entities": [span(0, 2, "PER"), span(3, 4, "LOC")]},
        {"tokens": WORDS, "entities": [span(0, 1, "PER"), span(3, 3, "LOC")]},
        {"words": WORDS, "ner": [[0, 1, "PER"], [3, 3, "LOC"]]},
        {"tokens": WORDS, "entities": [{"span": [0, 2], "entity_type": "PER"}, span(3, 4, "LOC")]},
        {"tokens": WORDS, "ner_tags": ["B-PER", "I-PER", "O", "B-LOC"]},
        {"text": " ".join(WORDS), "tokens": WORDS, "entities": [[0, 2, "PER"], [3, 4, "LOC"]]},
        {"text": " ".join(WORDS), "tokens": WORDS, "entities": [[0, 8, "PER"], [14, 18, "LOC"]]},
        {"sentences": [WORDS[:3], WORDS[3:]], "ner": [[[0, 1, "PER"]], [[3, 3, "LOC"]]]},
        {"sentences": [WORDS[:3], WORDS[3:]], "ners": [[[0, 1, "PER"]], [[0, 0, "LOC"]]]},
    ],
)
def test_research_layouts(item, read):
    assert read([item]).mentions == BOTH


def test_token_ends_that_could_be_either_are_reported_and_can_be_set(read):
    items = [{"tokens": WORDS, "entities": [span(0, 1)]}]
    result = read(items)
    assert (result.mentions, result.lines("assumed", "exclusive")) == ([("Ada", "X")], [1])
    assert read(items, token_ends="inclusive").mentions == [("Ada King", "X")]


def test_numbered_tags_ask_for_names(read):
    with pytest.raises(InputError, match="--tag-names"):
        read([{"tokens": WORDS, "ner_tags": [1, 2, 0, 5]}])


@pytest.mark.parametrize(
    ("policy", "quotes"),
    [("cover", ["Ada King left Rome"]), ("split", ["Ada King", "Rome"]), ("drop", [])],
)
def test_discontinuous_mentions(policy, quotes, read):
    items = [{"sentence": WORDS, "ner": [{"index": [0, 1, 3], "type": "X"}]}]
    result = read(items, discontinuous=policy)
    assert [quote for quote, _ in result.mentions] == quotes
    assert "discontinuous" in result.report.summary()
    with pytest.raises(InputError, match="is discontinuous"):
        read(items, discontinuous="fail")


def test_renaming_can_merge_and_drop(read):
    items = [{"text": "Ada", "spans": [span(0, 3, "A"), span(0, 3, "B"), span(0, 1, "C")]}]
    result = read(items, rename={"A": "B", "C": ""})
    assert result.mentions == [("Ada", "B")]
    assert result.lines("merged", "duplicate") == result.lines("skipped", "--rename") == [1]


def test_half_an_emoji_is_replaced_in_place(read):
    result = read([{"text": "\ud83d Ada", "spans": [span(2, 5)]}])
    assert (result.texts, result.mentions) == (["\ufffd Ada"], [("Ada", "X")])
