"""Exports that hold the path or URL of each text, and not the text."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from ...errors import InputError, Location, shorten
from ..io.source import Source
from ..options import ReadOptions

_UPLOAD = re.compile(r"(https?://[^/\s]+)?/(data/(upload|local-files)|storage-data|tasks/\d+)/.+")
_URL = re.compile(r"(https?|s3|gs|azure-blob|file)://\S+")
_FILE = re.compile(r"(?i)(\w+://|[a-z]:\\|\.{0,2}/)[^\n]+\.(txt|html?|md)(\?\S*)?|\S+\.txt")
# Label Studio puts eight random digits before the name of an upload.
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
LONGEST_LINK = 4096


class LinkedTexts:
    """Nothing is fetched: a text comes from the folder that the user gives, by its name."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options

    def resolve(self, text: str, location: Location, *, has_stray_mentions: bool) -> str:
        """The text itself, or the content of the file that it names.

        A text may be no more than a URL, but then its mentions are from it and do not stray.
        """
        link = text.strip() if len(text) < LONGEST_LINK else ""
        is_expected = has_stray_mentions or self._options.text_folder is not None
        kinds = {_UPLOAD: True, _FILE: is_expected, _URL: has_stray_mentions}
        if not any(counts and pattern.fullmatch(link) for pattern, counts in kinds.items()):
            return text
        if self._options.text_folder is None:
            raise InputError(
                f"the export holds a path or URL and no text: {shorten(link, 100)!r}. Pass the "
                "folder that holds the texts with --text-folder.",
                location,
            )
        path = self._find(link, location)
        return Source(path, str(path), path.name, self._options).text()

    def _find(self, link: str, location: Location) -> Path:
        *folders, name = re.split(r"[/\\]", unquote(link.replace("?d=", "").partition("?")[0]))
        original = _UPLOAD_PREFIX.sub("", name)
        paths = self._files.get(_key(name)) or self._files.get(_key(original), [])
        if len(paths) > 1:
            paths = [path for path in paths if [path.parent.name] == folders[-1:]] or paths
        if len(paths) != 1:
            found = f"{self._options.text_folder} has {len(paths) or 'no'} files named {original!r}"
            raise InputError(f"{found}. Put exactly one there.", location)
        return paths[0]

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        folder = Path(self._options.text_folder or "")
        if not folder.is_dir():
            raise InputError("no such folder. Check --text-folder.", Location(folder))
        files = defaultdict(list)
        for path in filter(Path.is_file, sorted(folder.rglob("*"))):
            files[_key(path.name)].append(path)
        return files


def _key(name: str) -> str:
    """An upload's name has underscores for spaces, and loses other signs."""
    return re.sub(r"[^\w.-]", "", name.replace(" ", "_"))
