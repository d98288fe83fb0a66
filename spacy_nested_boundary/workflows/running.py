"""Carry out a plan: teacher, labels, fast model, threshold and scores."""

import gc
import json
import shutil
import sys
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config
from thinc.api import Config
from tqdm import tqdm

from ..evaluation import evaluate_pipeline
from ..evaluation.tuning import tune_pipeline
from ..files import atomic_path
from ..formats import write_records
from ..prediction.loading import find_pipe, load_pipeline
from .configs import Configs
from .inputs import Say
from .labelling import label_passages
from .plan import Plan, make_plan
from .raw_text import first_passages
from .request import Request
from .schedule import Schedule
from .speeds import measure_speeds
from .stages import Stages, fingerprint


@dataclass(frozen=True)
class Outcome:
    """Evaluations on the dev data, as `evaluate_pipeline` gives them."""

    model: dict[str, Any]
    teacher: dict[str, Any] | None


def run_training(request: Request, say: Say) -> Outcome:
    stages = Stages(request.output)
    stages.check()
    plan = make_plan(request, say)
    with stages.locked():
        return _Run(plan, stages, say).finish()


class _Run:
    def __init__(self, plan: Plan, stages: Stages, say: Say) -> None:
        self._plan, self._request, self._stages, self._say = plan, plan.request, stages, say
        request = plan.request
        self._train, self._dev = stages.work / "train.jsonl", stages.work / "dev.jsonl"
        write_records(plan.gold.train, self._train)
        write_records(plan.gold.dev, self._dev)
        self._data = [_digest(path.read_bytes()) for path in (self._train, self._dev)]
        self._starts = [request.terms and _digest(request.terms.read_bytes())]
        if request.start_from:
            self._starts.append(_weights(load_pipeline(request.start_from), None))
        self._schedule = self._keep_schedule()
        self._configs = Configs(
            request=request,
            schedule=self._schedule,
            lang=plan.lang,
            transformer=plan.table_transformer,
            train=self._train,
            dev=self._dev,
            start_model=plan.start_model,
        )

    def finish(self) -> Outcome:
        for line in self._plan.describe(self._schedule):
            self._say(line)
        teacher_scores = None
        if self._plan.raw is None:
            model = self._train_fast(self._configs.fast(self._schedule.steps), self._starts)
        else:
            lessons, teacher_scores = self._label()
            config = self._configs.student(self._stages.work / "lessons")
            model = self._train_fast(config, [*self._starts, lessons])
        if earlier := self._stages.publish(model):
            self._say(f"Moved the earlier model to {earlier}")
        output = self._request.output
        nlp = load_pipeline(str(output / "model-best"))
        return Outcome(
            evaluate_pipeline(nlp, self._dev, report=output / "report.html"), teacher_scores
        )

    def _keep_schedule(self) -> Schedule:
        """Timings vary, and a run that goes on must plan the stages that it planned before."""

        def work(folder: Path) -> None:
            schedule = self._plan.schedule(measure_speeds(self._request.gpu_id))
            (folder / "schedule.json").write_text(json.dumps(asdict(schedule)))

        plan, request = self._plan, self._request
        recipe = plan.teacher, plan.trained_teacher is None, plan.raw and plan.raw.words
        self._stages.run(
            "plan", fingerprint(self._data, recipe, request.minutes, request.gpu_id), work
        )
        return Schedule(**json.loads((self._stages.work / "plan/schedule.json").read_text()))

    def _label(self) -> tuple[str, dict[str, Any]]:
        """The fingerprint of the lessons, and the teacher's evaluation."""
        assert self._plan.raw is not None
        teacher = self._plan.trained_teacher or load_pipeline(str(self._train_teacher()))
        pipe = find_pipe(teacher, self._request.spans_key)
        passages, words = first_passages(self._plan.raw.passages, self._schedule.raw_words)

        def work(folder: Path) -> None:
            self._say("Labelling the raw text")
            with tqdm(total=words, unit=" words", disable=None) as bar:
                label_passages(teacher, pipe, passages, folder, bar.update)
            scores = evaluate_pipeline(teacher, self._dev, spans_key=pipe.key)
            (folder / "teacher.json").write_text(json.dumps(scores))

        inputs = fingerprint(self._data, _weights(teacher, pipe.key), passages)
        if not self._stages.run("lessons", inputs, work):
            self._say("The raw text is labelled already.")
        return inputs, json.loads((self._stages.work / "lessons/teacher.json").read_text())

    def _train_teacher(self) -> Path:
        if self._plan.teacher == "fast":
            config = self._configs.fast(self._schedule.teacher_steps)
            return self._train_stage("teacher", config, self._starts, tunes=True)
        config = replace(self._configs, transformer=self._plan.teacher_transformer).teacher()
        return self._train_stage("teacher", config, [], tunes=False)

    def _train_fast(self, config: Config, inputs: list[Any]) -> Path:
        gc.collect()  # The teacher's gigabytes lie in reference cycles.
        return self._train_stage("model", config, inputs, tunes=True)

    def _train_stage(self, name: str, config: Config, inputs: list[Any], *, tunes: bool) -> Path:
        path = self._request.output / f"{name}.cfg"
        with atomic_path(path) as scratch:
            config.to_disk(scratch, interpolate=False)

        def work(folder: Path) -> None:
            self._say(f"Training the {name}, as `spacy train {path}` would")
            gpu_id = self._request.gpu_id
            train(
                init_nlp(load_config(path), use_gpu=gpu_id),
                folder,
                use_gpu=gpu_id,
                stdout=sys.stdout,
            )
            shutil.rmtree(folder / "model-last")
            gc.collect()
            if tunes:
                tuning = tune_pipeline(folder / "model-best", self._plan.gold.dev)
                reason = (
                    "its gain held up on"
                    if tuning.is_changed
                    else "no other gains more than noise on"
                )
                self._say(f"The threshold is {tuning.threshold:g}: {reason} the dev data.")

        settings = config.to_str(interpolate=False)
        if not self._stages.run(name, fingerprint(self._data, settings, inputs), work):
            self._say(f"The {name} is trained already.")
        return self._stages.work / name / "model-best"


def _weights(nlp: Language, spans_key: str | None) -> str:
    pipe = find_pipe(nlp, spans_key)
    return fingerprint(_digest(pipe.model.to_bytes()), pipe.cfg)


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()
