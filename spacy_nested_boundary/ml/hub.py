"""Fetch a pretrained transformer, from the Hugging Face Hub, its cache or a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputError


def load_pretrained(name: str) -> tuple[Any, Any]:
    """The model, in 32 bits, and its fast tokenizer."""
    from transformers import AutoModel, AutoTokenizer

    with _explained(name):
        return AutoModel.from_pretrained(name, dtype="float32"), AutoTokenizer.from_pretrained(name)


def check_pretrained(name: str) -> None:
    """Download the model now, so that a long run does not fail on it later."""
    load_pretrained(name)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    from transformers.utils import logging

    # Its report of the unused language-model head reads like a fault.
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load the transformer {name!r}: it is not a model's folder, is not in the "
            "Hugging Face cache, and could not be downloaded. Check the name and the network; or "
            "copy the model from another machine and name its folder (--transformer); or use "
            "--preset default, which needs no download. "
            f"({str(error).strip().splitlines()[0][:200]})"
        ) from None
    finally:
        logging.set_verbosity(verbosity)
