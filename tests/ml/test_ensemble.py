import numpy as np
import pytest
import torch
from torch.testing import assert_close

from spacy_nested_boundary.nn.head import Gold
from tests.helpers import MAYOR, MAYOR_MENTIONS, NAME, blank, example, mentions, train, trained


@pytest.fixture(scope="module")
def nlp():
    return trained([(MAYOR, MAYOR_MENTIONS)], model={"members": 3})


def head_and_states(nlp):
    model = nlp.get_pipe(NAME).model
    (states,) = model.get_ref("tok2vec").predict([nlp.make_doc(MAYOR)])
    return model.shims[0].module(False), torch.tensor(states)[None], np.array([len(states)])


def test_scores_are_the_mean_of_members_that_differ_and_each_know_the_answer(nlp):
    head, x, lengths = head_and_states(nlp)
    decoded = head.decode(x, lengths, 0.0)
    parts = x.chunk(3, dim=2)
    own = [
        member.label_logits(part, lengths, decoded.candidates).sigmoid().flatten()
        for member, part in zip(head.members, parts, strict=True)
    ]
    assert not torch.allclose(parts[0], parts[1], atol=0.01)
    assert_close(torch.from_numpy(decoded.scores), sum(own) / 3)
    assert all(scores[decoded.scores.argmax()] > 0.3 for scores in own)


def test_a_member_learns_without_regard_to_the_others(nlp):
    head, x, lengths = head_and_states(nlp)
    rows = np.array([[0, 1, 3, 0]])
    gold = Gold(rows, rows[:0, :3], np.ones((1, 2), bool))
    x.requires_grad_()
    together = head.loss(x, lengths, gold)
    alone = head.members[0].loss(x[..., :32].contiguous(), lengths, gold)
    assert_close(*(torch.autograd.grad(loss, x)[0][..., :32] for loss in (together, alone)))


def test_takes_a_new_label(nlp):
    resumed = blank(model={"members": 3}).from_bytes(nlp.to_bytes())
    resumed.get_pipe(NAME).add_label("DATE")
    assert mentions(resumed(MAYOR)) == MAYOR_MENTIONS
    gold = [*MAYOR_MENTIONS, (7, 8, "DATE")]
    train(resumed, [example(resumed, MAYOR, gold)])
    assert mentions(resumed(MAYOR)) == gold


def test_refuses_a_listener():
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32}
    with pytest.raises(ValueError, match="members = 2 trains 2 encoders"):
        blank(encoder=listener, model={"members": 2})
