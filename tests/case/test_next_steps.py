"""Each state of a case names a step that leads out of it."""

import os
import shlex
import time
from dataclasses import replace

import pytest
from journals import DIFF, REPRODUCED, SHOP, START, closed_case, rivals, showing
from support import require, write

from sleuth.case import entries
from sleuth.case.cleanup import Closing
from sleuth.case.draft import draft
from sleuth.case.entries import Applied, Closed, Opened, Place, Proposed, Run, StoredCommand, Verified
from sleuth.case.experiment import Experiment
from sleuth.case.findings import applied
from sleuth.case.plan import Observation, Plan
from sleuth.case.verdicts import SILENT_CONTROL
from sleuth.codebase.changes.patch import Event
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.render.case.analysis import render_pull_request
from sleuth.techniques.bisect import model
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe
from sleuth.workflows.case.closing import close_case
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.case.opening import Framing, open_case
from sleuth.workflows.case.planning import draft_plan, drafted
from sleuth.workflows.case.testing import run_plan

FIXED = Verified(verdict="verified", summary="", command="x", is_own=True, diff=DIFF)
PROBED = 'from diag import diag\n\n\ndef rate():\n    diag("H1", "reached", {})\n    return 1\n'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"shop.py": SHOP})
    return Folder("mine", Repository(tmp_path))


def step_after(folder, *more):
    folder.journal.append(*more)
    return Folder(folder.name, Repository(folder.repository.root)).report().next


def planned(**control):
    found = rivals(*"abc")
    observations = dict.fromkeys(["control", *"abc"], Observation(**control))
    return replace(found, file="plan.toml", plan=replace(found.plan, control="control", observations=observations))


def ran(**how):
    return replace(showing(""), runs=(Run(id="r", **how),) * 2)


def test_a_draft_with_no_trace_puts_its_control_where_the_suspect_begins(folder):
    folder.journal.append(*START, replace(START[2], suspects=(Place(path="shop.py", line=17),)))
    text = draft(folder.read(), folder.repository)
    assert 'control = "shop.py:15"' in text and 'at = "shop.py:17"' in text


def test_a_draft_prefers_suspects_in_the_language_of_the_failure(folder):
    write(folder.repository.root, {"shop.js": "let total = 0\n"})
    first, *others = (Place(path="shop.py", line=line) for line in (17, 16, 15))
    folder.journal.append(*START, replace(START[2], suspects=(first, Place(path="shop.js", line=1), *others)))
    text = draft(folder.read(), folder.repository)
    assert "shop.js" not in text and text.count('at = "shop.py:') == 3


def test_a_draft_that_waits_is_frozen_and_not_drafted_again(folder):
    first, second = (f"sleuth case plan mine .sleuth/cases/mine.plan-{each}.toml" for each in (1, 2))
    folder.journal.append(START[0])
    with pytest.raises(SleuthError) as early:
        run_plan("mine", folder.repository, Conditions())
    assert "case open" in early.value.remedy
    assert step_after(folder, *START[1:]).command == "sleuth case draft mine"
    file = drafted(folder)
    assert (folder.report().next.command, drafted(folder)) == (first, file)
    with pytest.raises(SleuthError) as refusal:
        run_plan("mine", folder.repository, Conditions())
    assert refusal.value.remedy.endswith(first)

    os.utime(file, (time.time() - 9,) * 2)
    from_elsewhere = step_after(folder, planned(path="shop.py", line=3), showing(""))
    assert from_elsewhere.command == "sleuth case draft mine"
    os.utime(draft_plan("mine", folder.repository, None).written, (time.time() + 9,) * 2)
    assert folder.report().next.command == second


def test_each_kind_of_void_has_its_own_way_out(folder):
    silent = step_after(folder, *START, planned(path="shop.py", line=3), ran(failed=True, faults=(SILENT_CONTROL,)))
    assert "Move the control from shop.py:3" in silent.action and silent.command == "sleuth case plan mine plan.toml"
    assert "conditions" in step_after(folder, ran(failed=False, passed=True)).action
    assert "another way" in step_after(folder, ran(failed=False, ending="it did not build")).action


