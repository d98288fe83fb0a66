"""Download a public corpus, or copy it from a folder, into OUT/train, OUT/dev and OUT/test."""

import argparse
import hashlib
import io
import re
import shutil
import sys
import tempfile
import urllib.request
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path, PurePosixPath

from spacy_nested_boundary.errors import InputError, Location
from spacy_nested_boundary.formats.splits import SPLIT_NAMES

Files = dict[str, bytes]

_ZHENG = (
    "https://raw.githubusercontent.com/thecharm/boundary-aware-nested-ner/"
    "7e87e1cb282a4441f1136c8eac5de5aedad60138"
)
# The genres whose texts are under CC BY or in the public domain.
_GUM_GENRES = "academic|conversation|court|interview|news|speech|textbook|vlog"
_GUM_DEV = (
    "academic_exposure",
    "academic_librarians",
    "conversation_grounded",
    "conversation_risk",
    "court_loan",
    "court_negligence",
    "interview_cyclone",
    "interview_gaming",
    "news_homeopathic",
    "news_iodine",
    "speech_impeachment",
    "speech_inauguration",
    "textbook_governments",
    "textbook_labor",
    "vlog_portland",
    "vlog_radiology",
)
_GUM_TEST = (
    "academic_discrimination",
    "academic_eegimaa",
    "conversation_lambada",
    "conversation_retirement",
    "court_insanity",
    "court_mitigation",
    "interview_hill",
    "interview_libertarian",
    "news_nasa",
    "news_sensitive",
    "speech_austria",
    "speech_newzealand",
    "textbook_chemistry",
    "textbook_union",
    "vlog_london",
    "vlog_studying",
)


def split_by_name(files: Files) -> dict[str, Files]:
    words = {"train": "train", "dev": "dev|valid", "test": "test"}
    return {
        split: {name: data for name, data in files.items() if re.search(words[split], name)}
        for split in SPLIT_NAMES
    }


def split_books(files: Files) -> dict[str, Files]:
    """In the order of their numbers, books 8, 18, ... are dev and 9, 19, ... are test."""
    splits: dict[str, Files] = {split: {} for split in SPLIT_NAMES}
    for position, name in enumerate(sorted(files, key=lambda name: int(name.split("_")[0]))):
        splits[{8: "dev", 9: "test"}.get(position % 10, "train")][name] = files[name]
    return splits


def split_gum(files: Files) -> dict[str, Files]:
    """As GUM's `splits.md` has it."""
    splits: dict[str, Files] = {split: {} for split in SPLIT_NAMES}
    for name, data in files.items():
        short = name.removeprefix("GUM_").removesuffix(".conllu")
        split = "dev" if short in _GUM_DEV else "test" if short in _GUM_TEST else "train"
        splits[split][name] = data
    return splits


@dataclass(frozen=True)
class Source:
    base_url: str
    downloads: tuple[str, ...]
    pattern: str  # The corpus's files, among all that an archive or a folder holds.
    n_files: int = 3
    split: Callable[[Files], dict[str, Files]] = split_by_name
    sha256: dict[str, str] = field(default_factory=dict)
    labels: dict[bytes, bytes] = field(default_factory=dict)


SOURCES = {
    "genia": Source(
        f"{_ZHENG}/Our_boundary-aware_model/data/genia",
        tuple(f"genia.{split}.iob2" for split in SPLIT_NAMES),
        r"genia\.(train|dev|test)\.iob2",
        sha256={
            "genia.dev.iob2": "b8565cf774e8fceb38af62bbab0b84981640accc63fc5680223b97007da35903",
            "genia.test.iob2": "607cfab2744aff2d8af5c5613320c8138605aca64a987c8ab2d98e5dfe067691",
        },
    ),
    "germeval": Source(_ZHENG, ("GermEval2014.zip",), r"germ\.(train|dev|test)\.iob2"),
    "litbank": Source(
        "https://github.com/dbamman/litbank/archive",
        ("3e50db0ffc033d7ccbb94f4d88f6b99210328ed8.zip",),
        r"(entities/)?(tsv|train|dev|test)/\d+_[^/]*_brat\.tsv",
        n_files=100,
        split=split_books,
    ),
    "gum": Source(
        "https://github.com/amir-zeldes/gum/archive",
        ("72ce5ac14978a324c2fd18d49484e65292cbe316.zip",),
        rf"(dep|train|dev|test)/GUM_({_GUM_GENRES})_[^/]*\.conllu",
        n_files=130,
        split=split_gum,
    ),
    "jnlpba": Source(
        "https://raw.githubusercontent.com/BaderLab/Biomedical-Corpora/"
        "16a661de8ed604dc71da0fcd3d29fcf3bc2ab5ce/corpora/NER/CoNLL/BIO/JNLPBA_BIO",
        ("train.tsv", "valid.tsv", "test.tsv"),
        r"jnlpba\.(train|dev|test)\.iob2|(train|valid|test)\.tsv",
        labels={b"PRGE": b"protein", b"CLTP": b"cell_type", b"CLLN": b"cell_line"},
    ),
}


