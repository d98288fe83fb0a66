"""Mentions as round brackets on tokens: `(ORG` opens one, `ORG)` or `)` closes it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import InputError, Location, shorten
from .checks.claims import Claim, Stretch
from .io import limits

_BRACKET = re.compile(r"\((?P<opens>[^()|]*)(?P<is_whole>\))?|(?P<closes>[^()|]*)\)")
_CELL = re.compile(r"(?:\|?+(?:\([^()|\s]++\)?|[^()|\s]*+\)))++")
# CorefUD numbers the fragments of a discontinuous mention, as in e7[1/2].
_FRAGMENT = re.compile(r"\[(\d+)/(\d+)\]")
_ENTITY_ID = re.compile(r"(?:d\d+\.)?[ec]?\d+")
_ID_FIELDS = ("eid", "GRP")
_LABEL_FIELDS = ("etype", "entity")


def is_bracket_cell(cell: str) -> bool:
    return bool(_CELL.fullmatch(cell))


class _Opening(NamedTuple):
    # The texts that may stand before its closing bracket.
    names: tuple[str, ...]
    entity: str
    label: str
    start: int
    is_last_fragment: bool | None
    location: Location


class BracketDecoder:
    """Takes one column's cells in order, and gathers the mentions that they close."""

    def __init__(self, fields: Sequence[str] | None = None) -> None:
        # What the parts between an opening's hyphens mean. Empty: an id and a label come first,
        # in either order. None: all is the label, but for a number at one end.
        self.fields = fields
        self._open: list[_Opening] = []
        self._fragments: dict[str, tuple[_Opening, list[Stretch]]] = {}
        self._claims: list[Claim] = []

    @property
    def is_inside_mention(self) -> bool:
        return bool(self._open or self._fragments)

    def add(self, cell: str, token: Stretch, location: Location) -> None:
        if _BRACKET.sub("", cell).strip("|"):
            raise InputError(
                f"{shorten(cell)!r} is not a bracket. Open a mention as in (PER and close it as "
                "in PER).",
                location,
            )
        for match in _BRACKET.finditer(cell):
            if match["opens"] is None:
                self._close(self._take(match["closes"].strip("*"), location), token[1])
                continue
            opening = self._parse(match["opens"].strip("*"), token[0], location)
            if match["is_whole"]:
                self._close(opening, token[1])
            else:
                self._open.append(opening)
        if len(self._open) > limits.MAX_DEPTH:
            raise InputError(
                f"more than the limit of {limits.MAX_DEPTH} open brackets. Close each mention.",
                self._open[0].location,
            )

    def finish(self) -> list[Claim]:
        """The mentions since the last call, where all must have ended."""
        for opening in [*self._open, *(first for first, _ in self._fragments.values())]:
            raise InputError(
                f"the mention ({shorten(opening.names[0])} is never closed. Add its closing "
                "bracket, or its last fragment.",
                opening.location,
            )
        claims, self._claims = self._claims, []
        return claims

    def _parse(self, text: str, start: int, location: Location) -> _Opening:
        fragment = _FRAGMENT.search(text)
        parts = _FRAGMENT.sub("", text).split("-")
        if self.fields:
            values = dict(zip(self.fields, parts, strict=False))
            entity = next((values[name] for name in _ID_FIELDS if name in values), parts[0])
            label = next((values[name] for name in _LABEL_FIELDS if name in values), "")
        else:
            parts = parts if self.fields is None else parts[:2]
            index = next((i for i in (0, -1) if _ENTITY_ID.fullmatch(parts[i])), None)
            entity = parts[0] if index is None else parts.pop(index)
            label = "-".join(parts if self.fields is None else parts[:1])
        names = (text, entity + (fragment[0] if fragment else ""), label)
        is_last = fragment[1] == fragment[2] if fragment else None
        return _Opening(names, entity, "" if label == "_" else label, start, is_last, location)

    def _take(self, name: str, location: Location) -> _Opening:
        for index in reversed(range(len(self._open))):
            if not name or name in self._open[index].names:
                return self._open.pop(index)
        raise InputError(
            f"{shorten(name)}) closes no open mention. Add its opening bracket, or remove it.",
            location,
        )

    def _close(self, opening: _Opening, end: int) -> None:
        first, fragments = opening, [(opening.start, end)]
        if opening.is_last_fragment is not None:
            first, earlier = self._fragments.pop(opening.entity, (opening, []))
            fragments = earlier + fragments
        if opening.is_last_fragment is False:
            self._fragments[opening.entity] = (first, fragments)
        else:
            self._claims.append(Claim(tuple(fragments), first.label, first.location))