def test_probes_that_are_not_written_yet_need_no_new_plan(folder):
    plan = planned(tag="control")
    assert "`sleuth case plan mine --spec`" in step_after(folder, *START, plan).action
    with Lab.opened(folder.repository, Conditions()) as lab:
        experiment = Experiment(lab, Recipe(command=("true",)), folder.read(), plan.plan, None)
        experiment.run()
    step = step_after(folder, entries.Tested(keys=plan.keys, faults=tuple(experiment.faults)))
    assert "--spec" in step.action and step.command == "sleuth case test mine"


def test_hand_written_probes_come_out_before_the_fix_is_proved(folder):
    write(folder.repository.root, {"rates.py": PROBED})
    assert step_after(folder, *START, planned(tag="H1"), showing("a")).command == "sleuth probes remove"
    (folder.repository.root / "rates.py").unlink()
    assert step_after(folder, entries.Noted(text="Removed.")).command == "sleuth fix --case=mine"


def test_a_search_that_found_no_fix_is_not_suggested_again(folder):
    cause = Applied(technique="bisect", summary="", runs=5, is_this_failure=True, intervention="R.")
    search = Proposed(summary="", runs=1, is_this_failure=True)
    assert step_after(folder, *START, cause, replace(search, is_finished=False)).command == "sleuth fix --case=mine"
    assert step_after(folder, search).command == "sleuth verify --case=mine"


def test_a_closed_case_is_watched_if_a_log_could_show_it(folder):
    root, printed = folder.repository.root, "it exited with status 1 after printing: "
    closed_case(root, "", ending=f"{printed}manifest lacks the tenant 41", name="own")
    closed_case(root, "", ending=f"{printed}make: *** [all] Error 1", name="common")
    own, common = (Folder(name, folder.repository).report().next for name in ("own", "common"))
    assert "sleuth case watch own" in own.action and common is None


def test_a_case_that_is_reopened_without_a_command_takes_one_afterwards(folder):
    stored = StoredCommand(words=("sh", "-c", "echo error: no; exit 1"))
    folder.journal.append(Opened(), replace(REPRODUCED, command=stored), START[2], FIXED, Closed(checks=()))
    step = open_case("mine", folder.repository, Framing(), None, Conditions()).next
    assert shlex.split(step.command) == ["sleuth", "case", "open", "mine", "--", *stored.words]
    report = open_case("mine", folder.repository, Framing(), Recipe(command=stored.words), Conditions())
    assert (report.reproduction.runs, report.next.command) == (1, "sleuth case draft mine")
    refused = close_case("mine", folder.repository, Closing(), Conditions(), str)
    assert (refused.next.command, refused.exit_status) == ("sleuth verify --case=mine", 1)


@pytest.mark.parametrize(
    ("symptom", "title"),
    [
        ("Gold gets no discount. It did on Monday.", "Gold gets no discount"),
        ("Traceback (most recent call last):\n  …", "no rate for gold"),
        (None, "no rate for gold"),
    ],
)
def test_a_pull_request_is_titled_with_the_bug(folder, symptom, title):
    found = replace(START[2], headline="it exited with status 1 after printing: no rate for gold")
    folder.journal.append(Opened(symptom=symptom), REPRODUCED, found)
    assert render_pull_request(folder.report()).startswith(f"# Fix: {title}\n")


def test_a_probe_that_stops_the_build_is_named(folder):
    require("go")
    test = 'package m\n\nimport "testing"\n\nfunc TestA(t *testing.T) { slip() }\n'
    write(folder.repository.root, {"go.mod": "module m\n\ngo 1.16\n", "m_test.go": test})
    folder.journal.append(*START)
    with Lab.opened(Repository(folder.repository.root), Conditions()) as lab:
        experiment = Experiment(lab, Recipe(command=("go", "test")), folder.read(), Plan(hypotheses={}), 1)
        experiment.run()
    assert experiment.runs[0].ending == "m did not build (m_test.go:5: undefined: slip)"


@pytest.mark.parametrize(("line", "place"), [(7, "a.go:7"), (24, "a.go:7 (now a.go:24)")])
def test_a_reverted_hunk_is_also_named_where_it_stands_today(line, place):
    lines = {"removed": (), "added": (), "omitted_lines": 0, "now": model.Place("a.go", line)}
    hunk = model.Change(path="a.go", start=7, end=7, event=Event.EDITED, symbol=None, **lines)
    found = model.Bisection(summary="", result=model.Result.RANGE, hunks=(hunk,), confirmed=True)
    assert applied("bisect", found, is_this_failure=True).intervention == f"Reverting {place} made it pass."
