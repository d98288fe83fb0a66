"""A term list: a table of phrase and label."""

import csv
from pathlib import Path


def read_terms(path: Path | str) -> list[tuple[str, str]]:
    with Path(path).open(encoding="utf-8") as file:
        return [(phrase, label) for phrase, label in csv.reader(file)]
