"""The `spacy train` config of each stage: a preset, with the settings that the plan chose."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.util import load_config_from_str
from thinc.api import Config

from ..presets import PRESETS
from .request import Request
from .schedule import STUDENT_BATCH_WORDS, Schedule

PIPE = "nested_boundary_ner"
# Each evaluation of a teacher on a large dev set would cost minutes.
_TEACHER_DEV_DOCUMENTS = 300


@dataclass(frozen=True)
class Configs:
    request: Request
    schedule: Schedule
    lang: str
    transformer: str | None
    train: Path
    dev: Path
    # The model's sections of the pipeline that training starts from, if there is one.
    start_model: dict[str, Any] | None

    def teacher(self) -> Config:
        config = self._preset("teacher", self.schedule.teacher_steps)
        config["training"]["eval_frequency"] = self.schedule.teacher_steps
        config["training"]["batcher"]["size"] = self.schedule.teacher_batch_words
        rate = config["training"]["optimizer"]["learn_rate"]
        rate["warmup_steps"] = min(rate["warmup_steps"], self.schedule.teacher_steps // 4)
        config["corpora"]["dev"]["limit"] = _TEACHER_DEV_DOCUMENTS
        _encoder(config)["name"] = self.transformer
        if self.request.gpu_id >= 0:
            _encoder(config).update(layers=0, frozen_layers=0)
            rate["initial_rate"] /= 2
        return config

    def fast(self, steps: int) -> Config:
        request = self.request
        config = self._preset(request.preset, steps)
        if self.start_model is not None:
            config["components"][PIPE]["model"] = self.start_model
            config["initialize"]["components"] = {PIPE: {"start_from": request.start_from}}
            config["training"]["optimizer"]["learn_rate"].update(start=0.002, stop=0.0005)
        elif request.preset == "pretrained":
            _encoder(config)["pieces"] = self.transformer
            if request.piece_megabytes:
                _encoder(config)["piece_megabytes"] = request.piece_megabytes
        if request.terms:
            _encoder(config)["terms"] = str(request.terms.resolve())
        return config

    def student(self, lessons: Path) -> Config:
        steps = self.schedule.steps
        config = self.fast(steps)
        # The teacher's states are a richer signal than the next word, and leave less to overfit.
        if self.start_model is None:
            _encoder(config)["language_model_weight"] = 0.0
        config["corpora"]["train"].update(lessons=str(lessons), min_tokens=self.schedule.gold_words)
        training = config["training"]
        training.update(dropout=0.15, max_epochs=0, patience=0, eval_frequency=max(steps // 5, 1))
        training["batcher"]["size"] = STUDENT_BATCH_WORDS
        training["optimizer"]["L2"] = 0.05
        training["optimizer"]["learn_rate"] = {
            "@schedules": "warmup_linear.v1",
            "initial_rate": 0.006,
            "warmup_steps": min(30, steps // 4),
            "total_steps": round(1.1 * steps),
        }
        return config

    def _preset(self, name: str, steps: int) -> Config:
        config = load_config_from_str(PRESETS[name].read_text(encoding="utf-8"))
        config["paths"].update(train=str(self.train), dev=str(self.dev))
        config["nlp"]["lang"] = self.lang
        config["system"]["seed"] = self.request.seed
        config["training"]["max_steps"] = steps
        config["training"]["logger"]["progress_bar"] = True
        return config


def _encoder(config: Config) -> dict[str, Any]:
    return config["components"][PIPE]["model"]["tok2vec"]
