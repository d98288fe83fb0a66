"""Files as other tools and corpora really write them. The samples are in samples/exports."""

import json

import pytest

from spacy_nested_boundary import InputError

A = [("Velmora Harbour Trust", "ORG"), ("Velmora", "LOC"), ("Ina Torvik", "PER")]
B = [A[0], A[2]]
Z = [("左肺下叶炎症", "sym"), ("左肺下叶", "bod"), ("肝", "bod")]
MENTIONS = {
    "annotation_points.jsonl": A,
    "bioc.json": A,
    "bioc.xml": A,
    "entity_brackets.conll": A,
    "entity_brackets.conllu": A,
    "gliner.json": A,
    "inception.xmi": A,
    "inclusive_char_ends.json": Z,
    "inline_tags.xml": A,
    "label_dict_char_ranges.jsonl": Z,
    "label_dict_token_ranges.json": A,
    "label_studio.csv": A,
    "ls_hypertext.json": A,
    "misc_name_tags.conll": B,
    "ner_annotator.json": A,
    "ragged_tags.txt": A,
    "section_markers.csv": A,
    "spacy_v2_pairs.json": A,
    "spacy_v2_training.json": B,
    "span_column.csv": A,
    "ubiai.json": A,
    "word_objects.json": A,
}
FORMS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.fixture(scope="module")
def exports(samples):
    return samples / "exports"


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", MENTIONS)
def test_read_with_no_option(name, form, exports, read):
    assert read(FORMS[form]((exports / name).read_text("utf-8")), name).mentions == MENTIONS[name]


@pytest.mark.parametrize(
    ("name", "message", "settings", "mentions"),
    [
        (
            "incl.jsonl",
            "seem to be inclusive. Pass --offsets inclusive",
            {"offsets": "inclusive"},
            [("Ada", "PER"), ("Paris", "LOC")],
        ),
        (
            "token_offsets.jsonl",
            "seem to count words. Pass --offsets words",
            {"offsets": "words"},
            A,
        ),
        ("ls_stale_quote.json", "--trust-offsets", {"trust_offsets": True}, A),
        (
            "hf_integer_tags.jsonl",
            "--tag-names",
            {"tag_names": ["O", "B-PER", "I-PER", "B-ORG", "I-ORG"]},
            B,
        ),
    ],
)
def test_the_error_names_the_option_that_reads_it(
    name, message, settings, mentions, exports, read_path
):
    with pytest.raises(InputError, match=f"{name}:1: .*{message}"):
        read_path(exports / name)
    assert read_path(exports / name, **settings).mentions[:3] == mentions


def test_an_upload_needs_its_text(exports, read_path, tmp_path):
    path = exports / "ls_text_is_upload_path.json"
    with pytest.raises(InputError, match=r"holds a path or URL and no text.*--text-folder"):
        read_path(path)
    assert read_path(path, text_folder=exports).mentions == A
    with pytest.raises(InputError, match=r"no files named 'harbour_trust_minutes_spring.txt'"):
        read_path(path, text_folder=tmp_path)


@pytest.mark.parametrize(
    ("name", "count", "texts"),
    [
        ("sentence_number.tsv", 2, ["Ada left New York", "Paris slept well"]),
        ("sentence_number_12.tsv", 12, ["Ada left the town early", "Paris slept very well"]),
        ("docid.tsv", 2, ["Ada left", "Paris slept"]),
        ("kaggle.csv", 2, ["Ada left", "Paris slept"]),
        ("sentid.csv", 2, ["Ada left .", "Paris slept ."]),
    ],
)
def test_a_column_of_ids_groups_the_rows(name, count, texts, exports, read_path):
    result = read_path(exports / name)
    assert (len(result.texts), result.texts[:2]) == (count, texts)


def test_hipe(exports, read_path):
    result = read_path(exports / "hipe.tsv")
    [record] = result.records
    assert record.text == "The Velmora Harbour Trust hired Ina Torvik. It rained."
    assert (record.id, record.sentence_starts) == ("d1", [0, 44])
    labels = ["org", "org.ent", "loc.adm.town", "pers", "pers.ind"]
    assert result.mentions == list(zip([A[i][0] for i in (0, 0, 1, 2, 2)], labels, strict=True))


def test_projects_give_each_document_once(exports, read_path):
    inception = read_path(exports / "inception_project")
    assert ([record.id for record in inception.records], inception.mentions) == (["minutes.txt"], A)
    doccano = read_path(exports / "doccano_members")
    assert (len(doccano.records), doccano.mentions) == (2, [*A, ("Quillon Mills", "ORG")])


@pytest.mark.parametrize("name", [*MENTIONS, "hipe.tsv", "kaggle.csv"])
def test_damage_anywhere_is_read_or_explained(name, exports, read):
    """No other exception than InputError may come out, and that names the file."""
    text = (exports / name).read_text("utf-8")
    for index in range(0, len(text), 1 + len(text) // 25):
        for damaged in (text[:index], text[:index] + text[index + 3 :]):
            try:
                read(damaged, name)
            except InputError as error:
                assert name in str(error)


@pytest.mark.parametrize("name", [name for name in MENTIONS if ".json" in name])
def test_json_of_the_wrong_type_is_read_or_explained(name, exports, read, with_each_value_replaced):
    value = json.loads((exports / name).read_text("utf-8"))
    for other in (None, -1, "x", [[]], [1], {}):
        for changed in with_each_value_replaced(value, other):
            try:
                read([changed], name)
            except InputError as error:
                assert name in str(error)
