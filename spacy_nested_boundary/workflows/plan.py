"""Choose a recipe for a request, and refuse one that cannot work."""

from dataclasses import dataclass
from typing import Any

from spacy.language import Language

from ..errors import InputError, Location
from ..formats.docs import blank_pipeline
from ..formats.terms import read_terms
from ..ml.hub import check_pretrained
from ..prediction.loading import find_pipe, load_pipeline, require_gpu
from .inputs import Gold, Say, read_gold, read_raw
from .raw_text import RawSample
from .request import Request
from .schedule import (
    Schedule,
    Teacher,
    schedule_distillation,
    schedule_gold_only,
    usual_raw_words,
)
from .speeds import Speeds

_MULTILINGUAL_TABLE = "google-bert/bert-base-multilingual-cased"
_MULTILINGUAL_TEACHER = "FacebookAI/xlm-roberta-base"
_TEACHERS = {"en": "FacebookAI/roberta-base", "de": "deepset/gbert-base"}


@dataclass(frozen=True)
class Plan:
    request: Request
    lang: str
    gold: Gold
    raw: RawSample | None
    teacher: Teacher | None
    trained_teacher: Language | None
    teacher_transformer: str | None
    table_transformer: str | None
    start_model: dict[str, Any] | None

    def schedule(self, speeds: Speeds) -> Schedule:
        if self.raw is None or self.teacher is None:
            return schedule_gold_only(self.gold.words, speeds, self.request.minutes)
        return schedule_distillation(
            words=self.gold.words,
            raw_words=self.raw.words,
            speeds=speeds,
            minutes=self.request.minutes,
            teacher=self.teacher,
            trains_teacher=self.trained_teacher is None,
            is_on_gpu=self.request.gpu_id >= 0,
        )

    def describe(self, schedule: Schedule) -> list[str]:
        mentions = sum(len(record.mentions or ()) for record in self.gold.train)
        lines = [
            f"Training data: {self.gold.words:,} words, {mentions:,} mentions, "
            f"{len(self.gold.labels)} labels."
        ]
        if self.teacher is not None:
            if self.trained_teacher is None:
                teacher = self.teacher_transformer or "a fast model"
                lines.append(f"Teacher: {teacher}, for {schedule.teacher_steps:,} steps.")
            lines.append(f"The teacher labels about {schedule.raw_words:,} words of raw text.")
        source = self.table_transformer and f"the word pieces of {self.table_transformer}"
        source = self.request.start_from or source or "no pretrained weights"
        lines.append(f"Fast model: from {source}, for up to {schedule.steps:,} steps.")
        return [*lines, f"Expected time: about {max(1, round(schedule.minutes))} min."]


def make_plan(request: Request, say: Say) -> Plan:
    _check_options(request)
    if request.gpu_id >= 0:
        require_gpu(request.gpu_id)
    if request.terms:
        read_terms(request.terms)
    gold = read_gold(request, say)
    trained = start = None
    teacher = _teacher_kind(request)
    if request.trained_teacher is not None:
        trained = load_pipeline(request.trained_teacher, code=request.code)
        _check_labels(trained, request, gold)
        teacher = "transformer" if _transformer_of(trained) else "fast"
    if request.start_from is not None:
        start = load_pipeline(request.start_from)
    lang = request.lang or getattr(trained or start, "lang", None)
    if lang is None:
        raise InputError("Name the language with --lang, such as --lang en, or xx for any.")
    lang = blank_pipeline(lang, fine=False).lang or lang
    raw = None
    if request.raw is not None:
        limit = request.raw_words or usual_raw_words(gold.words, request.gpu_id)
        raw = read_raw(request, gold, limit, say)

    teacher_transformer = table = None
    if teacher == "transformer" and trained is None:
        teacher_transformer = request.transformer or _teacher_for(lang, say)
    if request.preset == "pretrained" and start is None:
        # A teacher's table suits its language, and is downloaded already. XLM-R's is too long.
        own = teacher_transformer or (_transformer_of(trained) if trained else None)
        table = request.transformer or (own if own in _TEACHERS.values() else _MULTILINGUAL_TABLE)
    for name in {teacher_transformer, table}:
        if name:
            check_pretrained(name)
    return Plan(
        request=request,
        lang=lang,
        gold=gold,
        raw=raw,
        teacher=teacher,
        trained_teacher=trained,
        teacher_transformer=teacher_transformer,
        table_transformer=table,
        start_model=_model_to_start_from(start, request) if start else None,
    )


def _check_options(request: Request) -> None:
    for name in ("teacher", "raw_words", "unit"):
        if getattr(request, name) is not None and request.raw is None:
            raise InputError(f"--{name.replace('_', '-')} needs raw text. Pass --raw, or drop it.")
    has_table = request.preset == "pretrained" and request.start_from is None
    has_teacher = _teacher_kind(request) == "transformer"
    if request.transformer and not (has_table or has_teacher):
        raise InputError("No stage of this run uses --transformer. Drop it.")
    if request.minutes is not None and not request.minutes > 0:
        raise InputError("--minutes must be more than 0.")


def _teacher_kind(request: Request) -> Teacher | None:
    if request.raw is None:
        return None
    if request.teacher is not None:
        return request.teacher
    # The default preset promises no download.
    return "fast" if request.preset == "default" and not request.transformer else "transformer"


def _teacher_for(lang: str, say: Say) -> str:
    name = _TEACHERS.get(lang, _MULTILINGUAL_TEACHER)
    try:
        check_pretrained(name)
    except InputError:
        if name == _MULTILINGUAL_TEACHER:
            raise
        say(f"Note: {name} is not to be had, so the teacher is multilingual.")
        return _MULTILINGUAL_TEACHER
    return name


def _transformer_of(nlp: Language) -> str | None:
    """The name of the transformer in a pipeline, whether inline or shared."""
    models = [component.get("model", {}) for component in nlp.config["components"].values()]
    for model in [*models, *(model.get("tok2vec", {}) for model in models)]:
        if "Transformer" in model.get("@architectures", "") and "name" in model:
            return model["name"]
    return None


def _check_labels(teacher: Language, request: Request, gold: Gold) -> None:
    labels = set(find_pipe(teacher, request.spans_key).labels)
    if labels != gold.labels:
        raise InputError(
            f"the teacher has the labels {sorted(labels)}, and the training data has "
            f"{sorted(gold.labels)}. Give a teacher that was trained on this data, or rename the "
            "labels with `spacy-nested convert --rename`.",
            Location(str(request.trained_teacher)),
        )


def _model_to_start_from(nlp: Language, request: Request) -> dict[str, Any]:
    model = nlp.config.interpolate()["components"][find_pipe(nlp).name]["model"]
    encoder = model.get("tok2vec", {})
    is_fast = "FastEncoder" in encoder.get("@architectures", "")
    if not is_fast or "DefaultHead" not in model["@architectures"] or encoder["static_vectors"]:
        raise InputError(
            "--from needs a ready-made model, or one of the default or pretrained preset.",
            Location(str(request.start_from)),
        )
    if "terms" in encoder:
        encoder["terms"] = None  # Its own list is in its weights, and the file may be gone.
    elif request.terms:
        raise InputError("--terms needs a model with FastEncoder.v3. Drop --terms or --from.")
    return model
