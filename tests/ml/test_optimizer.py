import numpy as np
import pytest
import torch
from thinc.api import Adam

from spacy_nested_boundary.ml.optimizer import Stepper


@pytest.mark.parametrize(
    "settings",
    [{}, {"L2": 0.1}, {"L2": 0.1, "L2_is_weight_decay": False, "grad_clip": 0}, {"grad_clip": 0.5}],
)
def test_steps_and_averages_as_thinc_does(settings):
    random = np.random.default_rng(0)
    weights = random.normal(size=20).astype("float32")
    parameter = torch.nn.Parameter(torch.tensor(weights))
    ours, theirs = (Adam(0.01, beta2=0.99, use_averages=True, **settings) for _ in range(2))
    stepper = Stepper({(0, "w"): parameter}, ours, learn_rate_factor=1.0)
    for _ in range(30):
        gradient = random.normal(size=20).astype("float32") * random.uniform(0.01, 2)
        parameter.grad = torch.tensor(gradient)
        stepper.step()
        weights, _ = theirs((0, "w"), weights, gradient)
    # Thinc decays the weights after a step and PyTorch before it, a second-order difference.
    np.testing.assert_allclose(parameter.detach(), weights, atol=3e-4)
    np.testing.assert_allclose(ours.averages[0, "w"], theirs.averages[0, "w"], atol=3e-4)
