"""What a user asked `train` or `distill` for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..prediction.texts import DocumentUnit
from .schedule import Teacher

Preset = Literal["pretrained", "default"]
EmptyDocuments = Literal["auto", "keep", "skip"]


@dataclass(frozen=True, kw_only=True)
class Request:
    data: Path
    output: Path
    lang: str | None = None
    dev: Path | None = None
    format: str | None = None
    layer: str | None = None
    empty: EmptyDocuments = "auto"
    terms: Path | None = None
    raw: Path | None = None
    unit: DocumentUnit | None = None
    raw_words: int | None = None
    # The kind of teacher to train, or else a pipeline that is trained already.
    teacher: Teacher | None = None
    trained_teacher: str | None = None
    spans_key: str | None = None
    code: Path | None = None
    preset: Preset = "pretrained"
    transformer: str | None = None
    start_from: str | None = None
    piece_megabytes: float | None = None
    minutes: float | None = None
    seed: int = 0
    gpu_id: int = -1