def fetch(corpus: str, output: Path, origin: str = "") -> None:
    """`origin` is a local folder or a mirror's URL; without it, the pinned source is used.

    What `spacy project assets` has downloaded from that source is not downloaded again.
    """
    source = SOURCES[corpus]
    assets = [output / "assets" / name for name in source.downloads]
    has_assets = not origin and all(path.is_file() for path in assets)
    origin = str(output / "assets") if has_assets else origin or source.base_url
    if has_assets:
        found = _download(source, Path(origin).resolve().as_uri())
    elif re.match("https?://", origin):
        found = _download(source, origin)
    elif Path(origin).is_dir():
        paths = (path for path in Path(origin).resolve().rglob("*") if path.is_file())
        found = {p.as_posix(): p.read_bytes() for p in paths if _is_wanted(source, p.as_posix())}
    else:
        raise InputError("there is no such folder. Check the source.", Location(origin))
    files = {PurePosixPath(path).name: data for path, data in found.items()}
    if len(files) != source.n_files or len(found) != len(files):
        raise InputError(
            f"{corpus} has {source.n_files} files named like {source.pattern}, but there are "
            f"{len(found)} here. Check the source.",
            Location(origin),
        )
    for name, expected in source.sha256.items():
        if (actual := hashlib.sha256(files[name]).hexdigest()) != expected:
            raise InputError(
                f"{name} has the SHA-256 checksum {actual}, not {expected}. Download it again; "
                "for other data, set the project's train, dev and test variables.",
                Location(origin),
            )
    for old, new in source.labels.items():
        tag = re.compile(rb"(?<=\s[BI]-)" + old + rb"\b")
        files = {name: tag.sub(new, data) for name, data in files.items()}
    _write(source.split(files), output)


def _is_wanted(source: Source, path: str) -> bool:
    # LitBank's other layers, and GUM's sources, have files that are named like the wanted ones.
    is_other_layer = re.search(r"(^|/)((events|coref|quotations)/tsv|_build)/", path)
    return bool(re.search(rf"(^|/)({source.pattern})$", path)) and not is_other_layer


def _download(source: Source, base_url: str) -> Files:
    files = {}
    for name in source.downloads:
        url = f"{base_url.rstrip('/')}/{name}"
        print(f"Reading {url}")
        try:
            with urllib.request.urlopen(url, timeout=60) as response:
                data = response.read()
            if name.endswith(".zip"):
                with zipfile.ZipFile(io.BytesIO(data)) as archive:
                    wanted = (path for path in archive.namelist() if _is_wanted(source, path))
                    files.update({path: archive.read(path) for path in wanted})
            else:
                files[name] = data
        except (OSError, HTTPException, zipfile.BadZipFile) as error:
            raise InputError(
                f"the download failed ({error}). Try again, or pass --vars.source FOLDER with a "
                "folder that holds the corpus.",
                Location(url),
            ) from None
    return files


def _write(splits: dict[str, Files], output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output) as scratch:
        for split, files in splits.items():
            Path(scratch, split).mkdir()
            for name, data in files.items():
                Path(scratch, split, name).write_bytes(data)
        for split in splits:
            shutil.rmtree(output / split, ignore_errors=True)
            Path(scratch, split).rename(output / split)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=SOURCES)
    parser.add_argument("output", type=Path, metavar="OUT")
    parser.add_argument("--source", default="", help="a local folder, or a mirror's URL")
    options = parser.parse_args(arguments)
    try:
        fetch(options.corpus, options.output, options.source)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    print(f"Wrote {options.output}")


if __name__ == "__main__":
    main()
