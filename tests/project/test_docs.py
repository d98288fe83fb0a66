import re
import shutil

import pytest
import spacy
from spacy.cli.train import train

from tests.conftest import ROOT
from tests.helpers import MAYOR

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.fixture
def project(model_path, tmp_path, monkeypatch):
    shutil.copytree(model_path, tmp_path / "training/demo/model-best")
    monkeypatch.chdir(tmp_path)


def test_recipes_run(project, tmp_path):
    if not spacy.util.is_package("en_core_web_md"):
        # A folder of that name stands in, with the same kind of output.
        english = spacy.blank("en")
        english.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "New York"}])
        english.to_disk(tmp_path / "en_core_web_md")
    names = {}
    for code in examples(ROOT / "docs/recipes.md", "python"):
        exec(code, names)
    assert names["nlp"].get_pipe("nested_boundary_ner").labels == ("LOC", "PER", "DATE")
    assert list(names["both"](MAYOR).spans) == ["nested", "places"]


def test_the_examples_of_the_ready_made_models_run(capsys):
    names = {}
    for page in ("README.md", "docs/ready-made.md"):
        for code in examples(ROOT / page, "python"):
            exec(code, names)
    printed = capsys.readouterr().out.splitlines()[0]
    assert f"# {printed}" in (ROOT / "README.md").read_text("utf-8")


def test_training_goes_on_from_a_sourced_component(project, tmp_path):
    (sourced,) = examples(ROOT / "docs/recipes.md", "ini")
    preset = (ROOT / "configs/default.cfg").read_text().replace('"en"', '"xx"')
    start, end = preset.index("[components.nested"), preset.index("[corpora]")
    (tmp_path / "config.cfg").write_text(preset[:start] + sourced + preset[end:])
    (tmp_path / "new.jsonl").write_text(
        '{"text": "today", "spans": [[0, 5, "DATE"]], "annotated_labels": ["DATE"]}'
    )
    overrides = {"paths.train": "new.jsonl", "paths.dev": "new.jsonl", "training.max_steps": 1}
    train("config.cfg", "out", overrides=overrides)
    nlp = spacy.load("out/model-last")
    assert nlp.get_pipe("nested_boundary_ner").labels == ("LOC", "PER", "DATE")
    doc = nlp(MAYOR)
    assert [span.label_ for span in doc.spans["nested"]] == ["PER", "LOC"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
