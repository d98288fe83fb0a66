import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nested_boundary.errors import InputError
from spacy_nested_boundary.formats.tags import decode_tags, parse_tag


def table(*columns):
    return "".join("\t".join(row) + "\n" for row in zip(*map(str.split, columns), strict=True))


@pytest.mark.parametrize(
    "tags",
    [
        "B-X I-X I-X B-X O B-Y",
        "I-X I-X I-X B-X O I-Y",
        "B-X I-X L-X U-X O U-Y",
        "B-X I-X E-X S-X O S-Y",
        "B-X M-X E-X S-X _ S-Y",
    ],
)
def test_every_scheme_gives_the_same_mentions(tags, read):
    result = read(table("a b c d e f", tags))
    assert result.mentions == [("a b c", "X"), ("d", "X"), ("f", "Y")]
    assert not result.report.cases


@pytest.mark.parametrize(
    ("tags", "mentions"),
    [
        ("B-X I-X|B-X I-X|I-X I-X", [("a b c d", "X"), ("b c", "X")]),
        ("B-X|B-X I-X|L-X I-X L-X", [("a b c d", "X"), ("a b", "X")]),
        ("B-X I-X|B-Y I-Y I-Y", [("a b", "X"), ("b c d", "Y")]),
        ("B-X|B-Y I-Y|I-X I-X O", [("a b c", "X"), ("a b", "Y")]),
        ("B-X I-X|B-X O|I-X O", [("a b", "X"), ("b c", "X")]),
        ("B-X|Y I-X|Y O O", [("a b", "X|Y")]),
    ],
)
def test_stacked_tags(tags, mentions, read):
    assert read(table("a b c d", tags)).mentions == mentions


def test_conll_2003_chunks_are_not_mentions(read):
    content = "-DOCSTART- -X- -X- O\n\nAda NNP B-NP B-PER\nleft VBD B-VP O\n"
    result = read(content)
    assert result.mentions == [("Ada", "PER")]
    assert len(result.lines("skipped", "feature column")) == 2
    assert read(content, columns=[1, 3]).mentions == [("Ada", "NP"), ("left", "VP")]


def test_a_hash_is_a_comment_only_where_it_is_no_token(read):
    result = read("# id = 4\n#\tO\n#ada\tB-PER\n\n# two words\nHi\tO\n")
    assert result.texts == ["# #ada", "Hi"]
    assert [r.meta["comments"] for r in result.records] == [["id = 4"], ["two words"]]


def test_numbers_are_tokens_unless_they_are_an_index(read):
    assert read(table("1 2 3", "B-X O O", "O O O")).texts == ["1 2 3"]
    assert read(table("1,000 2,500 3,100", "O O B-X")).mentions == [("3,100", "X")]


def test_an_index_settles_stray_and_missing_blank_lines(read):
    result = read("1\tNew\tB-LOC\n\n2\tYork\tI-LOC\n1\tHi\tO\n")
    assert result.texts == ["New York", "Hi"]
    assert result.mentions == [("New York", "LOC")]
    assert read("1\ta\tO\n2\tb\tO\n\n3\tc\tO\n").texts == ["a b", "c"]


@pytest.mark.parametrize(
    "content",
    [
        'token,tag\nAda,B-PER\n",",O\n"""",O\n,\nHi,O\n',
        'Ada;B-PER\n,;O\n";O\n;\nHi;O\n',
        'Ada\tB-PER\n,\tO\n""""\tO\n\t\nHi\tO\n',
        '"Ada"\t"B-PER"\n","\t"O"\n""""\t"O"\n\n"Hi"\t"O"\n',
        'Ada\tB-PER\n,\t\tO\n"\t\tO\n\nHi  O\n',
        'Ada\tnoun\tB-PER\n,\t\tO\n"\t\tO\n\nHi\t\tO\n',
        'Ada\tB-PER\r\r\n,\tO\r"\tO\n\nHi\tO\r\n',
        'Ada\tPER\n,\tO\n"\tO\n\nHi\tO\n',
    ],
)
def test_spreadsheets_and_editors(content, read):
    result = read(content)
    assert (result.texts, result.mentions) == (['Ada , "', "Hi"], [("Ada", "PER")])


def test_sentences_may_have_their_own_number_of_levels(read):
    result = read("a\tO\nb\tO\n\nc\tB-X\tB-Y\n")
    assert result.mentions == [("c", "X"), ("c", "Y")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tO\tO\nb\tB-X\nc\tO\tO\n", ":2: expected 3 columns but found 2"),
        ("a\tO\nb\tO\n\nc\n", ":4: expected 2 columns but found 1"),
        ("a\tO\nb\tB-X\nc\tPER\n", ":3: 'PER' in column 2 is not a tag"),
        ("a\tO\nb\tB-\nc\tO\n", ":2: 'B-' in column 2 is not a tag"),
        ("a\tO\nb\t0\nc\tO\n", ":2: '0' in column 2 is not a tag"),
        ("a\tB-X\n\nb\tI-X\n\nc\tO\n", ":3: every token is followed by a blank line"),
        ("O\tB-X\ta\nO\tO\tb\nB-Y\tO\tc\n", ":1: column 1 holds no tokens"),
        ("\tB-X\n\tO\n", ":1: column 1 holds no tokens"),
        ("a" + "\tO" * 101, ":1: more than the limit of 100"),
    ],
)
def test_a_bad_line_is_named(content, message, read):
    with pytest.raises(InputError, match=message):
        read(content)


