"""A verification in the terminal."""

import math
from collections.abc import Iterator, Sequence

from sleuth.phrasing import counted, listed
from sleuth.render.screen import Block, Fit, Line, Need, diff_lines, labelled, line
from sleuth.render.technique import framed
from sleuth.render.view import View
from sleuth.repair.audit.model import Caution
from sleuth.repair.verification.model import Count, Failing, TestChange, Verdict, Verification

_FIRST = 2
_VALUE_LINES = 4


def render_verification(report: Verification, view: View) -> str:
    sections = [
        [Block(list(_runs(report)))],
        [*_failing("still fails", report.still_failing), *_failing("broken", report.regressions)],
        _test_changes(report),
        warning_blocks(report.warnings),
    ]
    return framed(report, [], sections, view)


def warning_blocks(warnings: Sequence[Caution]) -> list[Block]:
    return [
        Block([labelled("warning", f"{_place(each.path, each.line)}: {each.message}", "yellow")], _need(at), "warning")
        for at, each in enumerate(warnings)
    ]


def _need(position: int) -> Need:
    return Need.ALWAYS if not position else Need.HIGH if position < _FIRST else Need.LOW


def _place(path: str, number: int | None) -> str:
    return f"{path}:{number}" if number else path


def _runs(report: Verification) -> Iterator[Line]:
    def row(label: str, *spans: str) -> Line:
        return line((f"{label:<9}", "bold"), *spans, fit=Fit.CUT, hang=9)

    if report.files:
        yield row("change", f"{listed(report.files)}, since {(report.base or '')[:7]}")
    if report.without:
        yield row("without", _count(report.without), f": {report.symptom}" if report.symptom else "")
    if report.with_:
        sure = f" ({math.floor(report.confidence * 1000) / 10:g}% confidence)" if report.confidence else ""
        yield row("with", _count(report.with_), sure)
    if report.verdict is Verdict.VERIFIED:
        if report.new_tests:
            yield row("guarded", f"by {listed(report.new_tests, 2)}")
        if report.others_passed:
            yield row(
                "others", f"{counted(report.others_passed, 'test')} still pass{'es' * (report.others_passed == 1)}"
            )


def _count(count: Count) -> str:
    if count.runs == 1:
        return "failed" if count.failed else "passed"
    return f"{'failed' if count.failed else 'passed'} {count.failed or count.runs} of {count.runs} runs"


def _failing(label: str, failing: Sequence[Failing]) -> list[Block]:
    return [
        Block(
            [labelled(label, each.test or "the command", "red"), line(f"   {each.symptom}", fit=Fit.CUT)],
            _need(at),
            "test",
        )
        for at, each in enumerate(failing)
    ]


def _test_changes(report: Verification) -> list[Block]:
    """One edit often bears on many tests."""
    by_edit: dict[tuple[object, ...], list[TestChange]] = {}
    for each in report.test_changes:
        by_edit.setdefault((each.path, each.line, each.what, each.before, each.after, each.accepted), []).append(each)
    return [Block(list(_test_change(same)), _need(at), "test change") for at, same in enumerate(by_edit.values())]


def _test_change(same: Sequence[TestChange]) -> Iterator[Line]:
    first = same[0]
    tests = listed([each.test for each in same if each.test], 1)
    place = _place(first.path, first.line) if first.path else tests or "the command"
    yield line((place, "bold"), f"  {first.what}", (" (accepted)" * first.accepted, "green"))
    before, after = ((text or "").split("\n")[:_VALUE_LINES] if text else [] for text in (first.before, first.after))
    yield from diff_lines(before, after)
    if first.original_fails:
        yield line(("   as it was, the test fails on the new code: ", "dim"), first.original_fails, fit=Fit.CUT)
