"""How long each stage runs, given the amount of data, the hardware and a budget."""

import math
from dataclasses import dataclass
from typing import Literal

from .speeds import Speeds

Teacher = Literal["transformer", "fast"]

STUDENT_BATCH_WORDS = 1200
SMALL_CORPUS_WORDS = 50_000
# Without --minutes, a small corpus is done within this on any hardware.
_SMALL_CORPUS_MINUTES = 30
# The fast presets' schedule.
_EPOCHS, _MOST_STEPS, _FIRST_BATCH, _LAST_BATCH, _GROWTH = 40, 4800, 200, 1500, 1.002
_LEAST_EPOCH_WORDS = 4000
_STUDENT_EPOCHS = 6
_LEAST_GOLD_SHARE = 0.15
_LEAST_STEPS = 10
# Loading, evaluating and saving, as a share of the time and in seconds for each stage.
_OVERHEAD, _STAGE_SECONDS = 1.1, 10


@dataclass(frozen=True)
class Schedule:
    teacher_steps: int
    teacher_batch_words: int
    raw_words: int
    # The gold is repeated to this many words in each of the student's epochs.
    gold_words: int
    steps: int
    minutes: float


def schedule_gold_only(words: int, speeds: Speeds, minutes: float | None) -> Schedule:
    wanted: float = _EPOCHS * max(words, _LEAST_EPOCH_WORDS)
    if minutes is not None:
        wanted = min(wanted, _seconds_within(minutes, stages=1) * speeds.fast_training)
    steps, seen = _preset_steps(wanted)
    return Schedule(0, 0, 0, words, steps, _minutes(seen / speeds.fast_training, stages=1))


def schedule_distillation(
    words: int,
    raw_words: int,
    speeds: Speeds,
    minutes: float | None,
    *,
    teacher: Teacher,
    trains_teacher: bool,
    is_on_gpu: bool = False,
) -> Schedule:
    """Every stage shrinks by the same factor to fit the budget."""
    is_small = words < SMALL_CORPUS_WORDS
    if teacher == "transformer":
        # Nine passes over 20,000 words, three over 170,000, and one from 600,000.
        teacher_words = min(1200 * math.sqrt(words), max(600_000, words))
        teacher_words = max(teacher_words, 4 * words * is_on_gpu)
        training, labelling = speeds.teacher_training, speeds.teacher_labelling
    else:
        teacher_words = _preset_steps(_EPOCHS * max(words, _LEAST_EPOCH_WORDS))[1]
        training, labelling = speeds.fast_training, speeds.fast_labelling
    teacher_words *= trains_teacher

    def gold_words(raw: float) -> int:
        return max(words, round(raw * _LEAST_GOLD_SHARE))

    student_words = max(_STUDENT_EPOCHS * (raw_words + gold_words(raw_words)), 30 * min(words, 1e5))
    seconds = (
        teacher_words / training + raw_words / labelling + student_words / speeds.fast_training
    )
    stages = 2 + trains_teacher
    if minutes is None and is_small:
        minutes = _SMALL_CORPUS_MINUTES
    share = 1.0 if minutes is None else min(1.0, _seconds_within(minutes, stages) / seconds)
    batch = 250 if is_small else 450
    if teacher == "transformer":
        teacher_steps = _round_up(share * teacher_words / batch)
    else:
        teacher_steps = _preset_steps(share * teacher_words)[0]
    return Schedule(
        teacher_steps=teacher_steps * trains_teacher,
        teacher_batch_words=batch,
        raw_words=max(1, round(share * raw_words)),
        gold_words=gold_words(share * raw_words),
        steps=_round_up(share * student_words / STUDENT_BATCH_WORDS),
        minutes=_minutes(share * seconds, stages),
    )


def usual_raw_words(words: int, gpu_id: int) -> int:
    """More helps, at a cost that a GPU makes small."""
    if gpu_id >= 0:
        return 3_000_000
    return 300_000 if words < SMALL_CORPUS_WORDS else max(500_000, words)


def _preset_steps(words: float) -> tuple[int, float]:
    """The steps in which a fast preset's growing batches reach `words`, and the words in them."""
    steps, seen = 0, 0.0
    while steps < _LEAST_STEPS or (seen < words and steps < _MOST_STEPS):
        seen += min(_FIRST_BATCH * _GROWTH**steps, _LAST_BATCH)
        steps += 1
    return steps, seen


def _round_up(steps: float) -> int:
    return max(_LEAST_STEPS, math.ceil(steps)) if steps < 200 else 50 * math.ceil(steps / 50)


def _seconds_within(minutes: float, stages: int) -> float:
    return max(60 * minutes - _STAGE_SECONDS * stages, 0) / _OVERHEAD


def _minutes(seconds: float, stages: int) -> float:
    return (seconds * _OVERHEAD + _STAGE_SECONDS * stages) / 60
