"""Folders that hold a document once for each annotator, and folders of plain texts."""

import shutil
import zipfile

import pytest

from spacy_nested_boundary import InputError


@pytest.fixture
def project(samples, tmp_path):
    return shutil.copytree(samples / "exports/inception_project", tmp_path / "project")


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({}, 2),
        ({"annotators": "union"}, 3),
        ({"annotators": "majority"}, 2),
        ({"annotator": "user2"}, 3),
    ],
)
def test_without_curation_the_policy_chooses(settings, count, project, read_path):
    shutil.rmtree(project / "curation")
    result = read_path(shutil.make_archive(project, "zip", project.parent, "project"), **settings)
    assert (len(result.records), len(result.mentions)) == (1, count)
    with pytest.raises(InputError, match="several annotators did this text: user1, user2"):
        read_path(project, annotators="fail")


def test_an_annotator_can_be_chosen_over_the_curator(project, read_path):
    assert len(read_path(project, annotator="user1").mentions) == 2


def test_zipped_xmi_and_documents_that_nobody_opened(project, samples, save, read_path):
    (project / "annotation/other.txt").mkdir()
    with zipfile.ZipFile(project / "annotation/other.txt/ann.zip", "w") as zipped:
        zipped.write(samples / "exports/inception.xmi", "ann.xmi")
        zipped.writestr("TypeSystem.xml", "<typeSystemDescription/>")
    save("Untouched", "project/source/third.txt")
    save(b"\xac\xed" + bytes(20), "project/annotation_ser/other.txt/ann.ser")
    result = read_path(project)
    assert [record.id for record in result.records] == ["minutes.txt", "other.txt"]
    assert (len(result.mentions), len(result.lines("skipped", "nobody annotated"))) == (6, 1)


def test_a_backup_without_a_readable_format_says_how_to_export(project, read_path):
    for folder in ("annotation", "curation"):
        shutil.rmtree(project / folder)
    with pytest.raises(InputError, match="Export it again, with WebAnno TSV 3"):
        read_path(project)


def test_doccano_members_follow_the_policy(save, read_path, tmp_path):
    for name, spans in {"ann": [[0, 1, "X"]], "bob": [[2, 3, "X"]], "idle": []}.items():
        lines = [{"id": 1, "text": "a b", "label": spans}, {"id": 2, "text": "c", "label": []}]
        save([line | {"Comments": []} for line in lines], f"{name}.jsonl")
    assert [record.mentions and len(record.mentions) for record in read_path(tmp_path).records] == [
        1,
        [],
    ]
    assert read_path(tmp_path, annotator="bob").mentions == [("b", "X")]
    assert read_path(tmp_path, annotators="union").mentions == [("a", "X"), ("b", "X")]
    with pytest.raises(InputError, match=r"several annotators did this text: ann, bob\."):
        read_path(tmp_path, annotators="fail")


def test_plain_texts_count_only_where_nothing_is_annotated(save, read_path, tmp_path):
    files = {"a.txt": "One.\nTwo.", "b.md": "Three.", "c.csv": "id,text\n7,Four.\n"}
    for name, content in (files | {"README.txt": "About", "desktop.ini": "[x]"}).items():
        save(content, name)
    result = read_path(tmp_path, plain_texts=True)
    assert result.texts == ["One.\nTwo.", "Three.", "Four."]
    assert [(r.id, r.mentions) for r in result.records] == [
        ("a", None),
        ("b.md", None),
        ("7", None),
    ]
    with pytest.raises(InputError, match="found no documents"):
        read_path(tmp_path)
    save("Ada\tB-PER\n", "d.iob2")
    assert read_path(tmp_path, plain_texts=True).texts == ["Ada"]
