"""Output that appears whole or not at all."""

import errno
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_WRITE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EPIPE)


def is_stream(path: Path) -> bool:
    """Whether `path` is a pipe, a device or an open descriptor, which must never be replaced."""
    # These stand for whatever the shell has opened, which may be an ordinary file.
    if str(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")):
        return True
    return path.exists() and not (path.is_file() or path.is_dir())


def follow_links(path: Path) -> Path:
    """The file to replace when `path` is written."""
    return path if is_stream(path) else path.resolve()


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write a file to, and move it to `path` if the block succeeds."""
    parent = None if is_stream(path) else path.parent
    with naming_write_errors(path, also_named=f".{path.name[:40]}."):
        if parent is not None:
            parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=f".{path.name[:40]}.", dir=parent))
        try:
            yield scratch / path.name
            move_into_place(scratch / path.name, path)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def move_into_place(finished: Path, path: Path) -> None:
    """Move `finished` to `path`, after the files that were written beside it."""
    if is_stream(path):
        with naming_write_errors(path), finished.open("rb") as source, path.open("ab") as stream:
            shutil.copyfileobj(source, stream)
        return
    for companion in set(finished.parent.iterdir()) - {finished}:
        companion.replace(path.with_name(companion.name))
    finished.replace(path)


@contextmanager
def naming_write_errors(path: Path, *, also_named: str | None = None) -> Iterator[None]:
    """Blame `path` for a full disk, and for trouble with a scratch file that is `also_named`."""
    try:
        yield
    except OSError as error:
        is_scratch = also_named is not None and also_named in str(error.filename)
        if is_scratch or (error.filename is None and error.errno in _WRITE_ERRORS):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
