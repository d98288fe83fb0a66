import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

# The models under test are tiny, and threads only fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


def pytest_collection_modifyitems(items):
    # Those that start processes go first, so that no worker is left with them at the end.
    items.sort(key=lambda item: item.path.stem not in ("test_spark", "test_concurrency"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and format samples, which is not part of the repository."""
    folder = Path(os.environ.get("NESTED_TEST_DATA", ROOT.parent / "shared"))
    if not (folder / "corpora").is_dir():
        pytest.skip(f"no real corpora at {folder}; set NESTED_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def model_path(tmp_path_factory):
    """A tiny saved pipeline that has learned `helpers.MAYOR`."""
    from tests.helpers import MAYOR, MAYOR_MENTIONS, trained

    path = tmp_path_factory.mktemp("model")
    trained([(MAYOR, MAYOR_MENTIONS)]).to_disk(path)
    return path


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """The folder of a random BERT whose word pieces are single characters."""
    import string

    import torch
    from transformers import BertConfig, BertModel, BertTokenizerFast

    characters = string.ascii_lowercase + string.digits + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    pieces += [f"##{character}" for character in characters]
    path = tmp_path_factory.mktemp("bert")
    (path / "vocab.txt").write_text("\n".join(pieces))
    BertTokenizerFast.from_pretrained(path).save_pretrained(path)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )
    BertModel(config).save_pretrained(path)
    return str(path)


# A wider scope would leave Playwright's event loop running under other tests.
@pytest.fixture(scope="module")
def page():
    executable = shutil.which("chromium")
    if executable is None:
        pytest.skip("no chromium on the PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=executable, args=["--disable-gpu"])
        yield browser.new_page()
        browser.close()
