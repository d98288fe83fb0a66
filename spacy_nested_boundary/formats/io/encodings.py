"""Bytes to text."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator

from ...errors import InputError

# A lone surrogate, which a string can hold and UTF-8 cannot. It also marks undecodable bytes.
HALF_CHARACTER = re.compile("[\ud800-\udfff]")
WESTERN = "cp1252"
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# A character in UTF-8, or a word in another script: Western accents stand among ASCII letters.
_NOT_WESTERN = re.compile(
    rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}|[\xc0-\xff][\x80-\xff]{2}[\xc0-\xff]"
)
_MARK_ERRORS = "spacy_nested_boundary.mark"

codecs.register_error(_MARK_ERRORS, lambda error: ("\udcff", error.end))


def check_encoding(name: str) -> None:
    try:
        b" ".decode(name, "ignore")
    except (LookupError, UnicodeError):
        raise InputError(f"{name!r} is not a text encoding. Pass one such as utf-8.") from None


def is_wide(start: bytes) -> bool:
    """Whether a file that starts so is UTF-16 or UTF-32, if it is text at all."""
    return start.startswith(_WIDE_MARKS) or 20 * start.count(0, 0, 4096) > min(len(start), 4096)


def detect_encoding(sample: bytes, *, wide: bool) -> str:
    """The sample's encoding. What is in none that we read is called UTF-8, and fails as that."""
    # charset-normalizer takes some valid UTF-8 for Windows-1252, and column files in any other
    # script too, so it is not asked about either.
    if not wide and _NOT_WESTERN.search(sample):
        return "utf-8"
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=_WIDE if wide else [WESTERN], threshold=10).best()
    return "utf-8" if match is None else match.encoding


def spoil_if_not_western(chunk: bytes) -> bytes:
    """Windows-1252 decodes nearly anything, so put its undefined byte where it would be wrong."""
    return _NOT_WESTERN.sub(b"\x81", chunk)


def decode(chunks: Iterable[bytes], choose: Callable[[bytes], str | None]) -> Iterator[str]:
    """Text as it comes. `choose` names a chunk's encoding, or None to leave it open for ASCII."""
    decoder = None
    for chunk in chunks:
        if encoding := None if decoder else choose(chunk):
            decoder = codecs.getincrementaldecoder(encoding)(_MARK_ERRORS)
        try:
            yield decoder.decode(chunk) if decoder else chunk.decode()
        except UnicodeError:  # UTF-16 was named, and the file has no byte order mark.
            yield "\udcff\n"
            return
    yield decoder.decode(b"", final=True) if decoder else ""


def find_undecodable(text: str) -> int | None:
    match = None if text.isascii() else HALF_CHARACTER.search(text)
    return match.start() if match else None
