"""Reading and writing annotated text. docs/formats.md describes each format."""

from .reading import read_records
from .report import Report
from .writers.span_jsonl import record_to_dict
from .writing import write_records

__all__ = ["Report", "read_records", "record_to_dict", "write_records"]
