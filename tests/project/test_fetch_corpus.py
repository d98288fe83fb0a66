import hashlib
import re
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from weasel.util import load_project_config

from scripts.fetch_corpus import SOURCES, fetch, main
from scripts.fetch_raw_text import ARCHIVES, fetch_raw_text, known_words, token_rows
from spacy_nested_boundary.formats.splits import SPLIT_NAMES
from tests.conftest import ROOT


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder, and its address on a loopback server."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path / "served"
    folder.mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def names(folder):
    return {
        split: sorted(path.name for path in (folder / split).iterdir()) for split in SPLIT_NAMES
    }


def test_download_checks_the_checksum(served, tmp_path, monkeypatch):
    folder, url = served
    arguments = ["genia", str(tmp_path / "out"), "--source", url]
    with pytest.raises(SystemExit, match=r"download failed.*404"):
        main(arguments)
    for split in SPLIT_NAMES:
        (folder / f"genia.{split}.iob2").write_text(split)
    with pytest.raises(SystemExit, match=r"genia\.dev\.iob2 has the SHA-256"):
        main(arguments)
    assert not (tmp_path / "out").exists()
    checksums = {"genia.dev.iob2": hashlib.sha256(b"dev").hexdigest()}
    monkeypatch.setitem(SOURCES, "genia", replace(SOURCES["genia"], sha256=checksums))
    main(arguments)
    assert (tmp_path / "out" / "test" / "genia.test.iob2").read_text() == "test"


def test_the_project_s_assets_are_used_and_checked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assets = {asset["dest"]: asset for asset in load_project_config(ROOT)["assets"]}
    for corpus in ("genia", "germeval", "litbank"):
        for name in SOURCES[corpus].downloads:
            url = assets[f"downloads/{corpus}/assets/{name}"]["url"]
            # spaCy would rewrite an address on github.com itself.
            url = re.sub(r"codeload\.(.*)/zip/(.*)", r"\1/archive/\2.zip", url)
            assert url == f"{SOURCES[corpus].base_url}/{name}"
    folder = tmp_path / "downloads/genia/assets"
    folder.mkdir(parents=True)
    for name in SOURCES["genia"].downloads:
        (folder / name).write_text(name)
    with pytest.raises(SystemExit, match=r"genia\.dev\.iob2 has the SHA-256"):
        main(["genia", "downloads/genia"])
    monkeypatch.setitem(SOURCES, "genia", replace(SOURCES["genia"], sha256={}))
    main(["genia", "downloads/genia"])
    assert (folder.parent / "dev/genia.dev.iob2").read_text() == "genia.dev.iob2"


def test_litbank_is_split_by_book_number(served, tmp_path):
    folder, url = served
    with zipfile.ZipFile(folder / SOURCES["litbank"].downloads[0], "w") as archive:
        for number in range(100):
            for layer in ("entities", "events"):
                archive.writestr(f"litbank-3e50/{layer}/tsv/{number}_book_brat.tsv", layer)
    fetch("litbank", tmp_path / "out", url)
    assert names(tmp_path / "out")["dev"] == sorted(f"{n}_book_brat.tsv" for n in range(8, 100, 10))
    assert (tmp_path / "out" / "test" / "9_book_brat.tsv").read_text() == "entities"


@pytest.mark.parametrize("corpus", sorted(SOURCES.keys() - {"gum"}))
def test_local_folder(corpus, shared, tmp_path):
    fetch(corpus, tmp_path, str(shared / "corpora" / corpus))
    expected = [80, 10, 10] if corpus == "litbank" else [1, 1, 1]
    assert [len(files) for files in names(tmp_path).values()] == expected


def test_raw_text_leaves_out_the_held_out_books_and_passages(served, tmp_path):
    folder, url = served
    (source,) = ARCHIVES["en-novels"]
    path = folder / source.repository / "archive" / f"{source.commit}.zip"
    path.parent.mkdir(parents=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("litbank/README.md", "No novel.")
        for number in range(10):
            archive.writestr(f"litbank/original/{number}_a.txt", f"Book\n{number}.\n\nIn dev.")
    fetch_raw_text("en-novels", tmp_path / "raw.txt", ["In dev ."], url)
    assert sorted((tmp_path / "raw.txt").read_text().splitlines()) == [
        f"Book {n}." for n in range(8)
    ]


def test_raw_text_is_freed_of_its_source_s_markup():
    assert token_rows("p53\tB-Gene\nbinds\tO\n\nIt\tO\n") == ["p53 binds", "It"]
    text = " = Title = \nA well @-@ known man . An <unk> one . "
    assert list(filter(None, known_words(text))) == ["A well-known man ."]


def test_gum_is_split_as_its_authors_split_it(shared, tmp_path):
    fetch("gum", tmp_path, str(shared / "corpora/gum"))
    assert names(tmp_path) == names(shared / "corpora/gum")
