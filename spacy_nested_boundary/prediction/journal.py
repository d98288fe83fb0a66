"""Finished work, kept beside the output until the run is complete, so that it can resume."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from ..errors import InputError, Location
from ..files import is_stream, naming_write_errors
from ..records import Mention, Record
from .texts import RecordOrError

if TYPE_CHECKING:
    from ..pipe import NestedBoundaryNER

# Left out of the fingerprint, so that a run which began before they existed can be resumed.
_SETTINGS_NOT_IN_USE = [
    ("label_thresholds", {}),
    ("keep", "all"),
    ("keep_labels", None),
    ("fast_path", True),
]


def work_folder(output: Path) -> Path:
    return output.with_name(f"{output.name}.partial")


def fingerprint(pipe: "NestedBoundaryNER", format: str) -> str:
    """What a run must have in common with the one that it resumes."""
    settings = {
        name: value for name, value in pipe.cfg.items() if (name, value) not in _SETTINGS_NOT_IN_USE
    }
    return hashlib.sha256(pipe.model.to_bytes() + repr((settings, format)).encode()).hexdigest()


class Journal:
    """A header line, then one JSON line for each input item, in order."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / "journal.jsonl"

    def start(self, fingerprint: str, *, resume: bool) -> None:
        self._path.touch()
        with self._path.open("r+b") as file:
            # A kill can leave the last line unfinished.
            file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))
            file.seek(0)
            header, has_work = file.readline(), bool(file.read(1))
        expected = json.dumps({"fingerprint": fingerprint}).encode() + b"\n"
        if not has_work:
            self._path.write_bytes(expected)
        elif not resume:
            raise self._refuse("an unfinished run is here. Pass --resume to go on with it")
        elif header != expected:
            raise self._refuse("this run had another model or other settings. Use the same ones")

    def skip_finished(self, items: Iterator[RecordOrError]) -> Iterator[RecordOrError]:
        """Take the finished items from `items`, and yield the result of each."""
        for entry in self._entries():
            item = next(items, None)
            if item is None or _digest(item) != entry["input"]:
                raise self._refuse("the input has changed since this run. Give the same input")
            yield _result(entry)

    def add(self, items: Sequence[RecordOrError], results: Sequence[RecordOrError]) -> None:
        with self._path.open("a", encoding="ascii", newline="\n") as file:
            for item, result in zip(items, results, strict=True):
                file.write(json.dumps({"input": _digest(item), **_entry(result)}) + "\n")
            file.flush()
            os.fsync(file.fileno())

    def records(self) -> Iterator[Record]:
        results = map(_result, self._entries())
        return (result for result in results if isinstance(result, Record))

    def _entries(self) -> Iterator[dict[str, Any]]:
        with self._path.open("rb") as file:
            next(file)
            for line in file:
                try:
                    yield json.loads(line)
                except ValueError:
                    raise self._refuse("this run's journal is damaged. Restore it") from None

    def _refuse(self, problem: str) -> InputError:
        return InputError(f"{problem}, or delete the folder to start again.", Location(self.folder))


@contextmanager
def open_journal(output: Path, fingerprint: str, *, resume: bool) -> Iterator[Journal]:
    """The journal for `output`, which is deleted if the block succeeds."""
    if is_stream(output):
        with (
            tempfile.TemporaryDirectory() as scratch,
            open_journal(Path(scratch, output.name), fingerprint, resume=False) as journal,
        ):
            yield journal
        return
    folder = work_folder(output)
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and not {"lock", "journal.jsonl"} & {p.name for p in folder.iterdir()}:
        raise InputError("the run needs this name for its work. Move the folder.", Location(folder))
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            "another run is writing this. Wait for it, or name another output.", Location(output)
        ) from None
    try:
        journal = Journal(folder)
        with naming_write_errors(output, also_named=str(folder / "staging")):
            journal.start(fingerprint, resume=resume)
            yield journal
    finally:
        lock.release()
    shutil.rmtree(folder)


def _digest(item: RecordOrError) -> str:
    content = None if isinstance(item, InputError) else [item.text, item.id, item.meta]
    return hashlib.blake2b(json.dumps(content).encode(), digest_size=8).hexdigest()


def _entry(result: RecordOrError) -> dict[str, Any]:
    if isinstance(result, InputError):
        return {"error": str(result)}
    place = result.location and [str(result.location.path), result.location.line]
    names = ("text", "mentions", "tokens", "sentence_starts", "id", "meta")
    return {"record": {name: getattr(result, name) for name in names}, "location": place}


def _result(entry: dict[str, Any]) -> RecordOrError:
    if "error" in entry:
        return InputError(entry["error"])
    record = Record(**entry["record"], location=entry["location"] and Location(*entry["location"]))
    record.mentions = [Mention(*mention) for mention in record.mentions or ()]
    record.tokens = record.tokens and [(start, end) for start, end in record.tokens]
    return record
