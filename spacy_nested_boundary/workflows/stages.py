"""A run's output folder, whose stages are kept for as long as their inputs stay the same."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError, Location
from ..files import atomic_path

_LOCK = ".spacy-nested.lock"


def fingerprint(*parts: object) -> str:
    return sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()


class Stages:
    def __init__(self, output: Path) -> None:
        self.output = output
        self.work = output.resolve() / "work"

    def check(self) -> None:
        if self.output.exists() and not self.output.is_dir():
            raise InputError("this is a file. Name a folder for the model.", Location(self.output))
        if self.work.exists() and not (self.work / _LOCK).exists():
            raise InputError(
                "training needs this name for its own files. Name another output folder.",
                Location(self.work),
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.work.mkdir(parents=True, exist_ok=True)
        # Some systems delete a lock's file on release, and this one also marks the folder as ours.
        (self.work / _LOCK).touch()
        try:
            lock = FileLock(self.work / "running").acquire(timeout=0)
        except Timeout:
            raise InputError(
                "another run is training here. Wait for it, or name another folder.",
                Location(self.output),
            ) from None
        with lock:
            yield

    def run(self, name: str, inputs: str, work: Callable[[Path], None]) -> bool:
        """Call `work` on the stage's folder unless it has finished on these `inputs`.

        The folder keeps what an unfinished call on the same inputs left. Returns whether it ran.
        """
        folder = self.work / name
        started, finished = folder / "started", folder / "finished"
        if not (started.exists() and started.read_text() == inputs):
            shutil.rmtree(folder, ignore_errors=True)
            with atomic_path(started) as scratch:
                scratch.write_text(inputs)
        if finished.exists():
            return False
        work(folder)
        finished.touch()
        return True

    def publish(self, model: Path) -> Path | None:
        """Copy `model` to model-best. A different one that is there moves to the path returned."""
        best, new = self.output / "model-best", self.work / "publishing"
        if best.exists() and _contents(best) == _contents(model):
            return None
        shutil.rmtree(new, ignore_errors=True)
        shutil.copytree(model, new)
        earlier = None
        if best.exists():
            names = (self.output / f"model-earlier-{number}" for number in count(1))
            earlier = best.rename(next(path for path in names if not path.exists()))
        new.rename(best)
        return earlier


def _contents(folder: Path) -> dict[Path, bytes]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): sha256(path.read_bytes()).digest() for path in files}
