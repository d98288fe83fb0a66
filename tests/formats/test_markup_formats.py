"""BioC, UIMA, inline XML and Label Studio's HTML, beyond what their samples show."""

import sys

import pytest

from spacy_nested_boundary import InputError

NER = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
SEGMENTS = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type"


@pytest.mark.parametrize("kind", ["xml", "json"])
def test_bioc_as_its_library_writes_it(kind, read):
    bioc = pytest.importorskip("bioc")
    from bioc import biocjson, biocxml

    def annotation(label, text, *locations):
        made = bioc.BioCAnnotation()
        made.id, made.text, made.infons = "0", text, {"type": label}
        made.locations = [bioc.BioCLocation(*location) for location in locations]
        return made

    title = bioc.BioCPassage.of_text("TNF-α 😀 rises", 0)
    title.add_annotation(annotation("Gene", "TNF-α", (0, 5)))
    # PubMed Central starts each passage where the bytes of the last one end.
    sentence = bioc.BioCSentence.of_text("In T and B cells", 18)
    sentence.add_annotation(annotation("Cell", "T cells", (21, 1), (29, 5)))
    body = bioc.BioCPassage.of_sentences(sentence)
    document = bioc.BioCDocument.of_passages(title, body)
    document.id = "7"
    document.add_annotation(annotation("Cell", "B cells", (27, 7)))
    collection = bioc.BioCCollection.of_documents(document, document)
    result = read((biocxml if kind == "xml" else biocjson).dumps(collection))
    assert (
        result.mentions == [("TNF-α", "Gene"), ("T and B cells", "Cell"), ("B cells", "Cell")] * 2
    )
    assert (result.records[0].id, result.report.files) == ("7", {"bioc": 1})


@pytest.mark.filterwarnings("ignore:::cassis.typesystem")
@pytest.mark.parametrize("kind", ["xmi", "json"])
def test_uima_as_its_library_writes_it(kind, read):
    cassis = pytest.importorskip("cassis")
    types = cassis.load_dkpro_core_typesystem()
    types.create_feature(types.create_type("webanno.custom.Role"), "type", "uima.cas.String")
    cas = cassis.Cas(types, sofa_string="😀 Oslo\nBank")
    for name, begin, end, features in [
        (f"{SEGMENTS}.Sentence", 0, 11, {}),
        *((f"{SEGMENTS}.Token", *stretch, {}) for stretch in [(0, 1), (2, 6), (7, 11)]),
        (NER, 2, 11, {"value": "ORG", "identifier": "Q1"}),
        (NER, 2, 6, {"value": "LOC"}),
        ("webanno.custom.Role", 7, 11, {"type_": "lender"}),
    ]:
        cas.add(types.get_type(name)(begin=begin, end=end, **features))
    content = cas.to_xmi() if kind == "xmi" else cas.to_json()
    result = read(content)
    assert result.mentions == [("Oslo\nBank", "ORG"), ("Oslo", "LOC")]
    assert result.records[0].tokens == [(0, 1), (2, 6), (7, 11)]
    assert len(result.lines("skipped", "layer Role")) == 1
    assert read(content, layer="Role").mentions == [("Bank", "lender")]


@pytest.mark.parametrize("name", ["bioc.xml", "inception.xmi", "inline_tags.xml"])
def test_no_entity_is_expanded(name, samples, read, save):
    declaration, body = (samples / "exports" / name).read_text("utf-8").split("\n", 1)
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{save("secret", "other.txt").as_uri()}">]>'
    with pytest.raises(InputError, match="is not one of XML's own"):
        read(declaration + doctype + body.replace("hired", "&e;"), name)


@pytest.mark.parametrize(
    ("name", "module"), [("bioc.xml", "bioc.biocxml"), ("inception.xmi", "cassis")]
)
def test_a_missing_library_names_its_extra(name, module, samples, read_path, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r"spacy-nested-boundary\[xml\]"):
        read_path(samples / "exports" / name)


