"""What the pipe saves: a format version, its labels, and its weights with their checksum.

Settings are left to the pipeline's config, so that an override at load time holds.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import srsly
from safetensors import SafetensorError
from spacy import util
from spacy.pipeline import TrainablePipe

from ..errors import InputError, Location
from ..files import atomic_path

FORMAT_VERSION = 2


def to_bytes(pipe: TrainablePipe, exclude: Iterable[str]) -> bytes:
    return util.to_bytes(
        {**_writers(pipe, exclude), "vocab": lambda: pipe.vocab.to_bytes(exclude=exclude)}, exclude
    )


def from_bytes(pipe: TrainablePipe, data: bytes, exclude: Iterable[str]) -> None:
    readers = {**_readers(pipe), "vocab": lambda b: pipe.vocab.from_bytes(b, exclude=exclude)}
    with _explained(pipe, None):
        util.from_bytes(data, readers, exclude)


def to_disk(pipe: TrainablePipe, path: Path, exclude: Iterable[str]) -> None:
    for name, write in _writers(pipe, exclude).items():
        if name not in exclude:
            with atomic_path(path / name) as scratch:
                scratch.write_bytes(write())
    if "vocab" not in exclude:
        pipe.vocab.to_disk(path / "vocab", exclude=exclude)


def from_disk(pipe: TrainablePipe, path: Path, exclude: Iterable[str]) -> None:
    for name, read in _readers(pipe).items():
        if name not in exclude:
            with _explained(pipe, Location(path / name)):
                read((path / name).read_bytes())
    if "vocab" not in exclude:
        pipe.vocab.from_disk(path / "vocab", exclude=exclude)


def _writers(pipe: TrainablePipe, exclude: Iterable[str]) -> dict[str, Callable[[], bytes]]:
    header = {"format_version": FORMAT_VERSION, "labels": list(pipe.labels)}
    weights = b""
    if "model" not in exclude:
        weights = pipe.model.to_bytes()
        header["model_sha256"] = sha256(weights).hexdigest()
    return {"cfg": lambda: srsly.json_dumps(header).encode(), "model": lambda: weights}


def _readers(pipe: TrainablePipe) -> dict[str, Callable[[bytes], Any]]:
    header: dict[str, Any] = {}

    def read_header(data: bytes) -> None:
        header.update(srsly.json_loads(data))
        if header["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"'{pipe.name}' was saved in format {header['format_version']}, and this version "
                f"reads up to format {FORMAT_VERSION}. Upgrade spacy-nested-boundary."
            )
        pipe.cfg["labels"] = list(header["labels"])
        if pipe.model.has_dim("nO"):
            pipe.model.set_dim("nO", len(header["labels"]), force=True)

    def read_model(data: bytes) -> None:
        # Format 1 has no checksum.
        if "model_sha256" in header and sha256(data).hexdigest() != header["model_sha256"]:
            raise InputError(
                f"Cannot load '{pipe.name}': the weights do not match their checksum, so the file "
                "is truncated or damaged. Copy the pipeline again."
            )
        pipe.model.from_bytes(data)

    return {"cfg": read_header, "model": read_model}


@contextmanager
def _explained(pipe: TrainablePipe, location: Location | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(str(error), location) from None
    except (ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
        raise InputError(
            f"Cannot load '{pipe.name}': the saved data is truncated or damaged, or the config's "
            "model is not the one that was trained. Copy the pipeline again, and leave its "
            f"model's sizes unchanged. ({str(error).strip()[:300]})",
            location,
        ) from error
