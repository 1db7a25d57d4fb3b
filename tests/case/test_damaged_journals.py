"""Journals that were changed and sealed again, or saved in another form, get an error that says so."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from sleuth.case.entries import Noted
from sleuth.case.journal import Journal, _hash, case_names
from sleuth.case.memory.past import past_of
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.locate.budget import Excerpt, Suspect
from sleuth.render.case.session import render_session
from sleuth.workflows.case.exhibits import exhibits_of
from sleuth.workflows.case.folder import Folder


@pytest.fixture
def cases(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / ".sleuth" / "cases")


def reseal(file, kind, place, value):
    """Sets the value at a dotted place in each line of that kind."""
    lines, previous = [json.loads(each) for each in file.read_text().splitlines()], None
    for line in lines:
        if line["kind"] == kind:
            *path, last = place.split(".")
            owner = line
            for key in path:
                owner = owner[key]
            owner[last] = value
        del line["hash"]
        line["previous"] = previous
        line["hash"] = previous = _hash(line)
    file.write_text("".join(json.dumps(each) + "\n" for each in lines))
    file.with_suffix(".head").write_text(f"{len(lines)} {previous}\n")


def refusal(root, name="gold"):
    with pytest.raises(SleuthError) as raised:
        Journal(root, name).read()
    return raised.value


@pytest.mark.parametrize(
    ("name", "kind", "place", "value", "part"),
    [
        ("gold", "noted", "time", 1e18, "time of entry 4"),
        ("gold", "noted", "time", float("nan"), "time of entry 4"),
        ("gold", "noted", "seconds", float("inf"), "time of entry 4"),
        ("gold", "opened", "entry.environment.runtimes", [], "environment of entry 1"),
        ("gold", "opened", "entry.environment.system", {"os": 1}, "environment of entry 1"),
        ("gold", "diagnosed", "entry.level", 9, "diagnosis of entry 3"),
        ("gold", "diagnosed", "entry.missing", [""], "diagnosis of entry 3"),
        ("gold", "reproduced", "entry.runs", -2, "reproduction of entry 2"),
        ("gold", "reproduced", "entry.command.words", [], "reproduction of entry 2"),
        ("gold", "diagnosed", "entry.failure_class", "\x1b[31m", "class of entry 3"),
        ("gold", "reproduced", "entry.command.folder", "a\0b", "reproduction of entry 2"),
        ("gold", "reproduced", "entry.command.folder", "\ud800", "reproduction of entry 2"),
        ("gold", "reproduced", "entry.command.secrets", ["\ud800"], "reproduction of entry 2"),
        ("gold", "planned", "entry.keys", {}, "plan of entry 6"),
        ("gold", "planned", "entry.plan.observations", {}, "plan of entry 6"),
        ("gold", "planned", "entry.code.commit", "--all", "commit of entry 6"),
        ("coupon", "verified", "entry.confidence", float("nan"), "confidence of entry"),
    ],
)
def test_a_sealed_entry_that_sleuth_cannot_have_written_is_refused(cases, tmp_path, name, kind, place, value, part):
    reseal(cases / f"{name}.jsonl", kind, place, value)
    error = refusal(tmp_path, name)
    assert (error.code, part in error.message) == ("journal-edited", True)


def test_a_sound_entry_is_read_once_sealed(cases, tmp_path):
    reseal(cases / "gold.jsonl", "noted", "seconds", -0.5)
    assert Journal(tmp_path, "gold").read()[3].seconds == -0.5


def test_a_folder_whose_name_is_not_utf8_is_sound(cases, tmp_path):
    reseal(cases / "gold.jsonl", "reproduced", "entry.command.folder", "caf\udce9")
    assert Journal(tmp_path, "gold").read()[1].entry.command.folder == "caf\udce9"


def test_quoted_code_that_is_shorter_than_its_span_has_no_such_line():
    code = (Excerpt(3, 9, "a\nb"),)
    assert [Suspect.quoted_line(SimpleNamespace(code=code, line=line)) for line in (2, 4, 8)] == [None, "b", None]


def test_a_stored_technique_stays_text(cases, tmp_path):
    reseal(cases / "gold.jsonl", "diagnosed", "entry.technique", "\x1b[31m<b>")
    page = render_session(Folder("gold", Repository(tmp_path)).report())
    assert "**Technique:** " in page and "\x1b" not in page and "<b>" not in page


def test_a_number_that_no_float_holds_is_refused(cases, tmp_path):
    reseal(cases / "gold.jsonl", "noted", "time", 10**400)
    assert refusal(tmp_path).code == "newer-format"


def test_a_journal_without_one_readable_line_is_not_written_over(cases, tmp_path):
    file = cases / "gold.jsonl"
    file.write_bytes(saved := file.read_bytes().replace(b"\n", b"\r"))
    with pytest.raises(SleuthError, match="should have 13 entries"):
        Journal(tmp_path, "gold").append(Noted(text="More."))
    assert file.read_bytes() == saved


def test_what_is_no_head_and_no_journal_is_passed_over(cases, tmp_path):
    (cases / "gold.head").write_text(f"{'9' * 5000} abc")
    (cases / "folder.jsonl").mkdir()
    (cases / "gone.jsonl").symlink_to("nowhere")
    assert (len(Journal(tmp_path, "gold").read()), case_names(tmp_path)) == (13, ["coupon", "gold"])


def test_a_stored_failure_that_cannot_be_read_is_left_out(cases, tmp_path):
    reseal(cases / "gold.jsonl", "diagnosed", "entry.failure.kind", "\ud800")
    folder = Folder("gold", Repository(tmp_path))
    assert (past_of(folder.read().entries).failure, exhibits_of(folder).failure) == (None, None)
