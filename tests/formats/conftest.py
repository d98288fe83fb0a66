import json
from pathlib import Path

import pytest

from spacy_nested_boundary.formats import Report, read_records


class Result:
    """What reading a path gave, in the shapes that tests compare."""

    def __init__(self, path, **settings):
        self.report = Report()
        self.records = list(read_records(path, report=self.report, **settings))
        self.texts = [record.text for record in self.records]
        self.mentions = [
            (record.text[start:end], label)
            for record in self.records
            for start, end, label, _ in record.mentions or ()
        ]

    def lines(self, action, reason):
        """The line of each case whose reason contains `reason`."""
        cases = self.report.cases
        return [c.location.line for c in cases if c.action == action and reason in c.reason]


@pytest.fixture(scope="session")
def samples():
    """The same two sentences in every format."""
    return Path(__file__).parent / "samples"


@pytest.fixture(scope="session")
def read_path():
    return Result


@pytest.fixture
def save(tmp_path):
    """Save text, bytes, or a list of objects as JSON lines."""

    def save(content, name="data.txt"):
        if isinstance(content, list):
            content = "".join(json.dumps(item) + "\n" for item in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    return lambda content, name="data.txt", **settings: Result(save(content, name), **settings)


def _with_each_value_replaced(value, other):
    yield other
    keys = (
        list(value) if isinstance(value, dict) else [0] if isinstance(value, list) and value else []
    )
    for key in keys:
        for changed in _with_each_value_replaced(value[key], other):
            copy = value.copy()
            copy[key] = changed
            yield copy


@pytest.fixture(scope="session")
def with_each_value_replaced():
    return _with_each_value_replaced
