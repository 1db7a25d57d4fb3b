"""Takes the steps that the table names, within the budget, for one failure after another."""

import contextlib
import shlex
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from sleuth.case.entries import Applied, Diagnosed, Noted, Reclassified
from sleuth.case.findings import applied, is_of_the_test
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.model import Failure
from sleuth.phrasing import duration, listed
from sleuth.repair.options import FixReport
from sleuth.repair.verification.model import Verification
from sleuth.techniques.bisect.model import Bisection
from sleuth.techniques.flaky.model import FlakyReport
from sleuth.techniques.report import INTERRUPTED, TechniqueReport
from sleuth.triage.shell import command
from sleuth.trials.lab import Conditions, Ending, Lab
from sleuth.trials.model import Verdict
from sleuth.trials.recipe import Recipe
from sleuth.workflows.case.recording import recorded
from sleuth.workflows.case.verifying import record_options, verify_in
from sleuth.workflows.debug import parting
from sleuth.workflows.debug.facts import evidence_of, result_of, ruled_out
from sleuth.workflows.debug.hypotheses import Hypotheses, hypotheses
from sleuth.workflows.debug.inquiry import Inquiry
from sleuth.workflows.debug.model import DebugOptions, Result, Taken
from sleuth.workflows.debug.opening import begin, turn_to
from sleuth.workflows.debug.routing import FIX, HYPOTHESES, MOST_WITHOUT_PROGRESS, Route, next_route
from sleuth.workflows.debug.steps import TECHNIQUES
from sleuth.workflows.fix.command import find_fixes, is_shelved
from sleuth.workflows.fix.finding import FixOptions, Known
from sleuth.workflows.verify import VerifyOptions

MOST_FAILURES = 4
FIX_SECONDS = 300

_VERIFY = Route("verify", "the case's failure is gone", "", 1, lambda evidence: True)
_LEAST_SECONDS = 1
_OF_THE_CASE = ("case-", "journal-")

Parted = TypeVar("Parted")


class _Over(Exception):
    """Ctrl-C, or the end of the budget."""


