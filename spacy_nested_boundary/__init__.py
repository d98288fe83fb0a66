"""Nested named entity recognition for spaCy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import InputError
    from .pipe import NestedBoundaryNER
    from .prediction.dataframe import to_dataframe
    from .ready_made import load
    from .results.mentions import children, confidence, parent, set_ents, to_json
    from .results.views import bracket, render

__all__ = [
    "InputError",
    "NestedBoundaryNER",
    "bracket",
    "children",
    "confidence",
    "load",
    "parent",
    "render",
    "set_ents",
    "to_dataframe",
    "to_json",
]

_HOMES = {
    "InputError": "errors",
    "NestedBoundaryNER": "pipe",
    "bracket": "results.views",
    "load": "ready_made",
    "render": "results.views",
    "to_dataframe": "prediction.dataframe",
}


def __getattr__(name: str) -> Any:
    # On demand, because importing spaCy takes seconds and most conversions do without it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES.get(name, 'results.mentions')}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
