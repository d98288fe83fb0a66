"""The CRF against the enumeration of every path."""

from itertools import pairwise, product

import pytest
import torch

from spacy_nested_boundary.nn.crf import CRF


def path_score(crf, emissions, path):
    score = crf.first[path[0]] + crf.last[path[-1]]
    score = score + sum(emissions[step, tag] for step, tag in enumerate(path))
    return score + sum(crf.transitions[pair] for pair in pairwise(path))


@pytest.mark.parametrize("seed", range(3))
@torch.no_grad()
def test_loss_and_best_path(seed):
    torch.manual_seed(seed)
    crf = CRF(3)
    for parameter in crf.parameters():
        parameter.normal_()
    lengths = torch.tensor([4, 1, 3])
    emissions = torch.randn(3, 4, 3)
    allowed = torch.nn.functional.one_hot(torch.randint(3, (3, 4)), 3).bool()
    allowed[:, 1] = True
    losses, decoded = crf.loss(emissions, lengths, allowed), crf.decode(emissions, lengths)
    for row, length in enumerate(lengths.tolist()):
        paths = list(product(range(3), repeat=length))
        scores = torch.stack([path_score(crf, emissions[row], path) for path in paths])
        fits = [bool(allowed[row, range(length), list(path)].all()) for path in paths]
        expected = scores.logsumexp(0) - scores[fits].logsumexp(0)
        assert losses[row].item() == pytest.approx(expected.item(), abs=1e-4)
        assert tuple(decoded[row, :length].tolist()) == paths[scores.argmax()]
