"""Working out how a text file is encoded."""

import codecs
import re
from collections.abc import Callable, Iterator

from ...errors import InputError, Location

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w.-]+)["']""")
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")
# Western text has its accents among ASCII letters; other scripts fill whole words.
_NOT_WESTERN = re.compile(rb"[\xc0-\xff][\x80-\xff]{2}[\xc0-\xff]|[\x81\x8d\x8f\x90\x9d]")

# A lone surrogate, which a string can hold and UTF-8 cannot.
HALF_CHARACTER = re.compile("[\ud800-\udfff]")

Chunks = Callable[[], Iterator[bytes]]


def find_encoding(chunks: Chunks, name: str, stated: str | None) -> tuple[str, bool]:
    """Return an encoding that decodes the whole file, and whether it is a guess."""
    head = next(chunks(), b"")
    known = marked_encoding(head) or stated or _declared_encoding(head)
    try:
        line = _first_undecodable_line(chunks(), known or "utf-8")
    except (LookupError, TypeError):
        raise InputError(
            f"{known!r} is not a text encoding. Pass one such as --encoding utf-8.", Location(name)
        ) from None
    if line is None:
        return known or "utf-8", False
    if known:
        problem = f"this line is not valid {known}"
    elif any(_UTF8_SEQUENCE.search(chunk) for chunk in chunks()):
        problem = "this line is not UTF-8, though other parts of the file look like it"
    elif any(_NOT_WESTERN.search(chunk) for chunk in chunks()):
        problem = "the file is neither UTF-8 nor Western text in Windows-1252"
    else:
        return "cp1252", True
    raise InputError(
        f"{problem}. Save the file as UTF-8, or name its encoding with --encoding.",
        Location(name, line),
    )


def marked_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[0:4096:2].count(0), head[1:4096:2].count(0)
    if max(even, odd) > max(min(len(head), 4096) // 20, 4 * min(even, odd)):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _declared_encoding(head: bytes) -> str | None:
    match = _XML_DECLARATION.match(head)
    # Editors change the encoding and leave the declaration, so UTF is judged by the bytes.
    if match and not match[1].lower().startswith(b"utf"):
        return match[1].decode()
    return None


def _first_undecodable_line(chunks: Iterator[bytes], encoding: str) -> int | None:
    b" ".decode(encoding, "ignore")  # Refuses codecs that are not for text, such as "hex".
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    try:
        for chunk in chunks:
            line += decoder.decode(chunk).count("\n")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return line + error.object[: error.start].decode(encoding, "ignore").count("\n")
    except UnicodeError:
        return line
    return None
