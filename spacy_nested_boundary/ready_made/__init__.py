"""The trained pipelines that come with the package. docs/ready-made.md has their model cards."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError

if TYPE_CHECKING:
    from spacy.language import Language

FOLDER = Path(__file__).parent
NAMES = tuple(sorted(meta.parent.name for meta in FOLDER.glob("*/meta.json")))


def load(
    name: str, *, keep: str = "all", labels: Sequence[str] | None = None, **settings: Any
) -> "Language":
    """A ready-made pipeline.

    `keep` is "all", "no_pronouns", or "names" for the mentions that hold a name. `labels` limits
    the labels that it gives. `settings` are the component's others, such as `threshold`.
    """
    import spacy

    settings |= {"keep": keep, "keep_labels": None if labels is None else list(labels)}
    return spacy.load(folder_of(name), config={"components": {"nested_boundary_ner": settings}})


def folder_of(name: str) -> Path:
    if name not in NAMES:
        raise InputError(f"There is no ready-made model {name!r}. Choose from: {', '.join(NAMES)}.")
    return FOLDER / name


def locate(name: str) -> Path | str:
    """What `spacy.load` takes for a folder, a ready-made model or a package, in that order."""
    if (Path(name) / "config.cfg").is_file():
        return Path(name)
    return folder_of(name) if name in NAMES else name
