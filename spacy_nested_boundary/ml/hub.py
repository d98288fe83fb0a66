"""Fetch a pretrained transformer, from the Hugging Face Hub, its cache or a folder."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputError


def load_pretrained(name: str) -> tuple[Any, Any]:
    """The model, in 32 bits, and its fast tokenizer."""
    from transformers import AutoConfig, AutoModel, AutoTokenizer, PretrainedConfig

    with _explained(name):
        settings, _ = PretrainedConfig.get_config_dict(name)
        # The earliest models on the Hub are BERTs that do not say so.
        config = AutoConfig.for_model(**{"model_type": "bert", **settings})
        model = AutoModel.from_pretrained(name, config=config, dtype="float32")
        return model, AutoTokenizer.from_pretrained(name, config=config)


def check_pretrained(name: str) -> None:
    """Download the model now, so that a long run does not fail on it later."""
    load_pretrained(name)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    from transformers.utils import logging

    # Its report of the unused language-model head reads like a fault.
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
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
