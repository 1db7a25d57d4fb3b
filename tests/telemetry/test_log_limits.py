"""Logs past the stated limits are refused before they are read, or cut where that shows."""

import gzip
import io
from pathlib import Path

import pytest
import support
from support import write

from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.limits import MAX_INPUT_BYTES
from sleuth.telemetry.comparing.runs import MAX_ENTRIES
from sleuth.telemetry.files import sources
from sleuth.telemetry.files.reader import LogReader
from sleuth.workflows.logs.diff import compare
from sleuth.workflows.logs.summary import summarize


def oversized(path, start):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(MAX_INPUT_BYTES + 1)


def test_a_file_that_is_too_large_is_refused_by_its_size(tmp_path):
    oversized(tmp_path / "a.log", b"INFO " + b"~" * 20_000)
    read = []
    with pytest.raises(SleuthError, match="more than 4 GB"):
        summarize([str(tmp_path)], io.BytesIO(), Repository(tmp_path), progress=lambda *step: read.append(step))
    assert len(read) < 3


def test_a_large_binary_file_in_a_folder_is_only_skipped(tmp_path):
    oversized(write(tmp_path, {"a.log": "ERROR no card\n"}) / "core", b"\x7fELF" + bytes(range(256)) * 99)
    found = summarize([str(tmp_path)], io.BytesIO(), Repository(tmp_path))
    assert found.errors == 1 and "core" in found.notes[0]


def test_a_folder_of_too_many_files(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILES", 1)
    with pytest.raises(SleuthError, match="over 1 log files"):
        sources.find_sources([str(write(tmp_path, {"a.log": "x", "b.log": "x"}))])


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
def test_diff_refuses_a_long_run_before_it_parses_either(tmp_path, monkeypatch, packed):
    monkeypatch.delattr(LogReader, "of_files")
    (tmp_path / "bad").write_bytes(packed(b"INFO ok\n" * (MAX_ENTRIES + 1)))
    with pytest.raises(SleuthError, match="bad' has over 500,000 lines"):
        compare("-", str(tmp_path / "bad"), io.BytesIO(b"INFO ok\n"), Repository(tmp_path))


@pytest.mark.parametrize(
    ("path", "is_counted"), [("/dev/shm/a.log", True), ("/dev/stdin", False), ("/dev/fd/3", False)]
)
def test_a_file_is_counted_beforehand_unless_it_is_a_descriptor(monkeypatch, path, is_counted):
    source = sources.Source(path=Path(path), name="a.log", series="a.log", named=True)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "is_file", lambda _: True)
        patch.setattr(Path, "open", lambda *_: io.BytesIO(b"INFO ok\n" * 3))
        assert sources.has_more_lines([source], 2) is is_counted


def test_a_line_is_cut_between_two_characters(tmp_path):
    found = summarize(["-"], io.BytesIO(f"ERROR {'李' * 500_000}\nERROR after\n".encode()), Repository(tmp_path))
    assert (found.errors, found.notes) == (2, ("Lines that were cut at 1 MB: 1.",))


def test_names_and_arguments_are_whole_in_an_ascii_locale(tmp_path):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    trace = 'Traceback (most recent call last):\n  File "/srv/läden.py", line 1, in f\nKeyError: 1\n'
    write(tmp_path, {"läden.py": "x = {}[1]\n", "größe.log": trace})
    done = support.sleuth("logs", "summary", "größe.log", "--repo", tmp_path, cwd=tmp_path, env=ascii_only)
    assert "größe.log, 1 entry" in done.stdout.decode() and "at läden.py:1" in done.stdout.decode()
