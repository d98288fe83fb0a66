"""Finding the files that a path stands for: itself, a folder's or an archive's."""

import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from ...errors import InputError, Location
from ..options import ReadOptions
from . import limits
from .source import Source, check_size, without_gz
from .standard_input import STANDARD_INPUT, StandardInput

_TAR_ENDINGS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_SYSTEM_FILES = ("__macosx", "icon\r", "thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin")
_PARTNER_ENDINGS = (".apf.xml", ".sgm", ".ann", ".txt")


def is_archive(name: str) -> bool:
    return name.lower().endswith((*_TAR_ENDINGS, ".zip"))


@contextmanager
def open_sources(
    path: Path, options: ReadOptions, *, may_follow: bool = False
) -> Iterator[list[Source]]:
    """The files to read, sorted. Those of an archive last as long as the block.

    With `may_follow`, the caller chooses how to read the rest of standard input.
    """
    if path == STANDARD_INPUT:
        with tempfile.TemporaryDirectory() as scratch:
            piped = StandardInput(Path(scratch) / "piped", options)
            if not may_follow:
                piped.read_to_end()
            yield [piped]
        return
    if not path.exists():
        raise InputError("no such file or folder. Check the path.", Location(path))
    if path.is_dir():
        yield _link_neighbours(_folder_sources(path, options))
    elif path.is_file() and not is_archive(path.name):
        source = Source(path, str(path), path.name, options)
        _link_neighbours([*_partners(path, options), source])
        source.is_one_of_many = False
        yield [source]
    else:
        with tempfile.TemporaryDirectory() as scratch:
            if path.is_file():
                yield _link_neighbours(
                    _unpack(Source(path, str(path), path.name, options), Path(scratch))
                )
            else:
                # A pipe can be read only once, and detection needs to look first.
                with path.open("rb") as pipe:
                    copy = _copy(pipe, Path(scratch) / "piped")
                yield [Source(copy, str(path), path.name, options)]


@contextmanager
def open_inner_archive(archive: Source) -> Iterator[list[Source]]:
    with tempfile.TemporaryDirectory() as scratch:
        yield _link_neighbours(_unpack(archive, Path(scratch)))


def _link_neighbours(sources: list[Source]) -> list[Source]:
    neighbours = {source.key.lower(): source for source in sources}
    for source in sources:
        source.neighbours = neighbours
        source.is_one_of_many = True
    return sorted(sources, key=lambda source: source.key.split("/"))


def _is_hidden(name: str) -> bool:
    """What a system or an office program keeps for itself in a user's folder."""
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_FILES


def _folder_sources(folder: Path, options: ReadOptions) -> list[Source]:
    def stop(error: OSError) -> None:
        raise error

    sources = []
    excluded = {path.resolve() for path in options.exclude}
    visited = {folder.resolve(), *excluded}
    for parent, folders, files in os.walk(folder, onerror=stop, followlinks=True):
        # Links are followed, but each folder is read once.
        fresh = {Path(parent, name).resolve(): name for name in folders if not _is_hidden(name)}
        folders[:] = sorted(name for real, name in fresh.items() if real not in visited)
        visited.update(fresh)
        for path in (Path(parent, name) for name in files if not _is_hidden(name)):
            if excluded and path.resolve() in excluded:
                continue
            if path.is_file():
                key = path.relative_to(folder).as_posix()
                sources.append(Source(path, str(path), key, options))
            else:
                options.report.note("skipped", "broken link or special file", Location(path))
    return sources


def _partners(path: Path, options: ReadOptions) -> Iterator[Source]:
    name = without_gz(path.name)
    stems = [name[: -len(ending)] for ending in _PARTNER_ENDINGS if name.lower().endswith(ending)]
    for stem in stems:
        for ending in _PARTNER_ENDINGS:
            for spelling in (ending, ending.upper(), ending + ".gz"):
                near = path.with_name(stem + spelling)
                if near.is_file():
                    yield Source(near, str(near), near.name, options)


def _unpack(archive: Source, scratch: Path) -> list[Source]:
    sources: list[Source] = []
    total = 0
    try:
        for name, size, member in _members(archive):
            total += size
            check_size(total, archive.at())
            if len(sources) == limits.MAX_ARCHIVE_FILES:
                raise InputError(
                    f"more than the limit of {limits.MAX_ARCHIVE_FILES:,} files in one archive. "
                    "Unpack it and pass the folder.",
                    archive.at(),
                )
            key = PurePosixPath(name)
            if not any(_is_hidden(part) for part in key.parts if part != ".."):
                # Numbered copies, so that no name in the archive decides where a file lands.
                copy = _copy(member, scratch / str(len(sources)))
                sources.append(Source(copy, f"{archive.name}!{key}", str(key), archive.options))
    except (tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, RuntimeError) as error:
        cause = str(error).splitlines()[0].rstrip(":")
        raise InputError(
            f"cannot unpack the archive ({cause}). Download it again, or pass the unpacked folder.",
            archive.at(),
        ) from None
    return sources


def _members(archive: Source) -> Iterator[tuple[str, int, IO[bytes]]]:
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive.path) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    with zipped.open(entry) as file:
                        yield entry.filename, entry.file_size, file
        return
    with tarfile.open(archive.path) as tar:
        for member in tar:
            if member.isfile() and (content := tar.extractfile(member)):
                yield member.name, member.size, content


def _copy(file: IO[bytes], target: Path) -> Path:
    with target.open("wb") as copy:
        shutil.copyfileobj(file, copy)
    return target
