"""Writing records, and turning them into docs."""

from dataclasses import replace

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin, Span

from spacy_nested_boundary.errors import InputError
from spacy_nested_boundary.formats import Report, write_records
from spacy_nested_boundary.formats.checks.mentions import reading_order
from spacy_nested_boundary.formats.docs import doc_to_record, record_to_doc
from spacy_nested_boundary.formats.writing import WRITERS
from spacy_nested_boundary.records import Mention, Record

PIECES = ["ab", "O", "B-X", "1", "1,2", "é", "😀", "#", '"', "-", "|", "{", " ", " ", "\n", "\r\n"]
PIECES += ["\t", "\xa0", ",", ";", "_", "[", "\\n"]


@st.composite
def records(draw, *, trimmed=True):
    text = "".join(draw(st.lists(st.sampled_from(PIECES), max_size=12))) + "z"
    edges = st.sampled_from([i for i, char in enumerate(text) if not (trimmed and char.isspace())])
    labels = st.sampled_from(["X", "Y-Z", "Ü|2", "NP"])
    triples = draw(st.lists(st.tuples(edges, edges, labels), max_size=6))
    unique = {(min(a, b), max(a, b) + 1, label) for a, b, label in triples}
    scores = st.sampled_from([None, 0.0, 0.9, 0.123456])
    mentions = [Mention(*triple, draw(scores)) for triple in sorted(unique)]
    return Record(
        text,
        sorted(mentions, key=reading_order),
        annotated_labels=draw(st.none() | st.lists(labels, max_size=2)),
        id=draw(st.sampled_from([None, 0, "a/b"])),
        meta=draw(st.sampled_from([{}, {"tags": [1, {"a": None}]}])),
    )


corpora = st.lists(records(), min_size=1, max_size=3)


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


@pytest.fixture(scope="module")
def round_trip(tmp_path_factory, read_path, nlp):
    def round_trip(corpus, name, **settings):
        path = tmp_path_factory.mktemp("out") / name
        write_records(corpus, path, nlp=nlp, **settings)
        return read_path(path).records

    return round_trip


@given(corpora)
def test_span_jsonl_keeps_everything(round_trip, corpus):
    assert round_trip(corpus, "a.jsonl.gz") == corpus


@given(corpora)
def test_docbin_keeps_everything_and_adds_tokens(round_trip, corpus):
    once = round_trip(corpus, "a.spacy")
    assert [replace(record, tokens=None) for record in once] == corpus
    assert round_trip(once, "a.jsonl") == once


@given(corpora)
def test_brat_keeps_texts_and_mentions(round_trip, corpus):
    def essence(records):
        names = {"U_2": "Ü|2"}
        return sorted(
            (r.text, sorted((a, b, names.get(label, label)) for a, b, label, _ in r.mentions))
            for r in records
        )

    assert essence(round_trip(corpus, "a", format="brat")) == essence(corpus)


@given(corpora)
def test_prodigy_keeps_everything_and_adds_tokens(round_trip, corpus):
    back = round_trip(corpus, "a.jsonl", format="prodigy")
    assert [replace(record, tokens=None) for record in back] == corpus


@given(corpora)
def test_label_studio_keeps_everything(round_trip, corpus):
    assert round_trip(corpus, "a.json", format="label-studio") == corpus


def without_scores(record):
    return replace(record, mentions=[m._replace(score=None) for m in record.mentions])


@given(corpora)
def test_doccano_keeps_all_but_scores(round_trip, corpus):
    assert round_trip(corpus, "a.jsonl", format="doccano") == list(map(without_scores, corpus))


@given(records())
def test_webanno_keeps_the_text_and_its_mentions(round_trip, record):
    (back,) = round_trip([record], "a", format="webanno")
    indent = len(record.text) - len(record.text.lstrip())
    assert back.text == " " * indent + record.text[indent:]
    assert back.mentions == without_scores(record).mentions


@pytest.mark.parametrize("format", ["label-studio", "prodigy", "doccano"])
def test_an_unannotated_text_stays_unannotated(round_trip, format):
    (back,) = round_trip([Record("Later 😀", id="x")], "a.json", format=format)
    assert (back.text, back.mentions, back.id) == ("Later 😀", None, "x")


@given(corpora)
def test_columns_keep_all_but_spacing(round_trip, corpus):
    def essence(record):
        def offset(end):
            return len("".join(record.text[:end].split()))

        spans = [(offset(start), offset(end), label) for start, end, label, _ in record.mentions]
        return "".join(record.text.split()), spans

    assert list(map(essence, round_trip(corpus, "a.iob2"))) == list(map(essence, corpus))


