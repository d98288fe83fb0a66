import os
import subprocess
import sys

import numpy as np
import pytest
import spacy
from thinc.compat import has_cupy_gpu, has_torch_cuda_gpu

from tests.helpers import (
    ENCODER,
    HEADS,
    MAYOR,
    MAYOR_MENTIONS,
    architecture,
    blank,
    example,
    mentions,
    train,
)

pytestmark = pytest.mark.skipif(
    not (has_cupy_gpu and has_torch_cuda_gpu), reason="needs a GPU, and the cuda extra"
)


@pytest.fixture(autouse=True)
def gpu():
    spacy.require_gpu()
    yield
    spacy.require_cpu()


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("on_transformer", [False, True])
def test_trains_on_a_gpu_and_loads_on_a_cpu(head, on_transformer, tiny_bert, tmp_path):
    encoder = architecture("Transformer", name=tiny_bert) if on_transformer else ENCODER
    nlp = blank(head, encoder=encoder, threshold=0.3)
    examples = [example(nlp, MAYOR, MAYOR_MENTIONS), example(nlp, "", [])]
    nlp.initialize(lambda: examples)
    train(nlp, examples, learn_rate=0.005)
    doc = nlp(MAYOR)
    assert mentions(doc) == MAYOR_MENTIONS
    assert type(doc.spans["nested"].attrs["scores"]) is np.ndarray
    assert not doc.tensor.size
    nlp.to_disk(tmp_path)
    code = f"import spacy; doc = spacy.load({str(tmp_path)!r})({MAYOR!r}); print(doc.spans)"
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    output = subprocess.check_output([sys.executable, "-c", code], env=hidden, text=True)
    assert "[the mayor of New York, New York]" in output
