"""The sizes past which input is refused."""

# A file or an archive, once unpacked.
MAX_FILE_BYTES = 4 * 1024**3
MAX_ARCHIVE_FILES = 200_000
# One line, or one JSON record.
MAX_RECORD_CHARACTERS = 100_000_000
MAX_TEXT_CHARACTERS = 10_000_000
# XML elements, JSON containers, and levels of mentions in columns.
MAX_DEPTH = 100