def test_inside_tags_without_a_beginning_are_reported(read):
    result = read("a\tB-X\nb\tO\nc\tI-X\nd\tB-Y\n\ne\tI-Y\n")
    assert result.lines("assumed", "no B-") == [3]
    assert result.lines("assumed", "blank line inside a mention") == [6]


def test_documents_join_their_sentences(read):
    content = "-DOCSTART-\tO\n\nHi\tO\n\nAda\tB-PER\nleft\tO\n\n-DOCSTART-\tO\n\nBo\tB-PER\n"
    assert [r.meta["document"] for r in read(content).records] == ["data.txt#1"] * 2 + [
        "data.txt#2"
    ]
    result = read(content, documents=True)
    assert result.texts == ["Hi Ada left", "Bo"]
    assert result.mentions == [("Ada", "PER"), ("Bo", "PER")]
    assert result.records[0].sentence_starts == [0, 3]
    assert result.records[0].tokens == [(0, 2), (3, 6), (7, 11)]


def test_nested_noun_phrases_are_not_taken_for_chunks(read):
    result = read("the\tB-NP\tO\nYork\tI-NP\tB-NP\n", "data.iob2")
    assert result.mentions == [("the York", "NP"), ("York", "NP")]


@pytest.mark.parametrize(
    "content",
    [
        "Oslo B-LOC B-ORG\nBank I-ORG\n\nHi O\n",
        "Oslo\tB-ORG,B-LOC\nBank\tI-ORG\n\nHi\tO\n",
        "global_sentence_id,word_position,token,tags\n"
        "5,1,Oslo,B-ORG B-LOC\n5,2,Bank,I-ORG\n6,1,Hi,O\n",
        "Word\tTag\tInner\tSentence\nOslo\tB-ORG\tB-LOC\t1\nBank\tI-ORG\tO\t1\nHi\tO\tO\t2\n",
        "d\t0\tOslo\tB-ORG\tB-LOC\nd\t1\tBank\tI-ORG\tO\n\nd\t0\tHi\tO\tO\n",
        '<doc id="1">\nOslo\tB-ORG\tB-LOC\nBank\tI-ORG\tO\n</doc>\nHi\tO\tO\n',
        "tag,inner,word,sentence\nB-ORG,B-LOC,Oslo,1\n,,,\nI-ORG,O,Bank,1\nO,O,Hi,2\n",
        "Oslo, B-ORG, B-LOC\nBank, I-ORG, O\n\nHi, O, O\n",
        "Oslo\t(ORG(LOC)\nBank\t)\n\nHi\t_\n",
        "d 0 0 Oslo NNP (TOP(NP* (ORG(LOC*) (7\n"
        "d 0 1 Bank NNP *)) *) 7)\n\nd 0 0 Hi UH (TOP*) * -\n",
    ],
)
def test_other_layouts_of_the_same_sentences(content, read):
    result = read(content)
    assert result.texts == ["Oslo Bank", "Hi"]
    assert result.mentions == [("Oslo Bank", "ORG"), ("Oslo", "LOC")]


def test_ids_of_tokens_are_not_the_words(read):
    assert read(table("1-1 1-2 1-3 1-4", "a b c d", "O O O B-X")).texts == ["a b c d"]


def test_a_column_of_documents_names_them(read):
    rows = "7\ta\tO\n7\tb\tO\n\n7\tc\tO\n7\td\tO\n8\te\tB-X\n"
    assert [record.meta["document"] for record in read(rows).records] == ["7", "7", "8"]
    assert read(rows, documents=True).texts == ["a b c d", "e"]


def test_a_hipe_comment_may_stand_inside_a_mention(read):
    rows = [
        "TOKEN\tNE\tMISC",
        "# document_id = a",
        "New\tB-loc\tEndOfLine",
        "# segment_iiif_link = _",
    ]
    rows += ["York\tI-loc\t_", "#\tO\t_", "# document_id = b", "Hi\tO\t_"]
    result = read("\n".join(rows))
    assert [(record.id, record.text) for record in result.records] == [
        ("a", "New York #"),
        ("b", "Hi"),
    ]
    assert result.mentions == [("New York", "loc")]


@given(st.lists(st.sampled_from(["O", *(f"{p}-{label}" for p in "BIELSUM" for label in "XY")])))
def test_the_quick_decoder_agrees_with_the_general_one(tags):
    stacks = [parse_tag(tag) for tag in tags]
    assert list(decode_tags(stacks)) == list(decode_tags([*stacks, (None, None)]))
