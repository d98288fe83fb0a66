"""Load the pipeline that a command was given, and find our pipe in it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from .. import ready_made
from ..errors import InputError, Location

if TYPE_CHECKING:
    from spacy.language import Language

    from ..pipe import NestedBoundaryNER


def is_pipeline(name: str) -> bool:
    """Whether `name` is a saved pipeline's folder, a ready-made model or an installed package."""
    from spacy.util import is_package

    path = Path(name)
    if name in ready_made.NAMES:
        return True
    return (path / "config.cfg").is_file() if path.exists() else is_package(name)


def load_pipeline(model: str, *, gpu_id: int = -1, code: Path | None = None) -> "Language":
    """Load a pipeline from a folder or by its name, after importing the user's `code` file."""
    import spacy

    if not is_pipeline(model):
        best = Path(model) / "model-best"
        fix = f"Give a folder such as model-best, or one of: {', '.join(ready_made.NAMES)}."
        fix = f"Did you mean {best}?" if best.is_dir() else fix
        raise InputError(
            f"this is neither a folder with a config.cfg nor an installed pipeline. {fix}",
            Location(model),
        )
    if gpu_id >= 0:
        require_gpu(gpu_id)
    if code is not None:
        spacy.util.import_file("python_code", code)
    try:
        location = ready_made.locate(model)
        with nullcontext() if code or _may_need_plugins(location) else _without_plugins():
            return spacy.load(location)
    except InputError:
        raise
    # spaCy and its parsers report a damaged pipeline through many unrelated exception types.
    except Exception as error:
        raise InputError(
            "the pipeline does not load. If it has custom components, name their file with "
            f"--code; otherwise save or copy it again. spaCy says:\n{str(error).strip()}",
            Location(model),
        ) from error


def _may_need_plugins(location: Path | str) -> bool:
    from spacy.util import load_config, walk_dict

    if not isinstance(location, Path):
        return True
    return any(
        value != "nested_boundary_ner"
        if key[-1] in ("factory", "source")
        else key[-1].startswith("@") and not value.startswith(("spacy.", "spacy-nested-boundary."))
        for key, value in walk_dict(load_config(location / "config.cfg"))
        if key[0] in ("nlp", "components")
    )


@contextmanager
def _without_plugins() -> Iterator[None]:
    """spaCy imports every installed component's package, and spacy-transformers takes seconds."""
    from spacy.util import registry

    from .. import pipe  # noqa: F401  (registers our own)

    plugins = registry._entry_point_factories
    plugins.entry_points = False
    try:
        yield
    finally:
        plugins.entry_points = True


def find_pipe(nlp: "Language", spans_key: str | None = None) -> "NestedBoundaryNER":
    """The enabled nested_boundary_ner pipe; `spans_key` chooses where there are several."""
    from ..pipe import NestedBoundaryNER

    pipes = {pipe.key: pipe for _, pipe in nlp.pipeline if isinstance(pipe, NestedBoundaryNER)}
    location = Location(nlp.path) if nlp.path else None
    if not pipes:
        raise InputError(
            f"the pipeline has no nested_boundary_ner component, only {nlp.pipe_names}. "
            "Give one that was trained with it.",
            location,
        )
    if spans_key is None and len(pipes) == 1:
        return next(iter(pipes.values()))
    if spans_key not in pipes:
        raise InputError(
            f"the pipeline's nested_boundary_ner components write the span groups {list(pipes)}. "
            "Name one of them with --spans-key.",
            location,
        )
    return pipes[spans_key]


def require_gpu(gpu_id: int) -> None:
    import spacy

    try:
        spacy.require_gpu(gpu_id)
    except (ValueError, RuntimeError) as error:
        raise InputError(
            f"GPU {gpu_id} cannot be used ({error}). Install the cuda or cuda12 extra, or "
            "leave out --gpu-id."
        ) from error