class Investigation:
    """Its attributes hold what is known at any moment."""

    def __init__(self, recipe: Recipe, repository: Repository, options: DebugOptions, conditions: Conditions) -> None:
        self._recipe, self._repository, self._options, self._conditions = recipe, repository, options, conditions
        self._started = time.monotonic()
        self.inquiries: list[Inquiry] = []
        self.left: list[Failure] = []
        """Failures with another cause that were not investigated."""
        self.ending = Ending.FINISHED
        self.extra_runs = 0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def run(self) -> None:
        budget = duration(self._conditions.time_budget)
        self._conditions.say(f"It may run the command a few hundred times, for up to {budget}. Ctrl-C keeps the case.")
        first = self._begin(self._recipe, self._options)
        try:
            self._investigate_all(first)
        except KeyboardInterrupt:
            self.ending = Ending.INTERRUPTED
        except _Over:
            pass

    def _begin(self, recipe: Recipe, options: DebugOptions) -> Inquiry:
        inquiry = begin(recipe, self._repository, options, self._within("reproduce", None, 1))
        self.inquiries.append(inquiry)
        self._tell(inquiry.taken[-1], inquiry)
        return inquiry

    def _investigate_all(self, whole: Inquiry) -> None:
        if whole.reproduced.report.exit_status == INTERRUPTED:
            raise KeyboardInterrupt
        if whole.reproduced.report.reproduction.verdict is Verdict.PASSED and whole.folder.read().is_reproduced:
            self._take(whole, _VERIFY, Verification, partial(self._verify, whole), is_kept=False)
            return
        failures = list(whole.reproduced.report.failures)
        if reported := self._reported_apart(whole):
            self.left = self._investigate(whole, whole, [])
            whole.notes.append(f"Other tests fail too. Only {reported.test}, which --report describes, was followed.")
            return
        self.left = self._investigate(whole, whole, failures)
        while self.left and len(self.inquiries) < MOST_FAILURES:
            failure, rest = self.left[0], self.left[1:]
            others = [each for each in failures if each.test != failure.test]
            recipe = self._aside(partial(parting.narrowed, self._recipe, failure, others))
            if recipe is None:
                return
            self._conditions.say(f"{failure.test} has another cause, and is investigated apart.")
            inquiry = self._begin(recipe, replace(self._options, case=None, symptom=None))
            inquiry.suite, self.left = self._options.suite or command(*self._recipe.command), rest
            self.left = self._investigate(inquiry, whole, rest)

    def _reported_apart(self, whole: Inquiry) -> Failure | None:
        """The techniques follow the first test that fails. If the user reported another, it gets its own command."""
        case, failures = whole.folder.read(), whole.reproduced.report.failures
        marks = case.reproduction.marks if case.reproduction and case.is_reproduced else ()
        own = next((each for each in failures if each.test and each.fingerprint in marks), None)
        if own is None or whole.failure is None or whole.failure.fingerprint in marks:
            return None
        others = [each for each in failures if each.fingerprint != own.fingerprint]
        recipe = self._aside(partial(parting.narrowed, self._recipe, own, others))
        if recipe is None or not turn_to(whole, recipe, self._within("reproduce", whole, 1)):
            return None
        whole.notebook.clear()
        whole.suite = self._options.suite or command(*self._recipe.command)
        return own

    def _investigate(self, inquiry: Inquiry, whole: Inquiry, others: Sequence[Failure]) -> list[Failure]:
        """Gives those of `others` that its cause does not explain."""
        found = inquiry.reproduced.report.reproduction
        if not inquiry.folder.read().is_reproduced and found.verdict is not Verdict.PASSED:
            return []
        self._follow_the_table(inquiry)
        if HYPOTHESES.holds(inquiry.evidence()):
            known = [*evidence_of(inquiry), *ruled_out(inquiry)]
            name = f"{self._options.model_url} {self._options.model} {self._options.allows_conditions}"
            self._take(inquiry, HYPOTHESES, Hypotheses, lambda told: hypotheses(inquiry, told, known), variant=name)
        if not FIX.holds(inquiry.evidence()):
            return []
        apart = self._apart(inquiry, whole, others)
        self._fix(inquiry)
        return apart

    def _follow_the_table(self, inquiry: Inquiry) -> None:
        stalled: list[str] = []
        while route := next_route(inquiry.evidence(), {each.name for each in inquiry.taken}):
            technique = TECHNIQUES[route.name]
            work = partial(technique.perform, inquiry)
            work_recorded = recorded(inquiry.folder.name, self._repository, route.name, (), work)
            variant = self._options.env or "" if route.name == "env" else ""
            step = self._take(inquiry, route, technique.report, work_recorded, variant=variant)
            self._follow_what_was_provoked(inquiry)
            stalled = [] if step.result in (Result.FOUND, Result.NARROWED) else [*stalled, route.name]
            if len(stalled) >= MOST_WITHOUT_PROGRESS and not inquiry.has_cause:
                if not self._reclassify(inquiry, stalled):
                    return
                stalled = []

    def _reclassify(self, inquiry: Inquiry, stalled: Sequence[str]) -> bool:
        """To the class that came second, if that calls for a step which is not yet taken."""
        folder, evidence, other = inquiry.folder, inquiry.evidence(), inquiry.reproduced.report.triage.runner_up
        case, taken, why = folder.read(), {each.name for each in inquiry.taken}, f"{listed(stalled)} brought nothing"
        if other and other is not evidence.class_ and next_route(replace(evidence, class_=other), taken):
            reason = f"{why} under {evidence.class_}, and the symptom also points to {other}"
            # The suspects do not rest on the class.
            folder.journal.append(Reclassified(failure_class=other.value, reason=reason), *case.all(Diagnosed)[-1:])
            inquiry.notes.append(f"Reclassified as {other}: {reason}.")
            return True
        inquiry.stop_reason = f"No more techniques were tried, since {why}."
        if all(each.text != inquiry.stop_reason for each in case.since_the_reproduction(Noted)):
            folder.journal.append(Noted(text=inquiry.stop_reason, source="sleuth debug"))
        return False

    def _follow_what_was_provoked(self, inquiry: Inquiry) -> None:
        """The command passes as given, and the flaky search has found one that fails."""
        found = inquiry.result("flaky", FlakyReport)
        if inquiry.taken[-1].name != "flaky" or not (found and found.reproducer) or inquiry.folder.read().is_reproduced:
            return
        words = shlex.split(found.reproducer.command.rpartition(" && ")[2])
        recipe = replace(inquiry.recipe, command=tuple(words))
        if inquiry.recipe.serve is None and turn_to(inquiry, recipe, self._within("reproduce", inquiry, 0.5)):
            inquiry.is_provoked = recipe.command != self._recipe.command
            is_it = inquiry.reproduced.report.reproduction.test == found.test
            inquiry.folder.journal.append(applied("flaky", found, is_this_failure=is_it))
            inquiry.notebook.clear()
            inquiry.notes += [f"It passes as given. The case follows: {found.reproducer.command}"] * inquiry.is_provoked

    def _apart(self, inquiry: Inquiry, whole: Inquiry, others: Sequence[Failure]) -> list[Failure]:
        name = f"apart {len(others)}"
        kept = inquiry.notebook.get(name, tuple[list[int], list[str] | None])
        if kept is None:
            apart = self._aside(partial(parting.unexplained, inquiry, whole, others)) or []
            own = inquiry.failure if apart and inquiry is whole else None
            alone = self._aside(partial(parting.narrowed, inquiry.recipe, own, apart)) if own else None
            kept = [others.index(each) for each in apart], list(alone.command) if alone else None
            if not kept[1] or all(inquiry.folder.safe(each) == each for each in kept[1]):
                inquiry.notebook.put(name, kept)
        if kept[1]:
            inquiry.alone = replace(inquiry.recipe, command=tuple(kept[1]))
            inquiry.suite = self._options.suite or command(*inquiry.recipe.command)
        return [others[at] for at in kept[0]]

    def _fix(self, inquiry: Inquiry) -> None:
        folder, options, bisection = inquiry.folder, self._options, inquiry.result("bisect", Bisection)
        recipe, suite = inquiry.alone or inquiry.recipe, inquiry.suite or options.suite
        places = [place for each in folder.read().since_the_reproduction(Applied) for place in each.places]
        # Where the cause is the order, a seed or a variable, an edit that happens to pass mends nothing.
        is_in_the_code = not inquiry.has_cause or bool(places) or "hypotheses" in inquiry.results
        known = Known(
            reproduced=inquiry.reproduced,
            bisection=None if bisection and is_of_the_test(bisection) else bisection,
            is_bisected=True,
            is_narrower=inquiry.alone is not None,
            places=tuple((each.path, each.start, each.end) for each in places),
            searches=is_in_the_code and inquiry.is_steady and recipe.slower_than is None,
            is_steady=inquiry.is_steady or inquiry.reproduced.report.reproduction.verdict is Verdict.ORDER_DEPENDENT,
        )
        chosen = FixOptions(
            suite=suite, model_url=options.model_url, model=options.model, case=folder.name, redactor=folder.redactor
        )

        def work(told: Conditions) -> FixReport:
            told = replace(told, time_budget=min(told.time_budget, FIX_SECONDS))
            found = find_fixes(recipe, self._repository, chosen, told, known)
            record_options(folder.name, self._repository, found, True)
            return found

        variant = f"{suite} {options.model_url} {options.model} {inquiry.has_cause}"
        is_gone = not is_shelved(recipe, self._repository)
        self._take(inquiry, FIX, FixReport, work, variant=variant, is_reusable=not is_gone)

    def _verify(self, inquiry: Inquiry, told: Conditions) -> Verification:
        options = VerifyOptions(suite=self._options.suite)
        return verify_in(inquiry.folder.name, self._repository, None, options, told)

    def _take(
        self,
        inquiry: Inquiry,
        route: Route,
        kind: type[TechniqueReport],
        work: Callable[[Conditions], TechniqueReport],
        *,
        variant: str = "",
        is_kept: bool = True,
        is_reusable: bool = True,
    ) -> Taken:
        page = inquiry.notebook.page(route.name, variant)
        report = kept = inquiry.notebook.get(page, kind) if is_kept and is_reusable else None
        try:
            if report is None:
                told = self._within(route.name, inquiry, route.share)
                self._conditions.say(f"level {inquiry.level} · {route.name}, since {route.when}")
                report = work(told)
        except SleuthError as error:
            if error.code.startswith(_OF_THE_CASE):
                raise
            step = Taken(name=route.name, reason=route.when, result=Result.REFUSED, summary=error.message, level=0)
        else:
            inquiry.results[route.name] = report
            if kept is None and is_kept and report.ending is Ending.FINISHED:
                inquiry.notebook.put(page, report)
            step = Taken(
                name=route.name,
                reason=route.when,
                result=result_of(inquiry, route.name, report),
                summary=report.summary,
                level=0,
                runs=report.runs,
                seconds=report.seconds,
                reused=kept is not None,
            )
        inquiry.taken.append(step := replace(step, level=inquiry.level))
        self._tell(step, inquiry)
        if report and report.ending is Ending.INTERRUPTED:
            raise KeyboardInterrupt
        return step

    def _tell(self, step: Taken, inquiry: Inquiry) -> None:
        text = f"level {step.level} · {step.name}{' (as before)' * step.reused}: {step.summary}"
        self._conditions.say(inquiry.folder.safe(text))

    def _within(self, name: str, inquiry: Inquiry | None, share: float) -> Conditions:
        conditions, left = self._conditions, self._conditions.time_budget - self.seconds
        if inquiry and left < _LEAST_SECONDS:
            self.ending = Ending.OUT_OF_TIME
            raise _Over
        prefix = f"level {inquiry.level} · {name}" if inquiry else name

        def progress(activity: str, done: int, total: int | None) -> None:
            conditions.progress(f"{prefix} · {activity}", done, total)

        def say(text: str) -> None:
            conditions.say(f"  {text}")

        return replace(conditions, time_budget=max(left * share, _LEAST_SECONDS), progress=progress, say=say)

    def _aside(self, work: Callable[[Lab], Parted]) -> Parted | None:
        """A few runs that are no step. None if they cannot be made."""
        inquiry, found = self.inquiries[-1], None
        with Lab.opened(self._repository, self._within("parting", inquiry, 0.5), inquiry.folder.redactor) as lab:
            with lab.bounded(), contextlib.suppress(SleuthError):
                found = work(lab)
            self.extra_runs += lab.runs
        if lab.ending is Ending.INTERRUPTED:
            raise KeyboardInterrupt
        return found
