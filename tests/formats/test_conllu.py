import pytest

from spacy_nested_boundary import InputError


def conllu(*lines):
    """Rows are given as "id form misc"; comments and blank lines as they are."""

    def row(line):
        id, form, misc = line.split()
        return "\t".join([id, form, *"_______", misc])

    return "".join((row(line) if line[:1].isdigit() else line) + "\n" for line in lines)


def words(record):
    return [record.text[start:end] for start, end in record.tokens]


def test_brackets_give_nested_mentions_in_the_written_text(read_path, samples):
    result = read_path(samples / "exports/entity_brackets.conllu")
    assert result.texts == ["The Velmora Harbour Trust hired Ina Torvik."]
    assert result.mentions == [
        ("Velmora Harbour Trust", "ORG"),
        ("Velmora", "LOC"),
        ("Ina Torvik", "PER"),
    ]
    assert (result.records[0].id, result.records[0].meta) == ("d1-1", {"document": "d1"})


def test_tags_in_misc(read_path, samples):
    result = read_path(samples / "exports/misc_name_tags.conll")
    assert result.mentions == [("Velmora Harbour Trust", "ORG"), ("Ina Torvik", "PER")]


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("# global.Entity = eid-etype-head-other", "Entity=(e1-org-2(e2-loc-1-a=b)", "Entity=e1)"),
        ("# global.Entity = entity-GRP-infstat", "Entity=(org-1-new(loc-2-new)", "Entity=1)"),
        ("# no header", "Entity=(org-1(loc-2)", "Entity=org-1)"),
        ("# no header", "Entity=(1-org-new(2-loc-new)", "Entity=1)"),
        ("# two levels", "ner_1=B-org|ner_2=B-loc", "ner_1=I-org|Gloss=B-52"),
    ],
)
def test_notations(read, header, first, second):
    result = read(conllu(header, f"1 Oslo {first}", f"2 Bank {second}", "3 shut _"))
    assert result.mentions == [("Oslo Bank", "org"), ("Oslo", "loc")]


def test_multiword_tokens_are_divided_where_their_words_spell_them(read):
    rows = ["1-2 Ada's _", "1 Ada Entity=(1-per)", "2 's _", "3-4 zum _", "3 zu _"]
    rows += ["4 dem Entity=(2-loc", "5 See Entity=2)|SpaceAfter=No", "6 . _"]
    result = read(conllu(*rows))
    assert result.texts == ["Ada's zum See."]
    assert words(result.records[0]) == ["Ada", "'s", "zum", "See", "."]
    assert result.mentions == [("Ada", "per"), ("zum See", "loc")]
    assert result.lines("assumed", "contraction") == [4]


def test_a_tag_may_stand_on_the_multiword_token(read):
    rows = ["1 Banca ner=B-ORG", "2-3 del ner=I-ORG", "2 di _", "3 il _", "4 Sud ner=E-ORG"]
    assert read(conllu(*rows)).mentions == [("Banca del Sud", "ORG")]


def test_an_empty_node_is_no_part_of_the_text(read):
    result = read(conllu("0.1 she Entity=(1-per)", "1 saw _", "1.1 it _", "2 Ada Entity=(2-per)"))
    assert (result.texts, result.mentions) == (["saw Ada"], [("Ada", "per")])
    assert result.lines("skipped", "empty mention") == [1]


def test_discontinuous_mentions_follow_the_policy(read):
    text = conllu("1 left Entity=(e1[1/2]-part)", "2 and _", "3 lung Entity=(e1[2/2]-part)")
    assert read(text).mentions == [("left and lung", "part")]
    assert read(text, discontinuous="split").mentions == [("left", "part"), ("lung", "part")]


def test_a_mention_across_sentences_joins_them(read):
    result = read(conllu("1 St. Entity=(1-loc", "", "1 Ives Entity=1)", "", "1 Yes _"))
    assert result.texts == ["St. Ives", "Yes"]
    assert result.records[0].sentence_starts == [0, 4]
    assert (result.mentions, result.records[1].mentions) == ([("St. Ives", "loc")], [])


def test_a_treebank_without_entities_is_unannotated(read):
    [record] = read(conllu("# text = Hi,  you", "1 Hi _", "2 , _", "3 you _")).records
    assert (record.text, record.mentions) == ("Hi,  you", None)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["1 a _", "2 b Entity=(1-x"], r":2: the mention \(1-x is never closed"),
        (["1 a Entity=(1-x", "", "# newdoc", "1 b Entity=1)"], ":1: .* never closed"),
        (["1 a Entity=(1-x)", "2 b Entity=7)"], r":2: 7\) closes no open mention"),
        (["1 a NE=P_1"], ":1: 'P_1' is not a tag"),
        (["1 a name=B-X", "2 b name=X"], ":2: 'X' is not a tag"),
        (["1 a _", "2 b _", "x\ty"], ":3: .* is not a CoNLL-U row"),
    ],
)
def test_faults_name_their_line(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(conllu(*rows))


@pytest.mark.parametrize(
    ("split", "counts"),
    [
        ("train", (6105, 101_817, 28_495, 10_895)),
        ("dev", (888, 15_124, 4204, 1611)),
        ("test", (793, 14_908, 4121, 1729)),
    ],
)
def test_gum(read_path, shared, split, counts):
    result = read_path(shared / "corpora/gum" / split)
    inner = sum(
        any(o.start <= m.start and m.end <= o.end and o[:2] != m[:2] for o in record.mentions)
        for record in result.records
        for m in record.mentions
    )
    tokens = sum(len(record.tokens) for record in result.records)
    assert (len(result.records), tokens, len(result.mentions), inner) == counts
    assert len(result.report.labels) == 10
    assert not result.lines("assumed", "# text")
