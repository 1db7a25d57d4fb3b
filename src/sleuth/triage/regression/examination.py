"""Decides whether a test failed, whether a change can explain it, and which changes the ranker should know of."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from sleuth.codebase.changes.ahead import ReadAhead
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Kind
from sleuth.locate.model import Lead
from sleuth.triage.experiments import bisection, flaky_search, investigation
from sleuth.triage.handover import Handover
from sleuth.triage.intake import Intake
from sleuth.triage.language.phrases import find
from sleuth.triage.model import Technique
from sleuth.triage.regression.account import account
from sleuth.triage.regression.model import Certainty, Refusal, TestFailure
from sleuth.triage.regression.recent import RecentChanges
from sleuth.triage.regression.refusals import refusal
from sleuth.triage.regression.scope import Known
from sleuth.triage.rerun import Rerun, rerun_of, suite_near

_CAUSES_TIED = 3


@dataclass(frozen=True, slots=True)
class Examination:
    test_failure: TestFailure | None = None
    leads: tuple[Lead, ...] = ()
    notes: tuple[str, ...] = ()


def examine(intake: Intake, known: Known, windows: ReadAhead, repository: Repository, quoter: Quoter) -> Examination:
    recent = RecentChanges(repository, windows, quoter, known)
    test = _failed_test(intake)
    refused = None
    if test or _is_said_to_fail(intake):
        refused = refusal(test, intake)
    if refused and refused[0] is Refusal.INSUFFICIENT_SIGNAL and intake.failures:
        refused = None
    firsts = [intake.failures[cause.failures[0]] for cause in intake.causes[:_CAUSES_TIED]]
    examined = {failure: recent.for_failure(failure) for failure in dict.fromkeys(filter(None, (test, *firsts)))}
    leads = [lead for each in examined.values() or [recent.for_report(intake.text)] for lead in recent.leads(each)]
    rerun = rerun_of(test, repository, was_run=intake.was_run) if test else None
    result, handover = None, intake.handover or (rerun.handover if rerun else None)
    if refused and refused[0] is Refusal.INTERMITTENT and intake.passes_alone:
        result = _order_dependent(test, rerun, handover)
    elif refused:
        result = _refused(*refused, test, rerun, handover, repository)
        if result.refusal is Refusal.CRASH and (whole := investigation(intake.handover)):
            result = replace(result, next_step=whole.action, command=whole.command)
    elif test:
        result = account(test, examined[test], rerun, repository, quoter)
        if examined[test].new_check and not result.fix and not result.question:
            whole = investigation(intake.handover)
            result = replace(result, command=whole.command if whole else result.command)
        else:
            result = _with_bisection(result, bisection(handover, windows.timeline), was_run=intake.was_run)
            result = _with_a_trial(result, intake.handover)
    notes = (*filter(None, [windows.timeline.limit()]), *_inner_repositories(intake, repository), *recent.notes())
    return Examination(result, tuple(dict.fromkeys(leads)), notes)


def _with_bisection(result: TestFailure, search: Technique | None, *, was_run: bool) -> TestFailure:
    """Where reading has given all that it can, the machine tries the history faster than a person would."""
    if search is None or search.command is None:
        return result
    if result.question and not result.fix and not result.bug_report:
        step = "Find whether the changed test ever passed, and what broke it."
    elif result.changes and result.confidence is Certainty.LOW:
        step = f"This is only a lead. {search.action}"
    elif was_run and not result.changes:
        step = search.action
    else:
        return result
    return replace(result, next_step=step, command=search.command)


def _with_a_trial(result: TestFailure, handover: Handover | None) -> TestFailure:
    """Whoever has just seen it fail under Sleuth learns nothing from one more run of the same code."""
    fix = None if result.question or result.confidence is Certainty.LOW else result.fix
    line = handover.to("fix") if handover and fix and kind_of(fix.path) is FileKind.SOURCE else None
    step = "Make the change and rerun the test, or have it tried and proved in a scratch tree."
    return replace(result, next_step=step, command=line) if line else result


def _failed_test(intake: Intake) -> Failure | None:
    tests = [each for each in intake.failures if each.kind is Kind.TEST]
    return min(tests, key=lambda each: each.passed_on_retry, default=None) or next(
        filter(_died_in_a_test, intake.failures), None
    )


def _died_in_a_test(failure: Failure) -> bool:
    """A runner that dies or hangs reports no test, but the test is on the stack."""
    framed = (frame for frame in failure.all_frames() if frame.path and kind_of(frame.path) is FileKind.TEST)
    return failure.kind is Kind.CRASH and any("test" in (frame.function or "").lower() for frame in framed)


def _is_said_to_fail(intake: Intake) -> bool:
    if any(each.kind is Kind.COMPILE for each in intake.failures):
        return False
    hits = find("tests", [each for each in intake.sentences if each.by_person])
    return any(hit.rule.label == "said-to-fail" and not hit.denied for hit in hits)


def _order_dependent(test: Failure | None, rerun: Rerun | None, handover: Handover | None) -> TestFailure:
    return TestFailure(
        test=test.test if test else None,
        refusal=Refusal.INTERMITTENT,
        hypothesis="The test fails only after other tests, so the cause is likely in one of them or in what they call.",
        rerun=rerun.once if rerun else None,
        next_step="Find the test that leaves state behind, and what it leaves.",
        command=flaky_search(handover).command if handover else None,
    )


def _inner_repositories(intake: Intake, repository: Repository) -> Iterator[str]:
    origin = intake.lead_failure and intake.lead_failure.origin
    for folder in PurePosixPath(origin.path).parents[:-1] if origin else ():
        if os.path.lexists(repository.root / folder / ".git"):
            yield f"'{folder}' has a history of its own, which was not examined. Give that folder to --repo."


def _refused(
    why: Refusal,
    quote: str,
    test: Failure | None,
    rerun: Rerun | None,
    handover: Handover | None,
    repository: Repository,
) -> TestFailure:
    suite = suite_near(repository)
    run_suite, handover = suite.to("run") if suite else None, handover or suite
    reason, step, command = {
        Refusal.INSUFFICIENT_SIGNAL: (
            "A test is said to fail, but no test's output is given.",
            "Run the tests under Sleuth, or give their output.",
            run_suite,
        ),
        Refusal.CRASH: (
            f"The process died ({quote}), so this is a crash and not a wrong result.",
            "Read the crash's stack from the first suspect outwards." if test else "Run it and diagnose the stack.",
            rerun.closer_look if rerun else run_suite,
        ),
        Refusal.INTERMITTENT: (
            f"The test does not fail every time ({quote}), so no one change can be blamed from one run.",
            "Measure how often it fails, and find what that depends on.",
            flaky_search(handover).command if handover else None,
        ),
    }[why]
    return TestFailure(
        test=test.test if test else None,
        refusal=why,
        hypothesis=reason,
        rerun=rerun.once if rerun else None,
        next_step=step,
        command=command,
    )
