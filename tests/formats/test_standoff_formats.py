"""brat, PubTator, WebAnno, NNE, GENIA and ACE, beyond what their samples show."""

import pytest

from spacy_nested_boundary.errors import InputError

HEADER = "#FORMAT=WebAnno TSV 3.3\n"


def test_brat_fragments_line_breaks_and_other_lines(read, save):
    save("New\nYork and old Rome", "a.txt")
    lines = [
        "T1\tLOC 0 3;4 8\tNew York",
        "T2\tCITY 0 8\tNew\nYork",
        "T3\tOdd 0 3;17 21\tNew Rome",
        "R1\tNear Arg1:T1 Arg2:T3",
        "*\tEquiv T1 T2",
    ]
    result = read("\n".join(lines), "a.ann", discontinuous="drop")
    assert result.mentions == [("New\nYork", "CITY"), ("New\nYork", "LOC")]
    assert sorted(result.lines("skipped", "")) == [4, 5, 6]
    with pytest.raises(InputError, match=r"a.ann:2: .* is not a brat annotation"):
        read("T1\tLOC 0 3\tNew\nT2\tLOC 4\tYork\n", "a.ann")


def test_brat_offsets_that_count_a_byte_order_mark(read, save):
    save("\ufeffAda left", "a.txt")
    assert read("T1\tPER 1 4\tAda\n", "a.ann").mentions == [("Ada", "PER")]


def test_pubtator_articles_relations_and_empty_abstracts(read):
    content = "1|t|Flu|cold\n1|a|\n1\t0\t3\tFlu\tDisease\tD1\n1\tCID\tD1\tD2\n2|t|Hi\n2|a|Ada\n"
    result = read(content + "2\t3\t6\tAda\tPER\n")
    assert result.texts == ["Flu|cold", "Hi Ada"]
    assert result.mentions == [("Flu", "Disease"), ("Ada", "PER")]
    assert result.lines("skipped", "relation") == [4]
    with pytest.raises(InputError, match=r":7: .* does not start with the id"):
        read(content + "1\t3\t6\tAda\tPER\n")


def test_webanno_subtokens_escapes_and_utf16(read):
    result = read(
        HEADER + "#T_SP=webanno.custom.Span|value\n\n\n"
        "#Text=😀 a_b\n#Text=x😀yz\n"
        "1-1\t0-2\t😀\t_\n"
        "1-2\t3-6\ta\\_b\tA\\|B|C[1]\n"
        "1-3\t7-12\tx😀yz\t_\n"
        "1-3.1\t7-11\tx😀y\tC[1]\n"
        "1-3.2\t10-12\tyz\tD\n\n"
        "#Text=End\n2-1\t14-17\tEnd\t*\n"
    )
    assert result.texts == ["😀 a_b\nx😀yz  End"]
    assert result.mentions == [("a_b\nx😀y", "C"), ("a_b", "A|B"), ("yz", "D")]
    assert result.records[0].sentence_starts == [0, 12]
    assert result.lines("skipped", "without a label") == [14]


def test_webanno_layers(read):
    content = (
        HEADER + "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue\n"
        "#T_SP=webanno.custom.Person|\n"
        "#T_SP=webanno.custom.Role|ROLE_webanno.custom.Role:of_Link|webanno.custom.Person|kind\n"
        "#T_RL=webanno.custom.Knows|how|BT_webanno.custom.Person\n\n\n"
        "#Text=Ada\n1-1\t0-3\tAda\tNNP\t*\tself\t1-1\tPoet\twell\t1-1\t\n"
    )
    result = read(content)
    assert result.mentions == [("Ada", "Person"), ("Ada", "Poet")]
    assert result.lines("skipped", "layer Knows.how") == [9]
    assert read(content, layer="POS").mentions == [("Ada", "NNP")]
    with pytest.raises(InputError, match=r"one of: .*Role.kind"):
        read(content, layer="Role.sort")


def test_nne_with_exclusive_ends_and_heads(read):
    result = read("Hi\nUH\n\n\nAda King\nNNP NNP\n0,2,1,2 PER\n\n")
    assert (result.texts, result.mentions) == (["Hi", "Ada King"], [("Ada King", "PER")])
    with pytest.raises(InputError, match=r":3: 'oops' is not a mention"):
        read("Ada\nNNP\n0,0 PER|oops\n", format="nne")


def test_genia_labels(read):
    content = (
        '<set><article><sentence><cons sem="(AND G#cell_type G#cell_type)"><cons>B</cons> &amp; '
        '<cons>T</cons> cells</cons> of <cons sem="G#virus">HIV</cons> make '
        '<cons sem="G#RNA_molecule">mRNA</cons></sentence></article></set>'
    )
    result = read(content)
    assert (result.mentions, len(result.lines("skipped", ""))) == ([("mRNA", "RNA")], 4)
    assert read(content, genia_labels="all").mentions == [
        ("B & T cells", "cell_type"),
        ("HIV", "virus"),
        ("mRNA", "RNA_molecule"),
    ]


@pytest.mark.parametrize(
    "declaration", ['[<!ENTITY x SYSTEM "{}">]', '[<!ENTITY x "y">]', 'SYSTEM "{}"']
)
def test_xml_expands_no_entities(declaration, read, save):
    doctype = declaration.format(save('<!ENTITY x "private">', "other.dtd"))
    with pytest.raises(InputError, match="&x; is not one of XML's own"):
        read(f"<!DOCTYPE set {doctype}><set><sentence>&x;</sentence></set>")


def test_xml_depth_is_limited(read):
    with pytest.raises(InputError, match="limit of 100 levels"):
        read("<set><sentence>" + "<cons>" * 100)


def test_ace_heads(samples, read_path):
    result = read_path(samples / "ace.apf.xml", ace_span="head")
    assert result.mentions == [("Bank", "ORG"), ("Málaga", "LOC"), ("Zoë", "PER")]


@pytest.mark.parametrize("last", [14, 10])
def test_ace_offsets_with_ampersands_counted_either_way(last, read, save):
    save('<DOC>\n<TEXT a="b">P&amp;Q bank</TEXT> x</DOC>', "a.sgm")
    charseq = f'<charseq START="1" END="{last - 2}">P&amp;Q bank</charseq>'
    result = read(
        f'<source_file><document><entity TYPE="ORG"><entity_mention><extent>{charseq}</extent>'
        f"</entity_mention></entity>\n<value><value_mention><extent>{charseq}</extent>"
        "</value_mention></value></document></source_file>",
        "a.apf.xml",
    )
    assert (result.mentions, result.lines("skipped", "ACE value")) == ([("P&Q bank", "ORG")], [2])
