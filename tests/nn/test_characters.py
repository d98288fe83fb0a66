import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence
from torch.testing import assert_close

from spacy_nested_boundary.nn.words import CHARACTER_ROWS, CharacterCNN, FrozenCharacterCNN

words = st.lists(st.integers(1, CHARACTER_ROWS - 1), min_size=1, max_size=8).map(torch.tensor)


@given(st.lists(words, min_size=1, max_size=4))
def test_the_character_cnn_equals_a_convolution_over_each_word_alone(batch):
    torch.manual_seed(0)
    layer = CharacterCNN(3, 6)
    kernel = layer.filters.weight.view(6, 5, 3).mT
    plain = torch.stack(
        [
            F.conv1d(layer.characters(word).T, kernel, layer.filters.bias, padding=2).amax(1).relu()
            for word in batch
        ]
    )
    result = layer(pad_sequence(batch, batch_first=True).numpy())
    assert_close(result, plain)
    assert_close(FrozenCharacterCNN(layer)(pad_sequence(batch, batch_first=True).numpy()), plain)
    gradients = (torch.autograd.grad(x.sum(), [*layer.parameters()]) for x in (result, plain))
    assert_close(*gradients)
