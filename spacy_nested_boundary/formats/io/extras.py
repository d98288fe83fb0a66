"""Libraries that only some formats need."""

from importlib import import_module
from typing import Any

from ...errors import InputError, Location


def import_extra(module: str, *, extra: str, location: Location) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"reading this file needs {module.partition('.')[0]}. Install the {extra} extra: "
            f'pip install "spacy-nested-boundary[{extra}]".',
            location,
        ) from None