@given(records(trimmed=False), st.sampled_from([None, []]))
def test_a_doc_has_the_exact_text_and_mentions(nlp, record, tokens):
    doc = record_to_doc(replace(record, tokens=tokens), nlp)
    assert replace(doc_to_record(doc), tokens=None) == record


def test_tokens_sentences_and_norms(nlp):
    record = Record("IL-2  up. Go", tokens=[(0, 2), (2, 4), (6, 9)], sentence_starts=[0, 10])
    doc = record_to_doc(record, nlp)
    assert [token.text for token in doc] == ["IL", "-2", " ", "up.", "Go"]
    assert [sentence.text for sentence in doc.sents] == ["IL-2  up.", "Go"]
    assert "nested" not in doc.spans
    doc = record_to_doc(Record("Adas don't", [Mention(0, 3, "X")]), nlp)
    assert [token.norm_ for token in doc] == ["ada", "s", "do", "not"]


def test_scores_are_float32_and_extension_data_is_not_meta(nlp):
    doc = record_to_doc(Record("a", [Mention(0, 1, "X", 0.9)]), nlp, spans_key="sc")
    assert doc.spans["sc"].attrs["scores"].dtype == "float32"
    doc.user_data["._.", "score", 0, 1] = 0.9
    assert doc_to_record(doc, spans_key="sc").meta == {}


@pytest.mark.parametrize(
    ("policy", "quotes"), [("split", ["Ada"]), ("expand", ["Adas"]), ("drop", [])]
)
@pytest.mark.parametrize("name", ["a.spacy", "a.iob2", "a.jsonl"])
def test_a_mention_that_cuts_a_token(policy, quotes, name, round_trip):
    corpus = [Record("Adas book", [Mention(0, 3, "PER")]), Record("Oslo", [Mention(0, 4, "LOC")])]
    annotated = [r for r in round_trip(corpus, name, misaligned=policy) if r.mentions is not None]
    assert [[r.text[start:end] for start, end, *_ in r.mentions] for r in annotated] == [
        [quote] for quote in [*quotes, "Oslo"]
    ]
    with pytest.raises(InputError, match="'Ada' cuts the token 'Adas'"):
        round_trip(corpus, name, misaligned="fail")


def test_columns_keep_documents_and_report_what_they_cannot(round_trip):
    report = Report()
    corpus = [
        Record("a b c", [Mention(0, 3, "X", 0.5)], sentence_starts=[0, 2, 4]),
        Record("d"),
        Record("e", []),
    ]
    back = round_trip(corpus, "a.iob2", report=report)
    assert [(r.text, r.meta["document"][-1]) for r in back] == [
        ("a b", "1"),
        ("c", "1"),
        ("e", "2"),
    ]
    assert [case.reason.split()[0] for case in report.cases] == [
        "scores",
        "sentences",
        "unannotated",
    ]


@pytest.mark.parametrize("format", WRITERS)
def test_a_failed_write_leaves_nothing(format, nlp, tmp_path):
    def failing():
        yield Record("a", [])
        raise InputError("bad line")

    with pytest.raises(InputError, match="bad line"):
        write_records(failing(), tmp_path / "out", format=format, nlp=nlp)
    assert not list(tmp_path.iterdir())


def test_brat_does_not_replace_a_folder_of_work(save):
    with pytest.raises(InputError, match="new or empty folder"):
        write_records([Record("a")], save("work", "out/a.ann").parent, format="brat")


def test_docbin_from_any_key_or_ents(nlp, read):
    def docbin(*keys):
        doc = nlp("Ada left")
        doc.ents = [Span(doc, 0, 1, "ents")]
        for key in keys:
            doc.spans[key] = [Span(doc, 0, 2, key)]
        return DocBin(docs=[doc]).to_bytes()

    assert read(docbin()).mentions == [("Ada", "ents")]
    assert read(docbin("sc")).mentions == [("Ada left", "sc")]
    assert read(docbin("sc"), layer="ents").mentions == [("Ada", "ents")]
    result = read(docbin("sc", "nested"))
    assert (result.mentions, result.lines("skipped", "")) == ([("Ada left", "nested")], [1, 1])
    with pytest.raises(InputError, match="those found: a, b, ents"):
        read(docbin("a", "b"))
    with pytest.raises(InputError, match="not a DocBin, or it is damaged"):
        read(docbin()[:-20], "a.spacy")
