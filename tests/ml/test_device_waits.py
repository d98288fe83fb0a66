"""How a model would treat a GPU, checked without one."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from thinc.api import Adam, Model, NumpyOps, chain, get_current_ops
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from tests.helpers import (
    ENCODER,
    HEADS,
    MAYOR,
    MAYOR_MENTIONS,
    NAME,
    PLAIN_ENCODER,
    architecture,
    blank,
    example,
    trained,
)

# Each gives the host a value, or a result whose size depends on values.
OPERATIONS = """_local_scalar_dense nonzero _unique _unique2 unique_dim unique_consecutive isin
    masked_select bincount repeat_interleave equal _linalg_check_errors"""


class Waits(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.found = []

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        name = func.overloadpacket.__name__
        by_mask = name in ("index", "index_put", "index_put_") and any(
            index is not None and index.dtype == torch.bool for index in args[1]
        )
        if by_mask or name in OPERATIONS.split():
            self.found.append(name)
        return func(*args, **(kwargs or {}))


class Copies(TorchFunctionMode):
    def __init__(self, found):
        super().__init__()
        self.found = found

    def __torch_function__(self, func, types, args=(), kwargs=None):
        if func.__name__ in ("cpu", "numpy", "tolist"):
            self.found.append(func.__name__)
        return func(*args, **(kwargs or {}))


def waits_in(work):
    with Waits() as waits, Copies(waits.found):
        work()
    return waits.found


def test_the_count_sees_each_kind_of_wait():
    x = torch.ones(3)
    found = waits_in(lambda: (float(x[0]), x[x > 0], x.nonzero(), x.unique(), x.tolist()))
    assert found == ["_local_scalar_dense", "index", "nonzero", "_unique2", "tolist"]


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("encoder", ["v2", "pieces", "zheng", "transformer", "transformer v2"])
def test_a_training_step_waits_fewer_than_ten_times(head, encoder, tiny_bert):
    encoders = {
        "v2": ENCODER,
        "pieces": PLAIN_ENCODER | {"pieces": tiny_bert},
        "zheng": architecture("ZhengEncoder", width=32, word_rows=64),
        "transformer": architecture("Transformer", name=tiny_bert),
        "transformer v2": architecture("Transformer", 2, name=tiny_bert),
    }
    nlp = blank(head, encoder=encoders[encoder])
    examples = [example(nlp, MAYOR, MAYOR_MENTIONS), example(nlp, "York", [(0, 1, "LOC")])]
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.01, use_averages=True)
    found = waits_in(lambda: nlp.update(examples, sgd=optimizer, drop=0.1))
    assert 0 < len(found) < 10, found


def test_a_new_thread_encodes_with_the_backend_of_the_model():
    nlp = trained([(MAYOR, MAYOR_MENTIONS)], steps=1)
    model, seen = nlp.get_pipe(NAME).model, []

    def note_backend(_, docs, is_train):
        seen.append(get_current_ops())
        return docs, None

    model.replace_node(model.layers[0], chain(Model("spy", note_backend), model.layers[0].copy()))
    model.ops = NumpyOps()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(nlp, MAYOR).result()
        assert seen == [model.ops]
        assert pool.submit(get_current_ops).result() is not model.ops
