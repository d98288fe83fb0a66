"""spaCy's training table, with one more evaluation if training stops between two."""

import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from spacy.language import Language
from spacy.training.loggers import console_logger_v3
from spacy.training.loop import DIR_MODEL_BEST, create_evaluation_callback, update_meta
from spacy.util import registry, resolve_dot_names

from ..ml.optimizer import optimizer_averages

Info = dict[str, Any]


@registry.loggers("spacy-nested-boundary.Logger.v1")
def create_logger(progress_bar: bool = False) -> Callable[..., tuple[Callable, Callable]]:
    """Without it, the steps since spaCy's last evaluation can never reach model-best."""

    def set_up(
        nlp: Language, stdout: IO = sys.stdout, stderr: IO = sys.stderr
    ) -> tuple[Callable, Callable]:
        table = console_logger_v3(
            progress_bar="train" if progress_bar and stderr.isatty() else None
        )
        logger = _Logger(nlp, *table(nlp, stdout, stderr))
        return logger.log_step, logger.finish

    return set_up


class _Logger:
    def __init__(self, nlp: Language, log_step: Callable, finish: Callable) -> None:
        self._nlp, self._log_step, self._finish = nlp, log_step, finish
        self._evaluated: Info = {}
        self._steps_since = 0
        self._started = time.monotonic()
        self._handled = sys.exception()

    def log_step(self, info: Info | None) -> None:
        self._steps_since = 0 if info else self._steps_since + 1
        self._evaluated = info or self._evaluated
        self._log_step(info)

    def finish(self) -> None:
        # spaCy also calls this on its way out with an error or an interrupt.
        if self._steps_since and sys.exception() is self._handled:
            self._evaluate()
        self._finish()

    def _evaluate(self) -> None:
        nlp, before = self._nlp, self._evaluated
        config = nlp.config.interpolate()
        training = config["training"]
        (dev,) = resolve_dot_names(config, [training["dev_corpus"]])
        with nlp.use_params(optimizer_averages(nlp)):
            score, scores = create_evaluation_callback(nlp, dev, training["score_weights"])()
            info = before | {
                "step": before["step"] + self._steps_since,
                "seconds": int(time.monotonic() - self._started),
                "score": score,
                "other_scores": scores,
                # spaCy does not tell a logger of the losses between evaluations.
                "losses": dict.fromkeys(before["losses"], float("nan")),
            }
            self._log_step(info)
            with nlp.select_pipes(disable=training["frozen_components"]):
                update_meta(training, nlp, info | {"losses": before["losses"]})
            if "output_path" in before and score >= max(before["checkpoints"])[0]:
                best = Path(before["output_path"]).with_name(DIR_MODEL_BEST)
                prepare = registry.resolve({"call": training["before_to_disk"]})["call"]
                (prepare(nlp) if prepare else nlp).to_disk(new := best.with_suffix(".new"))
                shutil.rmtree(best)
                new.rename(best)
