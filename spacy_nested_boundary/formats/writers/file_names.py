"""Names for the files of a folder that has one for each record."""

import re

from ...records import Record


def file_name(record: Record, number: int, taken: set[str]) -> str:
    """The record's id, or else its number, made safe and unlike those `taken`."""
    stem = "" if record.id is None else re.sub(r"[^\w.-]+", "_", str(record.id)).strip("._")
    # File systems limit a name to 255 bytes, and some do not tell capitals from small letters.
    name = stem.encode()[:200].decode(errors="ignore") or f"{number:06}"
    while name.lower() in taken:
        name = f"{name}-{number}"
    taken.add(name.lower())
    return name
