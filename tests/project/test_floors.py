import re
import tomllib

from tests.conftest import ROOT


def test_the_oldest_versions_that_are_tested_are_the_floors():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    required = [*project["dependencies"], *project["optional-dependencies"]["spark"]]
    floors = {re.sub(r"(\[.*\])?>=([\d.]+).*", r"==\2", line) for line in required}
    assert floors <= set((ROOT / "constraints-oldest.txt").read_text().splitlines())
