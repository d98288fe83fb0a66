"""The choices that a reader cannot make from the file alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypedDict

from ..errors import InputError, Location
from .report import Report

Discontinuous = Literal["cover", "split", "drop", "fail"]
AnnotatorPolicy = Literal["first", "union", "majority", "fail"]
Invalid = Literal["fail", "skip"]
Offsets = Literal["characters", "inclusive", "words"]
DocumentUnit = Literal["line", "file"]
TokenEnds = Literal["inclusive", "exclusive"]
AceSpan = Literal["extent", "head"]
GeniaLabels = Literal["five", "all"]


class ReadSettings(TypedDict, total=False):
    """The keyword arguments of `read_records`; `ReadOptions` has their defaults."""

    documents: bool
    encoding: str | None
    rename: Mapping[str, str]
    discontinuous: Discontinuous
    annotators: AnnotatorPolicy
    annotator: str | None
    invalid: Invalid
    columns: Sequence[int] | None
    token_ends: TokenEnds | None
    layer: str | None
    ace_span: AceSpan
    genia_labels: GeniaLabels
    exclude: Sequence[Path]
    text_column: str
    offsets: Offsets | None
    trust_offsets: bool
    tag_names: Sequence[str] | None
    text_folder: Path | str | None
    plain_texts: bool
    unit: DocumentUnit | None


@dataclass(frozen=True)
class ReadOptions:
    report: Report
    spans_key: str
    # Join the sentences of each source document into one record.
    documents: bool = False
    encoding: str | None = None
    # Old label to new; an empty new label drops the mention.
    rename: Mapping[str, str] = field(default_factory=dict)
    discontinuous: Discontinuous = "cover"
    annotators: AnnotatorPolicy = "first"
    annotator: str | None = None
    invalid: Invalid = "fail"
    # The token column and then the tag columns, counted from 1.
    columns: Sequence[int] | None = None
    token_ends: TokenEnds | None = None
    layer: str | None = None
    ace_span: AceSpan = "extent"
    genia_labels: GeniaLabels = "five"
    # Files and folders that are no part of the input though they lie in it, such as the output.
    exclude: Sequence[Path] = ()
    # The column of a table, or the key of a JSON record, that holds the text.
    text_column: str = "text"
    # What the offsets in JSON and tables count, where the user says so.
    offsets: Offsets | None = None
    # Keep a mention whose quote differs from the text at its offsets.
    trust_offsets: bool = False
    # The tags that the numbers 0, 1, 2 ... stand for.
    tag_names: Sequence[str] | None = None
    # Where the texts are, for an export that holds only their paths.
    text_folder: Path | str | None = None
    # Read input that has no annotations in any format as unannotated texts.
    plain_texts: bool = False
    # What makes one document of plain text; by default a line, or in a folder a file.
    unit: DocumentUnit | None = None

    def reject_mention(
        self, problem: str, location: Location | None, fix: str = "Correct it"
    ) -> None:
        """Stop at a mention that cannot be right, or skip it where the user asked for that."""
        if self.invalid == "fail":
            raise InputError(f"{problem}. {fix}, or pass --invalid skip.", location)
        self.report.lose_mention("invalid mention", location, problem)