def test_tei(read):
    result = read("""<TEI xmlns="http://www.tei-c.org/ns/1.0">
      <teiHeader><author><persName>An Editor</persName></author></teiHeader>
      <text><body><div>
        <head>A letter</head>
        <p xml:id="p1">To the <orgName type="bank">Bank of
            <placeName>Má<lb break="no"/>
            laga</placeName></orgName><note>See <persName>Bo</persName>.</note>, by
          <rs type="person"><hi>my</hi> <choice><sic>anut</sic><corr>aunt</corr></choice></rs>.</p>
        <s><w>Hi</w><persName><w>Ada</w><w>King</w></persName><pc>!</pc></s>
      </div></body></text></TEI>""")
    assert result.texts == ["A letter", "To the Bank of Málaga, by my anut.", "Hi Ada King!"]
    assert result.mentions == [
        ("Bank of Málaga", "orgName"),
        ("Málaga", "placeName"),
        ("my anut", "person"),
        ("Ada King", "persName"),
    ]
    assert result.records[1].id == "p1"


def test_elements_named_as_labels_and_alternative_readings(read):
    result = read(
        "<DOC><DOCNO>7</DOCNO><P><ORG><LOC>Oslo</LOC> Bank</ORG> shut.</P>"
        '<P>By <ALT><EM CATEG="A|B">Ada King</EM> | Ada <EM CATEG="C">King</EM></ALT>.</P></DOC>'
    )
    assert result.texts == ["Oslo Bank shut.", "By Ada King."]
    assert result.mentions == [
        ("Oslo Bank", "ORG"),
        ("Oslo", "LOC"),
        ("Ada King", "A"),
        ("Ada King", "B"),
    ]


def test_other_elements_need_to_be_named(read):
    content = '<?xml version="1.0"?><c><s>The <gene><i>p53</i></gene> gene</s><s>None</s></c>'
    with pytest.raises(InputError, match="--layer"):
        read(content)
    result = read(content, layer="gene")
    assert (result.texts, result.mentions) == (["The p53 gene", "None"], [("p53", "gene")])


@pytest.mark.parametrize(
    "place",
    [
        {
            "start": "/div[1]/p[2]/text()[2]",
            "startOffset": 0,
            "end": "/div[1]/p[2]/b[1]/text()[1]",
            "endOffset": 4,
        },
        {"start": "/div[1]/p[2]", "startOffset": 6, "end": "/div[1]/p[2]", "endOffset": 14},
        {"start": "/x", "startOffset": 0, "end": "/x", "globalOffsets": {"start": 9, "end": 17}},
    ],
)
def test_label_studio_html(place, read):
    html = "<head><title>T</title></head><div><p>A&amp;B<p>😀 Hi,<br>Ada <b>King</b></p></div>"
    value = {**place, "text": "Ada King", "hypertextlabels": ["PER"]}
    task = {"data": {"html": html}, "annotations": [{"result": [{"value": value}]}]}
    result = read([{"data": {"html": "<p>Nobody</p>"}, "annotations": [{"result": []}]}, task])
    assert result.texts == ["Nobody", "A&B\n😀 Hi,\nAda King"]
    assert result.mentions == [("Ada King", "PER")]


def test_xmi_with_bookkeeping_links_and_several_values(read):
    pytest.importorskip("cassis")
    result = read("""<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore"
      xmlns:tcas="http:///uima/tcas.ecore" xmlns:custom="http:///webanno/custom.ecore"
      xmlns:api="http:///de/tudarmstadt/ukp/clarin/webanno/api/type.ecore" xmi:version="2.0">
      <tcas:DocumentAnnotation xmi:id="2" sofa="1" begin="0" end="8" language="en"/>
      <api:LayerDefinition xmi:id="3" name="webanno.custom.Span"/>
      <custom:Span xmi:id="4" sofa="1" end="3" sure="true">
        <kinds>A</kinds><kinds>B</kinds></custom:Span>
      <custom:Link xmi:id="5" sofa="1" begin="0" end="3" Governor="4" Dependent="4" label="is"/>
      <cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" sofaString="Ada left"/>
      <cas:View sofa="1" members="2 3 4 5"/></xmi:XMI>""")
    assert result.mentions == [("Ada", "A"), ("Ada", "B")]
    assert len(result.lines("skipped", "layer Link")) == 1
