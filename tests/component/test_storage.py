import json
import pickle
import shutil

import pytest
import spacy
import torch

from spacy_nested_boundary import InputError
from tests.helpers import MAYOR, MAYOR_MENTIONS, NAME, blank, mentions


@pytest.fixture
def copy(model_path, tmp_path):
    return shutil.copytree(model_path, tmp_path / "model")


def test_weights_load_without_pickle(model_path, monkeypatch):
    spacy.blank("en")
    for module, name in [
        (pickle, "load"),
        (pickle, "loads"),
        (pickle, "Unpickler"),
        (torch, "load"),
    ]:
        monkeypatch.delattr(module, name)
    assert mentions(spacy.load(model_path)(MAYOR)) == MAYOR_MENTIONS


@pytest.mark.parametrize("name", ["model", "cfg"])
@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_truncated_file_is_named(copy, name, share):
    path = copy / NAME / name
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(InputError, match="truncated") as error:
        spacy.load(copy)
    assert error.value.location.path == path


def test_one_changed_weight_is_noticed(copy):
    path = copy / NAME / "model"
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    with pytest.raises(InputError, match="checksum"):
        spacy.load(copy)


def test_newer_format_asks_for_an_upgrade(copy):
    path = copy / NAME / "cfg"
    path.write_text(json.dumps({**json.loads(path.read_text()), "format_version": 99}))
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        spacy.load(copy)


def test_changed_sizes_are_explained(model_path):
    with pytest.raises(InputError, match="sizes unchanged"):
        spacy.load(model_path, config={"components": {NAME: {"model": {"hidden_width": 8}}}})


def test_untrained_pipeline_saves_and_loads(tmp_path):
    nlp = blank()
    nlp.get_pipe(NAME).add_label("X")
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe(NAME).labels == ("X",)
