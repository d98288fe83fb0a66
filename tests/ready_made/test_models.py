"""The models in the package. The sentences here are invented, and model-labelled."""
# ruff: noqa: E501

import re
from functools import cache

import pytest
import spacy
from typer.testing import CliRunner

import spacy_nested_boundary
from spacy_nested_boundary import InputError, bracket, ready_made
from spacy_nested_boundary.cli import app
from tests.conftest import ROOT
from tests.helpers import NAME, architecture

load = cache(spacy_nested_boundary.load)
LISBON = "Reporters met the president of Portugal in Lisbon on Tuesday."
SENTENCES = {
    "en_general": [
        "[person Reporters] met [person the president of [place Portugal]] in [place Lisbon] on [time Tuesday].",
        "[person The mayor of [place New York]] opened [organization a school] in [place Brooklyn] [time last week].",
    ],
    "en_biomedical": [
        "Expression of the [DNA [protein IL-2] gene] in [cell_type T cells] requires [protein NF-κB].",
        "[RNA [protein TNF-alpha] mRNA] was measured in [cell_line Jurkat cells].",
    ],
    "en_fiction": [
        "[PER The captain of [VEH the ship]] waited in [FAC the garden of [FAC the old rectory]].",
        "[PER Her brother] had gone to [GPE London], and [PER the servants] didn’t know it.",
    ],
    "de_news": [
        "[PER Angela Merkel] besuchte die [ORG Universität [LOC Leipzig]] und die [LOCderiv deutsche] Botschaft in [LOC Paris].",
        "Am Samstag spielt [ORG Borussia [LOC Dortmund]] in [LOC Hamburg].",
    ],
}


def texts(doc):
    return [span.text for span in doc.spans["nested"]]


@pytest.mark.parametrize("name", SENTENCES)
def test_mentions_that_a_reader_would_mark(name):
    for expected in SENTENCES[name]:
        assert bracket(load(name)(re.sub(r"\[\w+ |\]", "", expected))) == expected


@pytest.mark.parametrize("name", SENTENCES)
def test_size_and_card(name):
    files = [path for path in ready_made.folder_of(name).rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 8_000_000
    meta = load(name).meta
    assert all(source["author"] and source["license"] for source in meta["sources"])
    assert set(meta["card"]["teacher_dev"]["labels"]) <= set(meta["labels"][NAME])
    assert f"{100 * meta['card']['test']['overall']['f']:.1f}" in (
        ROOT / "docs/ready-made.md"
    ).read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"keep": "no_pronouns"}, ["Lisbon", "reporters", "the president of Portugal", "Portugal"]),
        ({"keep": "names"}, ["Lisbon", "the president of Portugal", "Portugal"]),
        ({"labels": ["place"]}, ["Lisbon", "Portugal"]),
    ],
)
def test_keeping_some(options, expected):
    nlp = spacy_nested_boundary.load("en_general", **options)
    assert texts(nlp("In Lisbon, reporters told him about the president of Portugal.")) == expected


def test_a_capital_that_opens_a_sentence_makes_no_name():
    nlp = spacy_nested_boundary.load("en_general", keep="names")
    assert texts(nlp("Reporters left. Portugal is warm.")) == ["Portugal"]


@pytest.mark.parametrize("by_config", [False, True])
def test_in_another_pipeline(by_config, tmp_path):
    nlp = spacy.blank("en")
    if by_config:
        model = architecture("ReadyMade", name="en_general")
        nlp.add_pipe(NAME, config={"model": model, "threshold": 0.45})
        nlp.initialize()
    else:
        nlp.add_pipe(NAME, source=load("en_general"))
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        assert bracket(pipeline(LISBON)) == SENTENCES["en_general"][0]


def test_names_on_the_command_line(tmp_path):
    listed = CliRunner().invoke(app, ["models"]).output
    assert all(f"{name}: " in listed for name in SENTENCES)
    (tmp_path / "text.txt").write_text(LISBON)
    arguments = ["predict", "en_general", str(tmp_path / "text.txt"), "--to", "brackets"]
    assert SENTENCES["en_general"][0] in CliRunner().invoke(app, arguments).output
    kept = CliRunner().invoke(app, [*arguments, "--keep", "names", "--label", "person"]).output
    assert kept.strip() == "Reporters met [person the president of Portugal] in Lisbon on Tuesday."
    arguments[1] = "en_generic"
    assert "en_general" in str(CliRunner().invoke(app, arguments).exception)


def test_errors_list_the_models():
    with pytest.raises(InputError, match="de_news, en_biomedical, en_fiction, en_general"):
        spacy_nested_boundary.load("english")
    nlp = spacy.blank("en")
    nlp.add_pipe(NAME)
    with pytest.raises(RuntimeError, match="en_general"):
        nlp(LISBON)
