import errno
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from spacy_nested_boundary.files import atomic_path
from spacy_nested_boundary.formats import write_records
from spacy_nested_boundary.records import Record

LINE = b'{"text": "a", "spans": []}\n'
posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes and descriptors with names")


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "out.jsonl")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        write_records([Record("a", [])], pipe)
        assert received.result() == LINE
    assert stat.S_ISFIFO(pipe.stat().st_mode) and list(tmp_path.iterdir()) == [pipe]


@posix
def test_a_file_that_the_shell_opened_is_added_to(tmp_path):
    with (tmp_path / "log").open("ab", buffering=0) as file:
        file.write(b"earlier\n")
        write_records([Record("a", [])], f"/dev/fd/{file.fileno()}", format="jsonl")
    assert (tmp_path / "log").read_bytes() == b"earlier\n" + LINE


def test_a_write_error_names_the_output_and_a_read_error_its_input(tmp_path):
    output = tmp_path / "out.jsonl"
    with pytest.raises(OSError, match="No space") as caught, atomic_path(output):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert caught.value.filename == str(output)
    with pytest.raises(FileNotFoundError) as caught, atomic_path(output) as scratch:
        (scratch / "within").write_text("")
    assert caught.value.filename == str(output)
    with pytest.raises(FileNotFoundError) as caught, atomic_path(output):
        Path("missing.txt").read_text()
    assert caught.value.filename == "missing.txt" and not list(tmp_path.iterdir())
