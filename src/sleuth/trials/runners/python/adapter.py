"""The runner for pytest, unittest and lone scripts. They differ only inside the process."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from sleuth.failure.execution import Executed, Observed, Value
from sleuth.process import Finished
from sleuth.trials.runners.contract import Arrangement, Company, Extra, Invocation, Record, Runner, Site, TestOrder
from sleuth.trials.runners.python.command import Framework, Target
from sleuth.trials.runners.python.journals import Journals, Seen
from sleuth.trials.runners.python.neighbours import nearest_passing
from sleuth.trials.runners.python.ordering import Session, company_in, pytest_commands, session_in, unittest_commands
from sleuth.trials.runners.python.plan import Measuring, RunPlan, invocation

FAILING_BUDGET, PASSING_BUDGET = 1_000_000, 50_000
"""Lines and calls traced in one test. A million take about a second."""

_PYTEST_USAGE_ERROR = 4


class PythonRunner(Runner):
    def __init__(self, command: Sequence[str], site: Site, target: Target) -> None:
        super().__init__(command, site)
        self.repeatable = target.framework is not Framework.SCRIPT
        self.name = target.framework.value if self.repeatable else "python"
        self._target = target
        self._journals = Journals(site)
        self._has_run = False
        self._session: Session | None = None
        self._is_arranged = False

    def whole(self, folder: Path, *, measure: bool) -> Invocation:
        is_rerun, self._has_run = self._has_run, True
        if self._target.barrier or not (measure or self.repeatable):
            return Invocation(self.command)
        return self._invoke(RunPlan(is_rerun=is_rerun, measure=Measuring.SWEEP if measure else None), folder)

    def only(self, tests: Sequence[str], folder: Path, *, measure: bool) -> Invocation | None:
        if self._target.barrier or not self.repeatable:
            return None
        # At the recursion limit, the trace function would be the one to raise, and make it another failure.
        traces = measure and not self._journals.saw_overflow
        plan = RunPlan(is_rerun=True, measure=Measuring.TRACE if traces else None, tests=tests, budget=FAILING_BUDGET)
        return self._invoke(plan, folder)

    def arranged(self, arrangement: Arrangement, folder: Path) -> Invocation:
        if self._target.barrier or not self.repeatable:
            return Invocation(self.command)
        self._is_arranged = True
        return self._invoke(
            RunPlan(is_rerun=True, measure=None, tests=arrangement.tests, arrangement=arrangement), folder
        )

    @property
    def can_fork(self) -> bool:
        return self.repeatable and not self._target.barrier and hasattr(os, "fork")

    def screening(self, tests: Sequence[str] | None, screen: Mapping[str, object], folder: Path) -> Invocation:
        """For a runner that `can_fork`. `tests` run in their given order; None is the command's own choice."""
        order = None if tests is None else Arrangement(tests=tuple(tests))
        return self._invoke(RunPlan(is_rerun=True, measure=None, tests=tests, arrangement=order, screen=screen), folder)

    def company(self, record: Record, test: str) -> Company | None:
        return company_in(record.folder, test)

    def spellings(self, arrangement: Arrangement) -> Iterator[tuple[str, ...]]:
        if arrangement.tests is None:
            if arrangement.shuffle is None and not arrangement.loaded:
                yield (*self.command, *arrangement.flags)
        elif self._target.framework is Framework.UNITTEST:
            yield from unittest_commands(self.command, arrangement)
        elif self._session and self._target.arguments is not None:
            yield from pytest_commands(self.command, self._session, arrangement)

    def seeding(self, seed: int) -> tuple[str, ...]:
        return (f"--randomly-seed={seed}", "--randomly-dont-reorganize") if self._uses("randomly") else ()

    def schedules(self) -> tuple[str, ...]:
        return ("-n0",) if self._uses("xdist") else ()

    def _uses(self, plugin: str) -> bool:
        return self._session is not None and self._target.arguments is not None and plugin in self._session.plugins

    def listing(self, folder: Path, finished: Finished) -> TestOrder | None:
        if self._is_arranged and self._session is None:
            self._session = session_in(folder)
        listing = self._journals.listing(folder, finished.status)
        if listing is None and self._target.framework is Framework.PYTEST and finished.status == _PYTEST_USAGE_ERROR:
            return TestOrder({}, "pytest could not use its arguments or its configuration")
        return listing

    def observe(self, first: Record, narrowed: Record | None, extra: Extra) -> Observed:
        swept, traced = self._seen(first), self._seen(narrowed)
        failing = [each for each in swept.executed.values() if each.failed]
        notes = [*swept.notes, *traced.notes]
        if copy := self._journals.copy(first.folder):
            notes.append(f"{copy.clause}. Install the project with `pip install -e` to test and rank the checkout.")
        values = _values(swept, first.listing)
        if not any(each.lines for each in failing):
            note = f"There is no coverage, since {self._why_none(first, swept)}. The ranking goes by the output."
            return Observed(values=values, notes=(*notes, note))
        executed = swept.executed | {each.test: _refined(each, traced) for each in failing}
        if traced.entries and (tests := nearest_passing(swept, failing)):
            wanted = {file: sorted(lines) for file, lines in traced.entries.items()}
            plan = RunPlan(is_rerun=True, measure=Measuring.TRACE, tests=tests, budget=PASSING_BUDGET, wanted=wanted)
            passing = self._seen(extra(partial(self._invoke, plan)))
            executed |= {test: _refined(swept.executed[test], passing) for test in tests}
        return Observed(executed=tuple(executed.values()), values=values, notes=tuple(notes))

    def _invoke(self, plan: RunPlan, folder: Path) -> Invocation:
        return invocation(self.command, self.site, self._target, plan, folder)

    def _seen(self, record: Record | None) -> Seen:
        if record is None:
            return Seen()
        return self._journals.seen(record.folder, record.listing.results if record.listing else {})

    def _why_none(self, first: Record, swept: Seen) -> str:
        if self._target.barrier:
            return self._target.barrier
        if swept.notes:
            return "it could not be collected"
        if not self._journals.was_attached(first.folder):
            return "the command's launcher replaced PYTHONPATH, or its Python is older than 3.8"
        if not self.repeatable and not swept.executed:
            return "the process ended without running its exit handlers"
        if any(each.failed for each in swept.executed.values()):
            return "none of the repository's functions ran in the process that failed"
        return "no test failed and ran to its end"


def _values(swept: Seen, listing: TestOrder | None) -> tuple[Value, ...]:
    """Of the tests that fail on one line, as a parametrized test's cases do, the first speaks for all."""
    by_place: dict[tuple[str, int], list[Value]] = {}
    for test in (None, *(listing.results if listing else ())):
        if found := swept.values.get(test):
            by_place.setdefault((found[0].path, found[0].line), found)
    return tuple(value for found in by_place.values() for value in found)


def _refined(swept: Executed, traced: Seen) -> Executed:
    """The trace has more detail, if it is whole and the test did the same again."""
    again = traced.executed.get(swept.test)
    return again if again and again.by_line and again.failed == swept.failed else swept
