"""What a technique's report means for a case."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sleuth.case.entries import Applied, Span
from sleuth.phrasing import counted, listed
from sleuth.techniques.bisect.carrying import is_test_code
from sleuth.techniques.bisect.model import Bisection, Place
from sleuth.techniques.environment.model import EnvReport
from sleuth.techniques.flaky.model import FlakyReport
from sleuth.techniques.profile.model import Profile
from sleuth.techniques.report import TechniqueReport
from sleuth.trials.lab import Ending

_MOST_HUNKS, _MOST_LINES = 5, 6
_TEST_MODULE = re.compile(r"(?i)(?<!conf)(?:test|spec)[^/]{0,200}$|__tests__/")


def applied(technique: str, report: TechniqueReport, *, is_this_failure: bool) -> Applied:
    entry = Applied(
        technique=technique,
        summary=report.summary,
        runs=report.runs,
        is_this_failure=is_this_failure,
        is_finished=report.ending is Ending.FINISHED and report.runs > 0,
    )
    match report:
        case Bisection():
            return _of_bisect(entry, report)
        case FlakyReport(confirmed=True):
            arms = "; ".join(f"{each.failed} of {each.runs} runs failed {each.condition}" for each in report.evidence)
            return replace(entry, intervention=f"With one thing changed: {arms}.", details=report.polluters)
        case EnvReport() if causes := [each for each in report.causes if each.confirmed]:
            names = listed([flip.name for each in causes for flip in each.variables])
            return replace(entry, intervention=f"Changing only {names} turned the failure off and on, repeatedly.")
        case Profile(suspects=[first, *_]):
            undone = f"Taking {first.path} back to the good version undid the slowdown, in repeated runs."
            place = Span(first.path, first.start, first.end)
            return replace(entry, localizes=True, intervention=undone if report.confirmed else None, places=(place,))
    return entry


def proves_a_cause(report: Bisection) -> bool:
    """A revert that no longer cures today's code shows how the failure began, and not what causes it now.

    A change of the failing test may only have exposed an older fault, and a small step over a time limit may be noise.
    """
    return report.confirmed and report.cures is not False and not (is_of_the_test(report) or report.only_tips_the_time)


def is_of_the_test(report: Bisection) -> bool:
    return all(is_test_code(each.path) and _TEST_MODULE.search(each.path) for each in report.hunks)


def _quoted(report: Bisection) -> Iterator[str]:
    for each in report.hunks[:_MOST_HUNKS]:
        yield f"@@ {each.path}:{each.start}"
        yield from (f"-{text}" for text in each.removed[:_MOST_LINES])
        yield from (f"+{text}" for text in each.added[:_MOST_LINES])
        if left := each.omitted_lines + len(each.removed[_MOST_LINES:]) + len(each.added[_MOST_LINES:]):
            yield f"… {counted(left, 'more line')}"
    if left := len(report.hunks[_MOST_HUNKS:]):
        yield f"… {counted(left, 'more hunk')}"


def _of_bisect(entry: Applied, report: Bisection) -> Applied:
    places = listed(
        [
            f"{each.path}:{each.start}"
            + (f" (now {now.path}:{now.line})" if (now := each.now) and now != Place(each.path, each.start) else "")
            for each in report.hunks
        ]
    )
    intervention = f"Reverting {places} made it pass{', also in the latest code' * bool(report.cures)}."
    spans = (Span(e.now.path, e.now.line, e.now.line + max(e.end - e.start, 0)) for e in report.hunks if e.now)
    summary = " ".join(filter(None, (report.summary, report.objection, report.caveat)))
    entry = replace(entry, summary=summary, localizes=bool(report.hunks), details=(*_quoted(report),), places=(*spans,))
    return replace(entry, intervention=intervention if proves_a_cause(report) else None)
