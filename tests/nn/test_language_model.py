import numpy as np
import pytest
import torch

from spacy_nested_boundary.nn.language_model import NeighbourWords


@pytest.mark.parametrize("lengths", [[4, 1, 3], [1, 1, 1]])
def test_each_direction_guesses_the_word_that_it_has_not_read(lengths):
    torch.manual_seed(0)
    task, embedded = NeighbourWords(word_width=3, width=4, weight=0.5), torch.randn(12, 3)
    x, word_ids = torch.randn(4, 3, 4), torch.randint(12, (4, 3))
    pairs = [(step, row) for row, length in enumerate(lengths) for step in range(length - 1)]
    choices = sorted({int(word_ids[step + i, row]) for step, row in pairs for i in (0, 1)})
    keys = 0.25 * task.words(embedded[choices])
    expected = 0.0
    for step, row in pairs:
        for guess, word in (
            (task.following(x[step, row, :2]), word_ids[step + 1, row]),
            (task.preceding(x[step + 1, row, 2:]), word_ids[step, row]),
        ):
            expected -= 0.25 * (keys @ guess).log_softmax(0)[choices.index(word)].item()
    assert task(x, embedded, word_ids.numpy(), np.array(lengths)).item() == pytest.approx(expected)
