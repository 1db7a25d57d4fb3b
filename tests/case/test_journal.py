"""The journal: appended safely, and never silently edited."""

import json
import subprocess
import sys

import pytest

from sleuth.case.entries import Noted, Opened
from sleuth.case.journal import Journal
from sleuth.errors import SleuthError


@pytest.fixture
def journal(tmp_path):
    found = Journal(tmp_path, "a-case")
    found.append(Opened(symptom="It is wrong: é \u2028"), Noted(text="one"))
    found.append(Noted(text="two"))
    return found


def texts(journal):
    return [each.entry.text for each in journal.read()[1:]]


def test_a_kill_at_any_byte_of_a_write_loses_only_that_entry(journal):
    before, head = journal.path.read_bytes(), journal.beside(".head").read_bytes()
    journal.append(Noted(text="three"))
    whole = journal.path.read_bytes()
    for size in (*range(len(before), len(whole), 23), len(whole) - 2, len(whole) - 1, len(whole)):
        journal.path.write_bytes(whole[:size])
        journal.beside(".head").write_bytes(head)
        journal.append(Noted(text="four"))
        assert texts(journal) == ["one", "two", *["three"] * (size >= len(whole) - 1), "four"]


def test_writers_in_several_processes_lose_nothing(journal, tmp_path):
    code = (
        "import pathlib, sys; from sleuth.case.journal import Journal; from sleuth.case.entries import Noted\n"
        "for n in range(15): Journal(pathlib.Path(sys.argv[1]), 'a-case').append(Noted(text=f'{sys.argv[2]}{n}'))"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, tmp_path, name]) for name in "ab"]
    while any(each.poll() is None for each in writers):
        assert texts(journal)[:2] == ["one", "two"]
    assert sorted(texts(journal)[2:]) == sorted(f"{name}{n}" for name in "ab" for n in range(15))


@pytest.mark.parametrize(
    "edit",
    [
        lambda lines: [lines[0], lines[1].replace("one", "uno"), lines[2]],
        lambda lines: [lines[0], lines[2]],
        lambda lines: [lines[0], lines[2], lines[1]],
        lambda lines: [*lines, lines[2]],
        lambda lines: lines[:2],
        lambda lines: [*lines[:2], lines[2][:-9]],
        lambda lines: [lines[0], "junk\n", *lines[1:]],
    ],
    ids=["a word", "a line gone", "two swapped", "one repeated", "the last gone", "the last cut", "junk"],
)
def test_an_edit_is_detected_and_nothing_is_appended_to_it(journal, edit):
    edited = "".join(edit(journal.path.read_text().splitlines(keepends=True)))
    journal.path.write_text(edited)
    for act in (journal.read, lambda: journal.append(Noted(text="more"))):
        with pytest.raises(SleuthError, match="was edited"):
            act()
    assert journal.path.read_text() == edited


def test_saving_it_in_an_editor_is_no_edit(journal):
    journal.path.write_bytes(b"\xef\xbb\xbf" + journal.path.read_bytes().replace(b"\n", b"\r\n").rstrip())
    journal.append(Noted(text="three"))
    assert texts(journal) == ["one", "two", "three"]
    assert journal.read()[0].entry.symptom == "It is wrong: é \u2028"


def test_a_newer_format_is_refused(journal):
    journal.path.write_text(json.dumps({"format": 2}) + "\n")
    with pytest.raises(SleuthError, match="newer Sleuth"):
        journal.read()


@pytest.mark.parametrize("name", ["", "../up", "a/b", ".hidden", "-x", "a b", "x" * 81])
def test_a_name_is_never_a_path(tmp_path, name):
    with pytest.raises(SleuthError, match="cannot be a case's name"):
        Journal(tmp_path, name)
