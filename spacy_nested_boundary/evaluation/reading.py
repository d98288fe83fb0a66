"""Read the files that are to be compared, and keep account of what reading them changed."""

import re
from pathlib import Path

from ..errors import InputError, Location
from ..formats import Report, read_records
from ..records import Record


class ScoringReader:
    def __init__(self, spans_key: str) -> None:
        self.spans_key = spans_key
        self.notes: list[str] = []

    def gold(self, path: Path | str, format: str | None, layer: str | None) -> list[Record]:
        return self._read(path, format, layer, options={"--format", "--layer"})

    def predictions(self, path: Path | str) -> list[Record]:
        return self._read(path, None, None, options=set())

    def _read(
        self, path: Path | str, format: str | None, layer: str | None, options: set[str]
    ) -> list[Record]:
        report = Report()
        try:
            records = list(
                read_records(
                    path, format=format, spans_key=self.spans_key, layer=layer, report=report
                )
            )
        except InputError as error:
            if set(re.findall(r"(?<= )--[a-z][a-z-]+", str(error))) - options:
                hint = "That is an option of `spacy-nested convert`: convert the file first."
                error.args = (f"{error} {hint}",)
            raise
        if all(record.mentions is None for record in records):
            raise InputError(
                "no document here is annotated. Give data with mentions in it.", Location(path)
            )
        self.notes += [f"Reading {line}" for line in report.case_summary()]
        return records
