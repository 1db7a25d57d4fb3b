"""`case close`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from sleuth.case.cleanup import Closing, check_removed, has_no_probes, is_explained, is_gone, weakened
from sleuth.case.code import stale_files
from sleuth.case.entries import GONE, GUARDED, NO_PLACE, NO_PROBES, Check, Closed, Gate, Noted, Topic, Verified
from sleuth.case.fix_account import guard_of
from sleuth.case.fixes import VERIFIED, Standing
from sleuth.case.guidance import how_to_guard, probe_removal, verification
from sleuth.case.ladder import rung_of
from sleuth.case.model import CaseReport
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.phrasing import listed
from sleuth.repair.verification.model import Verdict, Verification
from sleuth.techniques.report import Step
from sleuth.trials.environment import site_in
from sleuth.trials.lab import Conditions, Ending, Lab
from sleuth.trials.model import Outcome
from sleuth.trials.recipe import Recipe
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.case.verifying import is_same_check, proved
from sleuth.workflows.verify import VerifyOptions

_ASK = "give its command after --, or say with --no-seam why there is no place for one"


def close_case(
    name: str,
    repository: Repository,
    closing: Closing,
    conditions: Conditions,
    write_up: Callable[[CaseReport], str],
    gates: tuple[str, ...] = (),
    reason: str | None = None,
) -> CaseReport:
    """The analysis that `write_up` gives is saved beside the journal."""
    folder = Folder(name, repository)
    case, skips = folder.read(to_work_on=True), folder.skips(gates, reason)
    checker = _Checker(folder, replace(conditions, stdin=bytes))
    gone = checker.gone()
    guarded, test = checker.guarded(closing, gone.is_met)
    checks = (gone, guarded, has_no_probes(repository), is_explained(folder.read()))
    found = tuple(replace(each, detail=folder.safe(each.detail)) for each in checks)
    known = {each.text for each in case.all(Noted) if each.topic is Topic.MISFIRE}
    misfires = [
        Noted(text=text, topic=Topic.MISFIRE) for text in map(folder.safe, closing.misfires) if text not in known
    ]
    unmet = tuple(f"{each.item}: {each.detail}" for each in found if not each.is_met)
    if unmet and Gate.CLEANUP not in skips:
        if misfires:
            folder.journal.append(*misfires)
        report = folder.report()
        step = _toward_closing(folder, {each.item for each in found if not each.is_met}, report.next)
        note = "To close it all the same, give --skip cleanup --reason TEXT."
        return replace(report, cleanup=found, next=step, shortcut=None, notes=(note,), exit_status=1)
    skipped = (replace(skips[Gate.CLEANUP], problems=unmet),) if unmet else ()
    with folder.journal.locked():
        folder.read(to_work_on=True)
        folder.journal.append(*misfires, Closed(checks=found, skips=skipped, regression_test=test))
        return replace(folder.report(), written=folder.write_analysis(write_up))


def _toward_closing(folder: Folder, unmet: set[str], usual: Step | None) -> Step | None:
    case, repository = folder.read(), folder.repository
    if GONE in unmet and case.is_reproduced:
        return Step("Cure the failure, and see what keeps the fix from being verified.", verification(case, repository))
    if GONE not in unmet and NO_PROBES in unmet:
        return probe_removal(repository)
    if GONE not in unmet and GUARDED in unmet:
        return how_to_guard(case, repository)
    return usual


class _Checker:
    """Runs only what the journal does not already show about the code as it is."""

    def __init__(self, folder: Folder, conditions: Conditions) -> None:
        self._folder, self._conditions = folder, conditions

    def gone(self) -> Check:
        check, fix = self._is_cured(), self._present_fix()
        is_accepted = fix is not None and isinstance(fix.entry, Verified) and bool(fix.entry.accepted)
        how = check_removed(self._folder.read(), self._folder.repository) if check.is_met and not is_accepted else None
        return Check(GONE, False, f"it passes, but {how}") if how else check

    def _is_cured(self) -> Check:
        folder, case = self._folder, self._folder.read()
        if not case.is_reproduced:
            return Check(GONE, False, "it was never reproduced")
        if self._present_fix():
            return Check(GONE, True, "the fix is verified, and the code has not changed since")
        recipe, cwd = folder.recipe(case)
        check = self._passes(recipe, cwd)
        if not check.is_met:
            return check
        found = self._verified(recipe, cwd, is_own=True)
        if isinstance(found, str) or found.verdict in (Verdict.NOT_REPRODUCED, Verdict.NOTHING_RAN):
            # The cause lay outside the code, or in work that was never committed.
            how = weakened(case, folder.repository)
            return Check(GONE, False, f"it passes, but {how}, and the fix cannot be verified") if how else check
        if found.verdict is not Verdict.VERIFIED:
            return Check(GONE, False, f"it passes, but the verdict on the change is {found.verdict}. {found.summary}")
        rung = rung_of(folder.read())
        return Check(GONE, rung.fix is not None, "the fix is verified" if rung.fix else rung.basis)

    def guarded(self, closing: Closing, is_gone: bool) -> tuple[Check, str | None]:
        """With the regression test, if there is one."""
        case, fix = self._folder.read(), self._present_fix()
        own_test = case.reproduction.test if case.reproduction and is_gone else None
        test, finding = guard_of(case, fix) if fix else (own_test, None)
        if closing.regression_test:
            test, fault = self._proved_guard(closing.regression_test, is_gone)
            if fault:
                return Check(GUARDED, False, f"{test} {fault}"), None
        if test:
            return Check(GUARDED, True, f"{test} failed before the fix, and passed after it"), test
        if finding := (closing.no_seam or "").strip() or finding:
            return Check(GUARDED, True, f"{NO_PLACE}: {finding}"), None
        if own := case.reproduction.test if case.reproduction and case.is_reproduced and not is_gone else None:
            return Check(GUARDED, False, f"{own} will do, once the failure is gone"), None
        return Check(GUARDED, False, _ASK), None

    def _proved_guard(self, recipe: Recipe, is_gone: bool) -> tuple[str, str | None]:
        """Its name, and a predicate on why it is no regression test."""
        folder, case = self._folder, self._folder.read()
        shown, here = folder.safe(" ".join(recipe.command)), site_in(folder.repository).cwd
        if case.is_reproduced:
            own, cwd = folder.recipe(case)
            if cwd == here and is_same_check(recipe, own):
                return shown, None if is_gone else "is the reproduction, which is not shown to be cured"
        earlier = [each for each in case.since_it_was_opened() if isinstance(each, Verified) and not each.is_own]
        last = next((each for each in reversed(earlier) if each.command == shown), None)
        if last and last.verdict == VERIFIED and not stale_files(case, last.code, folder.repository):
            return listed(last.new_tests or last.cured, 5) if last.cured else shown, None
        found = self._verified(recipe, here, is_own=False)
        if isinstance(found, str):
            return shown, f"cannot be tried on the code as it was. {found}"
        if found.verdict is not Verdict.VERIFIED:
            return shown, f"is not shown to fail before the fix and pass after it ({found.verdict}). {found.summary}"
        return listed(found.new_tests or found.cured, 5) if found.cured else shown, None

    def _present_fix(self) -> Standing | None:
        case = self._folder.read()
        fix = rung_of(case).fix
        return (
            fix if fix and fix.is_applied and not stale_files(case, fix.entry.code, self._folder.repository) else None
        )

    def _passes(self, recipe: Recipe, cwd: Path) -> Check:
        folder, case = self._folder, self._folder.read()
        with Lab.opened(folder.repository, self._conditions, folder.redactor) as lab, lab.bounded():
            lab.site = replace(lab.site, cwd=cwd)
            check, outcome = is_gone(case, lab, recipe)
            fix = rung_of(case).fix
            if outcome is Outcome.SAME_FAILURE and fix and fix.is_applied:
                command, summary = folder.safe(" ".join(recipe.command)), f"On closing, {check.detail}."
                verdict = Verdict.STILL_FAILS.value
                folder.journal.append(
                    Verified(verdict=verdict, summary=summary, command=command, is_own=True, runs=lab.runs)
                )
            return check
        raise _unfinished()

    def _verified(self, recipe: Recipe, cwd: Path, *, is_own: bool) -> Verification | str:
        """Against the base of the last good verification. A sentence if no scratch tree can run it."""
        entries = reversed(self._folder.read().since_it_was_opened())
        base = next((each.base for each in entries if isinstance(each, Verified) and each.verdict == VERIFIED), None)
        try:
            found = proved(self._folder, recipe, cwd, VerifyOptions(base=base), self._conditions, is_own=is_own)
        except SleuthError as error:
            if error.code.startswith(("case-", "journal-")):
                raise
            return error.message
        if found.ending is not Ending.FINISHED:
            raise _unfinished()
        return found


def _unfinished() -> SleuthError:
    return SleuthError("interrupted", "The checks did not end, so the case stays open.", "Close it again.")
