"""A ready-made model as an architecture, so that a config can name it."""

from spacy.util import registry
from thinc.api import Model

from . import load


@registry.architectures("spacy-nested-boundary.ReadyMade.v1")
def ready_made(name: str) -> Model:
    """The trained model. The component takes its labels, and `initialize` keeps its weights."""
    pipe = load(name).get_pipe("nested_boundary_ner")
    pipe.model.attrs["ready_labels"] = list(pipe.labels)  # type: ignore[attr-defined]
    return pipe.model  # type: ignore[attr-defined]
