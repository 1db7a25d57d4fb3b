"""What a change did to the tests, from the audit and from running the original tests on the new code."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sleuth.repair.audit.model import Alteration, Effect, Examined
from sleuth.repair.verification.model import TestChange, Verdict
from sleuth.repair.verification.rig import WHOLE, Ran, stem_of
from sleuth.repair.verification.sides import Sides
from sleuth.trials.runners.contract import Result

MOST_EXAMINED = 500

_WEAKENING = (Effect.SKIPPED, Effect.DESELECTED, Effect.REMOVED, Effect.BYPASSED, Effect.LOOSENED)
_FITTING = (*_WEAKENING, Effect.EXPECTATION)
_VERDICTS = {
    **dict.fromkeys(_WEAKENING, Verdict.TEST_WEAKENED),
    Effect.EXPECTATION: Verdict.EXPECTATION_CHANGED,
    Effect.UNCLEAR: Verdict.INCONCLUSIVE,
}


@dataclass(frozen=True, slots=True)
class Found:
    change: TestChange
    verdict: Verdict | None
    """None if it does not stand in the way."""
    is_acceptable: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Four:
    """A run of each version."""

    old: Ran
    old_checks: Ran
    old_code: Ran | None
    new: Ran


class Objections:
    """`targets` are the original tests that the change is to cure."""

    def __init__(self, sides: Sides, runs: Four, targets: Collection[str], accepted: Collection[str]) -> None:
        self._sides, self._runs, self._targets, self._accepted = sides, runs, targets, accepted
        self.dropped: list[str] = []
        """Tests that no longer run, although the new code passes them."""
        self.found = list(self._of_those_that_ran())
        self.found += self._of_those_not_reached()

    def excuses(self, test: str) -> bool:
        """Whether it need not run under its old name."""
        own = [each for each in self.found if (each.change.test or WHOLE) == test]
        is_replaced = any(each.change.effect in (Effect.RENAMED, Effect.EXPECTATION) for each in own)
        return is_replaced and not any(each.verdict for each in own)

    def _of_those_that_ran(self) -> Iterator[Found]:
        old, original, new = self._runs.old, self._runs.old_checks, self._runs.new
        if old.listed is not None:
            passed = [name for name, result in old.listed.items() if result is Result.PASSED]
        else:
            passed = [name for name in (*original.failed_tests, WHOLE) if old.of(name) is Result.PASSED]
        cases = Counter(map(stem_of, original.listed or ()))
        cases.subtract(map(stem_of, old.listed or ()))
        doubted = []
        for test in (each for each in passed if not self._sides.is_carried(each)):
            # The ids of a parametrized test may hold an address, a time or a value of the code.
            is_relabelled = original.of(test) is None and stem_of(test) != test and cases[stem_of(test)] >= 0
            if original.of(test) is not Result.PASSED and not is_relabelled:
                doubted.append(test)
            elif not is_relabelled and new.of(test) in (None, Result.SKIPPED) and not self._is_cut_short:
                self.dropped.append(test)
        self.dropped[:MOST_EXAMINED] = (each for each in self.dropped[:MOST_EXAMINED] if not self._is_renamed(each))
        examined = [*self._targets, *doubted]
        for test in examined[:MOST_EXAMINED]:
            yield from self._of(test)
        if self._sides.old_checks != self._sides.new and any(
            not original.passes([e]) for e in examined[MOST_EXAMINED:]
        ):
            what = f"alters more than the {MOST_EXAMINED} tests that are examined"
            yield Found(TestChange(test=None, effect=Effect.UNCLEAR, what=what), Verdict.INCONCLUSIVE)

    def _of_those_not_reached(self) -> list[Found]:
        """A runner may stop at a failure. What the change does to the tests after it can then only be read."""
        sides, old, original, new = self._sides, self._runs.old, self._runs.old_checks, self._runs.new
        if sides.old_checks == sides.new:
            return []
        # These ran for the first time once the code was mended.
        late = [each for each in original.failed_tests if old.of(each) is None and not sides.is_carried(each)]
        found = [each for test in late[:MOST_EXAMINED] if old.listed is not None for each in self._of(test)]
        if original.may_have_stopped(new.listed or ()):
            known = {(each.change.path, each.change.line) for each in (*self.found, *found)}
            read = sides.audit.alterations(Examined(None, original.load_error))
            weighed = (self._weighed(WHOLE, each, holds=False) for each in read if each.effect in _FITTING)
            found += (each for each in weighed if (each.change.path, each.change.line) not in known)
        return found

    def _is_renamed(self, test: str) -> bool:
        is_absent = self._runs.new.of(test) is None and self._sides.old_checks != self._sides.new
        effects = {each.effect for each in self._sides.audit.alterations(Examined(test))} if is_absent else set()
        return effects == {Effect.RENAMED}

    @property
    def _is_cut_short(self) -> bool:
        """Then a test may be missing because the run stopped before it."""
        new = self._runs.new
        return bool(new.failing or new.obstacle) or (new.listed == {} and self._sides.old_checks == self._sides.new)

    def _of(self, test: str) -> Iterator[Found]:
        original, now = self._runs.old_checks, self._runs.new.of(test)
        holds = original.of(test) is Result.PASSED
        # The code may have renamed what the original tests import. Then none of them ran, edited or not.
        unloaded = original.load_error if original.of(test) is None else None
        failure = original.failure_of(test) or unloaded or self._runs.old.failure_of(test)
        is_bystander = unloaded is not None and test not in self._targets
        is_edited = self._sides.old_checks != self._sides.new
        examined = Examined(test or None, failure, passed_before=is_bystander)
        alterations = self._sides.audit.alterations(examined) if is_edited else []
        alterations = alterations or list(self._of_the_expected_file(test))
        effects = {each.effect for each in alterations}
        is_gone = now is Result.SKIPPED or (now is None and not self._is_cut_short)
        is_replaced = now is None and not effects.isdisjoint((Effect.RENAMED, Effect.EXPECTATION))
        needs_the_edit = is_edited and not holds and not is_bystander
        if is_gone and not is_replaced and effects.isdisjoint(_WEAKENING):
            what = "makes it skip" if now is Result.SKIPPED else "keeps it from running"
            alterations.append(Alteration(effect=Effect.SKIPPED if now else Effect.DESELECTED, what=what, path=""))
        elif needs_the_edit and (now is Result.PASSED or is_gone) and effects <= {Effect.RENAMED}:
            what = "makes it pass by an edit of the tests, and not of the code"
            alterations.append(Alteration(effect=Effect.UNCLEAR, what=what, path=""))
        for each in alterations:
            yield self._weighed(test, each, holds=holds)

    def _of_the_expected_file(self, test: str) -> Iterator[Alteration]:
        if test == WHOLE and self._sides.old_checks.expected is not None:
            yield Alteration(effect=Effect.EXPECTATION, what="rewrites the --expected file", path="")

    def _weighed(self, test: str, alteration: Alteration, *, holds: bool) -> Found:
        effect, runs = alteration.effect, self._runs
        verdict = _VERDICTS.get(effect)
        # The code meets the test as it was. Its new form is harmless as long as that, too, finds the bug.
        if holds and (effect is Effect.UNCLEAR or (effect is Effect.EXPECTATION and self._still_catches(test))):
            verdict = None
        if effect is Effect.UNCLEAR and runs.new.of(test) is Result.FAILED:
            verdict = None
        # Consent cannot stand in for a run: the test that showed the failure must still be able to show it.
        is_acceptable = test not in self._targets or effect in (Effect.EXPECTATION, Effect.UNCLEAR, Effect.LOOSENED)
        is_accepted = bool(verdict) and is_acceptable and any(is_named(test, each) for each in self._accepted)
        fails = runs.old_checks.of(test) is Result.FAILED
        change = TestChange(
            test=test or None,
            effect=effect,
            what=alteration.what,
            path=self._sides.change.store.in_project(alteration.path) if alteration.path else None,
            line=alteration.line,
            before=alteration.before,
            after=alteration.after,
            original_fails=runs.old_checks.symptom_of(test) if fails else None,
            accepted=is_accepted,
        )
        return Found(change, None if is_accepted else verdict, is_acceptable)

    def _still_catches(self, test: str) -> bool:
        failing = self._runs.old_code.failing if self._runs.old_code else ()
        return stem_of(test) in map(stem_of, failing)


COMMAND = "command"
"""What --accept-test calls a check that is no named test."""


def is_named(test: str, given: str) -> bool:
    """By its whole id or the end of it, with or without its parameters."""
    if test == WHOLE:
        return given == COMMAND
    names = (test, stem_of(test), test.partition(" ")[2].partition("/")[0])
    ends = tuple(f"{separator}{given}" for separator in ("::", " ", "/", "."))
    return bool(given) and any(name == given or name.endswith(ends) for name in names)
