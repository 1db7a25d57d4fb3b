"""Takes the steps that the table names, within the budget, for one failure after another."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from sleuth.case.code import changed_since, plan_files
from sleuth.case.entries import Applied, Diagnosed, Noted, Opened, Reclassified
from sleuth.case.findings import applied
from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure
from sleuth.phrasing import duration, listed
from sleuth.repair.options import FixReport
from sleuth.repair.verification.model import Verification
from sleuth.techniques.bisect.model import Bisection, Doubt
from sleuth.techniques.flaky.model import FlakyReport
from sleuth.techniques.report import INTERRUPTED
from sleuth.triage.shell import command
from sleuth.trials.environment import site_in
from sleuth.trials.lab import Conditions, Ending
from sleuth.trials.model import Verdict
from sleuth.trials.recipe import Recipe
from sleuth.workflows.case.recording import recorded
from sleuth.workflows.case.verifying import record_options, verify_in
from sleuth.workflows.debug import parting
from sleuth.workflows.debug.facts import evidence_of, ruled_out
from sleuth.workflows.debug.hypotheses import Hypotheses, hypotheses
from sleuth.workflows.debug.inquiry import Inquiry
from sleuth.workflows.debug.model import DebugOptions, Result, Taken
from sleuth.workflows.debug.opening import begin, cut_short, keep_the_turn, turn_to
from sleuth.workflows.debug.provoking import provoking_words
from sleuth.workflows.debug.routing import FIX, HYPOTHESES, MOST_WITHOUT_PROGRESS, ROUTES, Route, next_route
from sleuth.workflows.debug.stepping import OutOfTime, Stepper, page_of
from sleuth.workflows.debug.steps import TECHNIQUES
from sleuth.workflows.fix.command import find_fixes, is_shelved
from sleuth.workflows.fix.finding import FixOptions, Known, is_editable
from sleuth.workflows.verify import VerifyOptions

MOST_FAILURES = 4
FIX_SECONDS = 300

_VERIFY = Route("verify", "the case's failure is gone", "", 1, lambda evidence: True)
_WAY = "way"
_RUNS_TO_BEGIN = 4


class Investigation:
    """Its attributes hold what is known at any moment."""

    def __init__(self, recipe: Recipe, repository: Repository, options: DebugOptions, conditions: Conditions) -> None:
        self._recipe, self._repository, self._options, self._conditions = recipe, repository, options, conditions
        self.stepper = Stepper(conditions)
        self.inquiries: list[Inquiry] = []
        self.left: list[Failure] = []
        """Failures with another cause that were not investigated."""
        self.ending = Ending.FINISHED

    def run(self) -> None:
        budget = duration(self._conditions.time_budget)
        self._conditions.say(f"It may take some hundreds of runs, and up to {budget}. Ctrl-C keeps the case.")
        told = self.stepper.within("reproduce", None, 1)
        try:
            self._investigate_all(self._begin(self._recipe, self._options, told))
        except KeyboardInterrupt:
            self.ending = Ending.INTERRUPTED
            self.inquiries = self.inquiries or [cut_short(self._recipe, self._repository, self._options)]
        except OutOfTime:
            self.ending = Ending.OUT_OF_TIME

    def close(self) -> None:
        """Leaves each notebook fit for the next `debug`."""
        for each in self.inquiries:
            if (found := each.result("bisect", Bisection)) and found.doubt is Doubt.GONE:
                each.notebook.clear(keeps_trials=False)
            each.notebook.close()

    def _begin(self, recipe: Recipe, options: DebugOptions, conditions: Conditions) -> Inquiry:
        inquiry = begin(recipe, self._repository, options, conditions)
        self.inquiries.append(inquiry)
        self.stepper.tell(inquiry.taken[-1], inquiry)
        return inquiry

    def _investigate_all(self, whole: Inquiry) -> None:
        has_passed = whole.reproduced.report.reproduction.verdict is Verdict.PASSED
        if has_passed and whole.folder.read().is_reproduced and not self._still_fails(whole):
            return
        report = whole.reproduced.report
        failures = [] if has_passed or self._turn_to_the_reported(whole) else list(report.failures)
        self._single_out_the_first(whole, failures)
        self.left = self._investigate(whole, whole, failures)
        while self.left and len(self.inquiries) < MOST_FAILURES:
            failure, rest = self.left[0], self.left[1:]
            recipe = self._narrowed(whole, self._recipe, failure, [e for e in failures if e.test != failure.test])
            if recipe is None:
                return
            # With less time, its first run would be taken for a hang.
            told = self.stepper.within(
                "reproduce", whole, 1, needs=_RUNS_TO_BEGIN * report.reproduction.trials[0].seconds
            )
            self._conditions.say(f"{failure.test} has another cause, and is investigated apart.")
            inquiry = self._begin(recipe, replace(self._options, case=None, symptom=None), told)
            inquiry.suite, self.left = self._options.suite or command(*self._recipe.command), rest
            self.left = self._investigate(inquiry, whole, rest)

    def _still_fails(self, whole: Inquiry) -> bool:
        """The command passes, and its case holds a failure. A change is verified; without one there is no fix."""
        _stop_if_interrupted(whole)
        folder, case = whole.folder, whole.folder.read()
        code, (own, cwd) = (case.last(Opened) or Opened()).code, folder.recipe(case)
        is_another = own.check != whole.recipe.check and own.command != whole.recipe.command
        follows = folder.safe(f"It passes as given. The case follows: {shlex.join(own.command)}")
        whole.notes += [follows] * is_another
        if code is None or changed_since(code, self._repository, plan_files(case)):
            self.stepper.take(whole, _VERIFY, Verification, partial(self._verify, whole), is_reusable=False)
            return False
        if is_another and cwd == site_in(self._repository).cwd:
            whole.is_provoked = turn_to(whole, own, self.stepper.within("reproduce", whole, 0.5))
        whole.has_healed = not whole.is_provoked
        if whole.is_provoked:
            keep_the_turn(whole)
        return whole.is_provoked

    def _single_out_the_first(self, whole: Inquiry, failures: Sequence[Failure]) -> None:
        """Without an adapter a run passes or fails as a whole, so that one failing test would hide another's cure."""
        found, own = whole.reproduced.report.reproduction, whole.failure
        if own and own.test and found.test is None and whole.is_steady and not whole.recipe.judges_the_whole_run:
            others = [each for each in failures if each.test not in (None, own.test)]
            whole.alone = self._narrowed(whole, whole.recipe, own, others) if others else None

    def _narrowed(self, inquiry: Inquiry, recipe: Recipe, failure: Failure, others: Sequence[Failure]) -> Recipe | None:
        page = inquiry.notebook.page("alone", str([recipe.command, *(each.test for each in (failure, *others))]))
        words = inquiry.notebook.get(page, tuple[str, ...])
        if words is None:
            found = self.stepper.aside(inquiry, partial(parting.narrowed, recipe, failure, others))
            words = found.command if found else ()
            if all(inquiry.folder.safe(each) == each for each in words):
                inquiry.notebook.put(page, words)
        return replace(recipe, command=words) if words else None

    def _turn_to_the_reported(self, whole: Inquiry) -> bool:
        """The techniques follow the first test that fails. If the user reported another, it gets its own command."""
        _stop_if_interrupted(whole)
        case, failures = whole.folder.read(), whole.reproduced.report.failures
        marks = case.reproduction.marks if case.reproduction and case.is_reproduced else ()
        own = next((each for each in failures if each.test and each.fingerprint in marks), None)
        if own is None or whole.failure is None or whole.failure.fingerprint in marks:
            return False
        recipe = self._narrowed(whole, self._recipe, own, [e for e in failures if e.fingerprint != own.fingerprint])
        if recipe is None or not turn_to(whole, recipe, self.stepper.within("reproduce", whole, 1)):
            return False
        whole.suite = self._options.suite or command(*self._recipe.command)
        whole.notes.append(f"Other tests fail too. Only {own.test}, which --report describes, was followed.")
        keep_the_turn(whole)
        return True

    def _investigate(self, inquiry: Inquiry, whole: Inquiry, others: Sequence[Failure]) -> list[Failure]:
        """Gives those of `others` that its cause does not explain."""
        _stop_if_interrupted(inquiry)
        found = inquiry.reproduced.report.reproduction
        if found.verdict is Verdict.NOTHING_RAN or (found.failed and not inquiry.folder.read().is_reproduced):
            return []
        self._follow_the_table(inquiry)
        evidence = inquiry.evidence()
        if HYPOTHESES.holds(evidence) or (evidence.has_model and inquiry.notebook.has(HYPOTHESES.name)):
            known = [*evidence_of(inquiry), *ruled_out(inquiry)]
            name = f"{self._options.model_url} {self._options.model} {self._options.allows_conditions}"
            self.stepper.take(inquiry, HYPOTHESES, Hypotheses, partial(hypotheses, inquiry, known), variant=name)
        if not FIX.holds(inquiry.evidence()):
            return []
        apart = self._apart(inquiry, whole, others)
        self._fix(inquiry)
        return apart

    def _follow_the_table(self, inquiry: Inquiry) -> None:
        """The steps of an earlier `debug` come first, since what they found may keep the table from naming them."""
        earlier = [ROUTES[at] for at in inquiry.notebook.get(_WAY, list[int]) or () if 0 <= at < len(ROUTES)]
        stalled: list[str] = []
        while route := earlier.pop(0) if earlier else next_route(inquiry.evidence(), {e.name for e in inquiry.taken}):
            step = self._take(inquiry, route)
            stalled = [] if step.result in (Result.FOUND, Result.NARROWED) else [*stalled, route.name]
            # A step that lacked the time has not failed.
            stalled = stalled[:-1] if step.result is Result.UNFINISHED else stalled
            if len(stalled) >= MOST_WITHOUT_PROGRESS and not inquiry.has_cause:
                if not earlier and not self._reclassify(inquiry, stalled):
                    return
                stalled = []

    def _take(self, inquiry: Inquiry, route: Route) -> Taken:
        technique, notebook = TECHNIQUES[route.name], inquiry.notebook
        work = recorded(inquiry.folder.name, self._repository, route.name, (), partial(technique.perform, inquiry))
        was_reproduced, variant = inquiry.folder.read().is_reproduced, self._other_environment * (route.name == "env")
        step = self.stepper.take(inquiry, route, technique.report, work, variant=variant)
        if not was_reproduced:
            self._follow_what_was_provoked(inquiry, route.name, variant)
        notebook.put(_WAY, list(dict.fromkeys((*(notebook.get(_WAY, list[int]) or ()), ROUTES.index(route)))))
        return step

    @property
    def _other_environment(self) -> str:
        file = Path(self._options.env or "")
        return f"{file} {file.stat().st_mtime_ns}" if file.is_file() else ""

    def _reclassify(self, inquiry: Inquiry, stalled: Sequence[str]) -> bool:
        """To the class that came second, if that calls for a step which is not yet taken."""
        folder, evidence, other = inquiry.folder, inquiry.evidence(), inquiry.reproduced.report.triage.runner_up
        case, taken, why = folder.read(), {each.name for each in inquiry.taken}, f"{listed(stalled)} brought nothing"
        if other and other is not evidence.class_ and next_route(replace(evidence, class_=other), taken):
            reason = f"{why} under {evidence.class_}, and the symptom also points to {other}"
            # The suspects do not rest on the class.
            folder.journal.append(Reclassified(failure_class=other.value, reason=reason), *case.all(Diagnosed)[-1:])
            return True
        inquiry.stop_reason = f"No more techniques were tried, since {why}."
        if all(each.text != inquiry.stop_reason for each in case.since_the_reproduction(Noted)):
            folder.journal.append(Noted(text=inquiry.stop_reason, source="sleuth debug"))
        return False

    def _follow_what_was_provoked(self, inquiry: Inquiry, name: str, variant: str) -> None:
        """The command passes as given, and a step may have found one that fails."""
        found = inquiry.results.get(name)
        words = provoking_words(found, inquiry.recipe) if found else None
        if found is None or words is None:
            return
        if turn_to(inquiry, replace(inquiry.recipe, command=words), self.stepper.within("reproduce", inquiry, 0.5)):
            inquiry.is_provoked = inquiry.recipe.command != self._recipe.command
            is_it = not isinstance(found, FlakyReport) or inquiry.reproduced.report.reproduction.test == found.test
            inquiry.folder.journal.append(applied(name, found, is_this_failure=is_it))
            line = found.reproducer.command if isinstance(found, FlakyReport) and found.reproducer else command(*words)
            inquiry.notes += [f"It passes as given. The case follows: {line}"] * inquiry.is_provoked
            inquiry.notebook.put(page_of(inquiry, name, variant), found)
            keep_the_turn(inquiry)

    def _apart(self, inquiry: Inquiry, whole: Inquiry, others: Sequence[Failure]) -> list[Failure]:
        if not others:
            return []
        page = inquiry.notebook.page("apart", str([inquiry.has_cause, *(each.fingerprint for each in others)]))
        if (places := inquiry.notebook.get(page, list[int])) is None:
            found = self.stepper.aside(inquiry, partial(parting.unexplained, inquiry, whole, others)) or []
            inquiry.notebook.put(page, places := [others.index(each) for each in found])
        self.left = apart = [others[at] for at in places]
        if not apart:
            inquiry.alone = None
        elif inquiry is whole and inquiry.failure:
            inquiry.alone = inquiry.alone or self._narrowed(inquiry, inquiry.recipe, inquiry.failure, apart)
            inquiry.suite = self._options.suite or command(*inquiry.recipe.command) if inquiry.alone else inquiry.suite
        return apart

    def _fix(self, inquiry: Inquiry) -> None:
        folder, options, bisection = inquiry.folder, self._options, inquiry.result("bisect", Bisection)
        doubt = bisection.doubt if bisection else None
        # A fix is proved on a clean copy.
        if doubt is Doubt.GONE or inquiry.passes_in_a_copy:
            return
        recipe, suite = inquiry.followed, inquiry.suite or options.suite
        places = [place for each in folder.read().since_the_reproduction(Applied) for place in each.places]
        paths = [each.path for each in places] + [each.path for each in (bisection.hunks if bisection else ())]
        # Where the cause is the order, a seed, a variable or a setting, an edit that happens to pass mends nothing.
        is_in_the_code = not inquiry.has_cause or any(map(is_editable, paths)) or "hypotheses" in inquiry.results
        is_in_the_code = is_in_the_code and doubt is not Doubt.IGNORED_FILE
        known = Known(
            reproduced=inquiry.reproduced,
            bisection=None if doubt else bisection,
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

        variant = f"{suite} {options.model_url} {options.model} {inquiry.has_cause} {recipe.command} {known.places}"
        is_gone = not is_shelved(recipe, self._repository)
        self.stepper.take(inquiry, FIX, FixReport, work, variant=variant, is_reusable=not is_gone)

    def _verify(self, inquiry: Inquiry, told: Conditions) -> Verification:
        options = VerifyOptions(suite=self._options.suite)
        return verify_in(inquiry.folder.name, self._repository, None, options, told)


def _stop_if_interrupted(inquiry: Inquiry) -> None:
    if inquiry.reproduced.report.exit_status == INTERRUPTED:
        raise KeyboardInterrupt
