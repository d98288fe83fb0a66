"""A threshold that is given for one run, in place of the pipeline's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputError


def set_threshold(pipe: Any, threshold: float) -> None:
    """Make `threshold` that of every label. Any pipe with one in its `cfg` will do."""
    if not 0 <= threshold <= 1:
        raise InputError(f"the threshold is {threshold}; give a number from 0 to 1.")
    pipe.cfg["threshold"] = threshold
    if "label_thresholds" in pipe.cfg:
        pipe.cfg["label_thresholds"] = {}


@contextmanager
def using_threshold(pipe: Any, threshold: float) -> Iterator[None]:
    original = dict(pipe.cfg)
    set_threshold(pipe, threshold)
    try:
        yield
    finally:
        pipe.cfg.update(original)
