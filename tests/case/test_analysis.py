"""The root-cause analysis, as a colleague who was not there reads it."""

import io
from dataclasses import replace

import pytest
from journals import DIFF, REPRODUCED, START, case_of, rivals, showing, trace

from sleuth.case.account import account_of
from sleuth.case.entries import (
    Applied,
    Closed,
    Consent,
    Offer,
    Opened,
    Place,
    Proposed,
    Reclassified,
    Span,
    StoredCommand,
    Verified,
)
from sleuth.case.findings import applied
from sleuth.case.memory.lesson import lesson_of
from sleuth.case.plan import Observation
from sleuth.codebase.changes.patch import Event
from sleuth.codebase.repository import Repository
from sleuth.failure.redaction import Redactor
from sleuth.progress import silent
from sleuth.reading.reader import Input, read
from sleuth.render.case.analysis import render_analysis, render_pull_request
from sleuth.techniques.bisect import model
from sleuth.triage.model import FailureClass
from sleuth.workflows.case.opening import diagnosed
from sleuth.workflows.diagnoser import Diagnoser, Options

FIXED = Verified(verdict="verified", summary="Verified: it passes.", command="x", is_own=True, diff=DIFF, runs=2)


@pytest.fixture
def section(tmp_path):
    def of(title, *entries):
        analysis = render_analysis(account_of(case_of(*entries), Repository(tmp_path), ""))
        return analysis.partition(f"## {title}\n\n")[2].partition("\n\n## ")[0]

    return of


def test_prevention_is_that_of_the_cases_own_failure_and_class(tmp_path):
    text = trace("KeyError: 'vip'", ("a.py", 1, "f", "x[k]")) + trace("ZeroDivisionError: division by zero")
    repository, redactor = Repository(tmp_path), Redactor()
    reading = read([Input("text", io.BytesIO(text.encode()))], repository, redactor)
    found = Diagnoser(repository, Options(), silent, redactor).diagnose(reading)
    advice = [(each.prevention,) for each in found.triage.advice]
    assert [diagnosed(found, each, None).prevention for each in found.failures] == advice and len({*advice}) == 2
    other = replace(found, triage=replace(found.triage, class_=FailureClass.LOGIC_ERROR))
    assert diagnosed(other, None, None).prevention == ()


def test_prevention_goes_with_the_class(section):
    steps = (*START[:2], replace(START[2], prevention=("Pin it.",)))
    moved = (*steps, Reclassified(failure_class="security", reason="r"))
    assert section("Prevention", *steps) == "- Usual advice for this error: Pin it."
    assert (section("Prevention", *moved), lesson_of(case_of(*moved)).prevention) == ("*Not known yet.*", None)


def test_runs_that_could_not_show_the_failure_do_not_make_it_rarer(section):
    run = replace(showing("").runs[0], failed=False)
    unbuilt, passed = (replace(showing(""), runs=(replace(run, passed=each),) * 2) for each in (False, True))
    assert "failed in 4 of 4 runs" in section(
        "Impact and frequency", *START, rivals(*"abc"), unbuilt, passed, showing("")
    )
    order = replace(REPRODUCED, verdict="order-dependent", runs=7, failed=3)
    assert "3 of 7 runs, and passed whenever its test ran alone" in section("Impact and frequency", START[0], order)


def test_a_failure_without_a_trace_is_a_sentence_and_its_reproduction_a_command(tmp_path):
    ending = "it exited with status 1 after printing: no rate"
    command = StoredCommand(words=("node", "a.js"), options={"fails_if": "no rate"})
    case = case_of(Opened(), replace(REPRODUCED, symptom=ending, command=command), replace(START[2], headline=ending))
    for write_up in (render_analysis, render_pull_request):
        written = write_up(account_of(case, Repository(tmp_path), ""))
        assert "The command exited with status 1 after printing: `no rate`" in written
        assert "`sleuth run '--fails-if=no rate' -- node a.js`" in written


