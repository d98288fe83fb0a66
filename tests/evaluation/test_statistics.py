from itertools import product

import numpy as np
import pytest
from hypothesis import given

from spacy_nested_boundary.evaluation.confidence import threshold_curve
from spacy_nested_boundary.evaluation.pairing import pair_records
from spacy_nested_boundary.evaluation.significance import compare, f1_interval
from tests.evaluation.samples import corpora, record, summary_of

GOLD = [(start, start + 1, "A") for start in range(4)]


def system(found_per_document):
    predicted = [record(*GOLD[:found], (9, 11, "A")) for found in found_per_document]
    return pair_records([record(*GOLD)] * len(predicted), predicted).pairs


def f1(found):
    return 2 * np.sum(found, axis=-1) / np.sum(np.add(found, len(GOLD) + 1), axis=-1)


def test_intervals_agree_with_resampling_document_by_document():
    random = np.random.default_rng(1)
    first = random.integers(0, 5, size=60)
    second = np.maximum(first - random.integers(0, 2, size=60), 0)
    samples = random.integers(0, 60, size=(20_000, 60))
    alone = np.quantile(f1(first[samples]), [0.025, 0.975])
    paired = np.quantile(f1(first[samples]) - f1(second[samples]), [0.025, 0.975])
    assert f1_interval(system(first), seed=0) == pytest.approx(alone, abs=0.004)
    assert compare(system(first), system(second), 0)["interval"] == pytest.approx(paired, abs=0.002)


def test_the_seed_decides_the_interval():
    pairs = system(list(range(5)) * 200)
    assert f1_interval(pairs, seed=1) == f1_interval(pairs, seed=1) != f1_interval(pairs, seed=2)


def test_a_few_documents_give_no_interval():
    assert f1_interval(system([1, 2, 3] * 3), seed=0) is None


@pytest.mark.parametrize(
    ("first", "second", "significant"),
    [
        ([4, 3, 3, 2, 4, 1, 3, 3], [2, 3, 1, 3, 2, 1, 2, 2], False),
        ([1, 1, 0, 2, 1, 0, 2, 1], [4, 3, 3, 4, 2, 4, 3, 2], True),
        ([1, 2, 3], [1, 2, 3], False),
    ],
)
def test_the_p_value_agrees_with_trying_every_swap(first, second, significant):
    swaps = np.array(list(product([False, True], repeat=len(first))))
    leads = f1(np.where(swaps, second, first)) - f1(np.where(swaps, first, second))
    comparison = compare(system(first), system(second), seed=0)
    exact = np.mean(abs(leads) >= abs(leads[0]) - 1e-9)
    assert comparison["p_value"] == pytest.approx(exact, rel=0.05, abs=0.003)
    assert comparison["f_difference"] == pytest.approx(leads[0])
    assert comparison["significant"] is significant


@given(corpora)
def test_the_threshold_curve_equals_filtering_and_scoring_again(corpus):
    gold, predicted = corpus
    for point in (threshold_curve(pair_records(gold, predicted).pairs) or [])[::15]:
        threshold = point.pop("threshold")
        kept = [record(*(m for m in item.mentions if m.score >= threshold)) for item in predicted]
        assert point == summary_of(gold, kept)["overall"]


def test_calibration_error_weighs_each_bin_by_its_predictions():
    predicted = record((0, 1, "A", 1.0), (1, 2, "A", 0.9), (5, 6, "A", 0.95), (2, 3, "A", 0.6))
    calibration = summary_of([record(*GOLD)], [predicted])["calibration"]
    assert [(row["low"], row["predicted"]) for row in calibration["bins"]] == [(0.6, 1), (0.9, 3)]
    assert calibration["error"] == pytest.approx(1 / 4 * 0.4 + 3 / 4 * (0.95 - 2 / 3))


@pytest.mark.parametrize("score", [None, 3.7, -0.1, float("nan")])
def test_scores_that_are_not_probabilities_give_a_note_and_no_calibration(score):
    summary = summary_of([record(*GOLD)], [record((0, 1, "A", 0.9), (1, 2, "A", score))])
    assert summary["calibration"] is summary["thresholds"] is None
    assert summary["adjustments"] == {"predictions_without_probability": 1}
    assert summary["overall"]["correct"] == 2
