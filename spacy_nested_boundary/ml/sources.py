"""Knowledge that the fast encoder takes in when it is initialized, and saves with its weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..formats.terms import read_terms
from .hub import load_pretrained
from .pieces import PieceTokenizer
from .terms import ROLES, TermIndex

# Further components cost time for each distinct word, and hold little.
_WIDEST_TABLE = 384


@dataclass(frozen=True)
class Sources:
    pieces: str | None  # a transformer's name or folder
    piece_megabytes: float
    terms: str | None  # the path of a term list

    def build(self, model: Any, build: Callable[..., None]) -> None:
        """Read the sources into `model`, and call `build` with the sizes that they decide."""
        model.attrs["terms"] = TermIndex(read_terms(self.terms) if self.terms else ())
        term_features = ROLES * len(model.attrs["terms"].labels)
        if not self.pieces:
            build(term_features=term_features)
            return
        pretrained, tokenizer = load_pretrained(self.pieces)
        table = pretrained.get_input_embeddings().weight.detach()  # (pieces, E)
        bytes_per_piece = max(1, int(self.piece_megabytes * 1e6 / len(table)))
        table_width = 2 * min(bytes_per_piece, table.shape[1] // 2, _WIDEST_TABLE // 2)
        build(term_features=term_features, n_pieces=len(table), table_width=table_width)
        model.shims[0].module(False).pieces.fill(table)
        model.attrs["pieces"] = PieceTokenizer.from_json(tokenizer.backend_tokenizer.to_str())

    def add_terms(self, model: Any) -> None:
        """Give the term list to a `model` that has its weights from elsewhere."""
        if self.terms:
            terms, known = read_terms(self.terms), model.attrs["terms"].labels
            labels = [*known, *sorted({label for _, label in terms} - set(known))]
            model.attrs["terms"] = TermIndex(terms, labels)
            model.shims[0].grow(term_features=ROLES * len(labels))