def test_a_regression_counts_the_edits_that_it_does_not_quote(section):
    lines = {"removed": ("a",) * 8, "added": ("b",), "omitted_lines": 3, "now": None}
    hunk = model.Change(path="a.go", start=7, end=7, event=Event.EDITED, symbol=None, **lines)
    found = model.Bisection(summary="It began.", result=model.Result.RANGE, hunks=(hunk,) * 7, confirmed=True, runs=9)
    cause = section("Root cause", *START, applied("bisect", found, is_this_failure=True))
    assert cause.count("… 5 more lines") == 5 and cause.endswith("… 2 more hunks\n```")


def test_polluters_are_no_diff(section):
    order = Applied(
        technique="flaky", summary="After t1.", runs=9, is_this_failure=True, intervention="I.", details=("t1", "t2")
    )
    cause = section("Root cause", *START, order)
    assert "```" not in cause and cause.endswith("run before it: `t2`.")


def test_a_rival_reads_as_false_and_its_observations_are_spelt_out(section):
    plan = rivals(*"abc")
    observations = {each: Observation(path="s.py", line=3, when=f"{each} > 0") for each in "abc"}
    steps = (*START, replace(plan, plan=replace(plan.plan, observations=observations)), showing("a"))
    beaten = section("Confounds beaten", *steps).split("\n")
    assert [each.startswith("- **Not so:** m (") for each in beaten] == [True, True]
    assert "`b` (`b > 0 at s.py:3`) was absent" in beaten[0]
    assert section("Root cause", *steps).count("`a` (`a > 0 at s.py:3`) was seen") == 1


def test_without_a_cause_the_suspects_are_only_leads(section):
    found = replace(START[2], suspects=(Place(path="s.py", line=3, symbol="f", confidence="LOW"),))
    leads = "Not established. These are only leads:\n\n- `s.py:3`, in `f`, a LOW suspect"
    assert section("Root cause", *START[:2], found) == leads


def test_the_fix_says_each_thing_once(section):
    consent = Consent(test="t", what="changes its case", before="1", after="2")
    fix = section("Fix", *START, replace(FIXED, accepted=(consent,)))
    assert "**Proof:** it passes." in fix and "`t`, where the fix changes its case: `1` became `2`" in fix
    offer = Offer(number=1, title="Revert a.go:9", source="", diff="", proof="", touches=(Span("a.go", 9, 9),))
    chosen = Proposed(summary="", runs=0, is_this_failure=True, options=(offer,), applied=1)
    assert section("Fix", *START, chosen).startswith("- **What:** Revert a.go:9\n")
    assert "verified in step 4 was set aside" in section("Fix", *START, FIXED, Closed(checks=()), Opened())


def test_the_timeline_says_what_happened_and_no_more(tmp_path):
    void = replace(showing(""), runs=(), faults=("the code changed",), verdicts=dict.fromkeys("abc", "VOID"))
    steps = {
        "Watched the values. It stopped.": Applied(
            technique="values", summary="It stopped.", runs=0, is_this_failure=False, is_finished=False
        ),
        "Searched the history (3 runs). B. That was not this case's failure.": Applied(
            technique="bisect", summary="B.", runs=3, is_this_failure=False
        ),
        "Tested the plan. The test was VOID: the code changed.": void,
        "Checked a fix (2 runs). Nothing ran.": replace(FIXED, verdict="nothing-ran", summary="Nothing ran."),
        "Applied it.": Proposed(summary="Applied it.", runs=0, is_this_failure=True, applied=1),
        "Opened the case again.": Opened(),
        "Ran the command: it gave no result (it did not build).": replace(
            REPRODUCED, verdict="nothing-ran", failed=0, symptom="it did not build"
        ),
    }
    timeline = account_of(case_of(*START, *steps.values()), Repository(tmp_path), "").timeline
    assert [each.text for each in timeline[3:]] == list(steps)
