import os
from pathlib import Path

import pytest
from hypothesis import settings

# The models under test are tiny, and threads only fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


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
