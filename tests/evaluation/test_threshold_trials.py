import random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from thinc.api import Config

from spacy_nested_boundary.evaluation.pairing import pair_records
from spacy_nested_boundary.evaluation.threshold_trials import Outcomes
from spacy_nested_boundary.evaluation.tuning import fits_config
from tests.evaluation.samples import record


def outcomes(predictions):
    """One document for each (label, confidence, whether it is right)."""
    gold = [record(*[(0, 1, label)] * is_right) for label, _, is_right in predictions]
    predicted = [record((0, 1, label, score)) for label, score, _ in predictions]
    return Outcomes(pair_records(gold, predicted).pairs)


def test_only_the_label_that_is_underconfident_gains():
    found = outcomes(
        [("A", 0.9, True), ("A", 0.3, False), ("B", 0.3, True), ("B", 0.1, False)] * 20
    )
    a, b = (found.trial(label, 0.5, {}) for label in "AB")
    assert (a.best, a.gain, a.is_real) == (0.5, 0, False)
    assert (b.best, b.is_real) == (0.3, True)
    assert b.gain == b.held_out_gain == pytest.approx(1 - 2 / 3)
    # With B's own threshold in place, the shared one has nothing left to gain.
    assert found.trial(None, 0.5, {"B": 0.3}).gain == 0
    assert found.counts(0.5, {"B": 0.3}) == (40, 40, 40)


def test_gains_by_luck_are_not_called_real():
    trials = []
    for seed in range(10):
        draw = random.Random(seed).random
        scores = [0.05 + 0.95 * draw() for _ in range(60)]
        # Calibrated confidences, for which half of the best F1 is the best threshold.
        trials.append(outcomes([("A", s, draw() < s) for s in scores]).trial(None, 0.38, {}))
    assert sum(trial.gain > 0.005 for trial in trials) >= 5
    assert not any(trial.is_real for trial in trials)


@given(st.text("aB é.=:#;[]@$\n", min_size=1, max_size=3).filter(fits_config))
@example("org.gov")
def test_a_label_that_may_get_a_threshold_comes_back_from_the_config(label):
    settings = {"pipe": {"label_thresholds": {label: 0.25}}}
    assert Config().from_str(Config(settings).to_str(interpolate=False)) == settings
