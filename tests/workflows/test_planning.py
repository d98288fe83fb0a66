import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nested_boundary.workflows.raw_text import count_words, sample_passages
from spacy_nested_boundary.workflows.schedule import schedule_distillation, schedule_gold_only
from spacy_nested_boundary.workflows.speeds import Speeds

QUICK, SLOW = Speeds(700, 1200, 16000, 30000), Speeds(80, 130, 8000, 15000)
DEV = "The old mayor of New York met Ada at noon on Friday."


def test_passages_that_overlap_dev_are_left_out():
    texts = ["He said: the OLD mayor of\nNew York met Ada.", "New York met Ada.", "“Yes!”", "..."]
    sample = sample_passages(texts, [DEV, "Yes."], 1000)
    assert (sample.passages, sample.overlapping) == (["New York met Ada."], 2)


def test_a_long_text_is_cut_between_sentences_and_loses_nothing():
    sentences = [f"Sentence {number} is here." for number in range(1000)]
    passages = sample_passages([" ".join(sentences)], [], 10**6).passages
    assert len(passages) > 5
    assert all(text.startswith("Sentence") and text.endswith(".") for text in passages)
    assert sum(map(count_words, passages)) == 5 * len(sentences)


@given(st.lists(st.text("ab ", max_size=12)), st.integers(1, 30))
def test_a_sample_is_the_start_of_a_larger_one_in_any_order(texts, limit):
    small, whole = sample_passages(texts, [], limit), sample_passages(texts[::-1], [], 10**6)
    assert small.passages == whole.passages[: len(small.passages)]
    assert small.words == sum(map(count_words, small.passages)) >= min(limit, whole.words)


@pytest.mark.parametrize("speeds", [QUICK, SLOW])
@pytest.mark.parametrize("teacher", ["transformer", "fast"])
def test_a_budget_shrinks_every_stage(speeds, teacher):
    usual, short = (
        schedule_distillation(
            20_000, 400_000, speeds, minutes, teacher=teacher, trains_teacher=True
        )
        for minutes in (None, 2)
    )
    assert usual.minutes <= 30.01 and short.minutes == pytest.approx(2)
    assert all(
        getattr(short, n) < getattr(usual, n) for n in ("teacher_steps", "raw_words", "steps")
    )


def test_gold_alone_gets_steps_for_its_size_and_budget():
    small, large, hurried = (
        schedule_gold_only(*given)
        for given in [(2e4, QUICK, None), (5e5, QUICK, None), (5e5, QUICK, 1)]
    )
    assert hurried.steps < small.steps < large.steps == 4800
