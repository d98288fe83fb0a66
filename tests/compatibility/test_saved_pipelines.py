"""Pipelines that were saved by a release. Add new ones; never regenerate these."""

import json
import tarfile
from pathlib import Path

import pytest
import spacy

from spacy_nested_boundary import to_json
from spacy_nested_boundary.component.storage import FORMAT_VERSION
from tests.helpers import HEADS

FOLDER = Path(__file__).parent
SAVED = sorted(FOLDER.glob("format-*/*.tar.xz"))


@pytest.mark.parametrize("archive", SAVED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_gives_the_output_that_it_gave_when_saved(archive, tmp_path):
    with tarfile.open(archive) as tar:
        tar.extractall(tmp_path, filter="data")
    nlp = spacy.load(tmp_path)
    expected = json.loads(archive.with_name(archive.name.replace(".tar.xz", ".json")).read_text())
    for item in expected:
        spans = [{**s, "score": pytest.approx(s["score"], abs=1e-3)} for s in item["spans"]]
        assert to_json(nlp(item["text"]))["spans"] == spans


@pytest.mark.parametrize("head", HEADS)
def test_the_current_format_is_among_them(head):
    assert FOLDER / f"format-{FORMAT_VERSION}" / f"{head}.tar.xz" in SAVED
