import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy

from tests.helpers import HEADS, MAYOR, MAYOR_MENTIONS, mentions, trained

TEXTS = [" ".join([MAYOR] * (1 + i % 5) + [f"word{i}"] * (i % 2)) for i in range(24)]

# All the heads in one pipeline, because each new process takes seconds to import spaCy.
SCRIPT = """
import multiprocessing, sys
import spacy, torch
from spacy_nested_boundary import to_json

if __name__ == "__main__":
    nlp = spacy.load(sys.argv[1])
    texts = sys.argv[2:]

    def results(**options):
        docs = nlp.pipe(texts, batch_size=4, **options)
        return [to_json(doc, spans_key=key)["spans"] for doc in docs for key in nlp.pipe_names]

    def rounded(found):
        return [[{**span, "score": round(span["score"], 2)} for span in spans] for spans in found]

    torch.set_num_threads(2)
    torch.randn(500, 500) @ torch.randn(500, 500)
    expected = rounded(results())
    for method in ("fork", "spawn"):
        if method in multiprocessing.get_all_start_methods():
            multiprocessing.set_start_method(method, force=True)
            assert rounded(results(n_process=2)) == expected, method
    print(all(expected[:3]))
"""


@pytest.fixture(scope="module")
def every_head():
    nlp = spacy.blank("xx")
    for head in HEADS:
        source = trained([(MAYOR, MAYOR_MENTIONS)], head, spans_key=head, threshold=0.3)
        nlp.add_pipe("nested_boundary_ner", name=head, source=source)
    return nlp


def test_processes_agree_after_the_parent_used_threads(every_head, tmp_path):
    every_head.to_disk(tmp_path / "model")
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, tmp_path / "script.py", tmp_path / "model", *TEXTS]
    assert subprocess.check_output(command, text=True, timeout=300) == "True\n"


def test_one_pipeline_serves_several_threads(every_head):
    def find(text):
        doc = every_head(text)
        return [mentions(doc, head) for head in HEADS]

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(find, TEXTS * 2))
    assert found == [find(text) for text in TEXTS] * 2
