"""A hearing as its report."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from sleuth.phrasing import counted, cut, listed, shortened
from sleuth.repair.audit.model import Concern, Effect
from sleuth.repair.diffs import diff_between
from sleuth.repair.verification.gate import Gate, Hearing
from sleuth.repair.verification.model import Count, Failing, TestChange, Verdict, Verification
from sleuth.repair.verification.objections import COMMAND, Found, is_named
from sleuth.repair.verification.rig import WHOLE
from sleuth.trials.lab import Ending
from sleuth.trials.statistics import rarest_excluded

MOST_DIFF_CHARS = 100_000
_VALUE_CHARS = 400


def account_of(gate: Gate, hearing: Hearing) -> Verification:
    shown, change, sample, premise = gate.rig.shown, hearing.sides.change, hearing.sample, hearing.premise
    targets = [*premise.originals, *premise.new_tests] if premise else []
    cured = [each for each in targets if each and hearing.new and hearing.new.passes([each])]
    cured = [each for each in cured if each not in hearing.still_failing and not hearing.lacks_a_test]
    is_verified = hearing.verdict is Verdict.VERIFIED
    guards = [each for each in hearing.guards if is_verified and each not in cured]
    targets, cured = targets + guards, cured + guards

    def failing(symptoms: Mapping[str, str]) -> tuple[Failing, ...]:
        return tuple(Failing(test=shown(test) or None, symptom=shown(text)) for test, text in symptoms.items())

    def told(each: TestChange) -> TestChange:
        before, after = (text and cut(shown(text), _VALUE_CHARS) for text in (each.before, each.after))
        test, path, fails = (text and shown(text) for text in (each.test, each.path, each.original_fails))
        return replace(
            each, test=test, what=shown(each.what), path=path, before=before, after=after, original_fails=fails
        )

    paths = dict.fromkeys(path for each in change.pieces for path in (each.file.old_path, each.file.path))
    return Verification(
        summary=shown(_summary(gate, hearing)),
        verdict=hearing.verdict,
        base=gate.base,
        files=tuple(shown(change.store.in_project(path)) for path in paths),
        diff=diff_between(gate.versions, change.old, change.new, MOST_DIFF_CHARS),
        symptom=shown(sample.symptom) if sample else None,
        without=_without(hearing),
        with_=Count(failed=hearing.failed, runs=hearing.runs) if hearing.runs else None,
        confidence=round(sample.confidence(hearing.runs), 4) if sample and is_verified else None,
        cured=tuple(map(shown, cured)),
        new_tests=tuple(shown(each) for each in cured if premise and each in (*premise.new_tests, *guards)),
        still_failing=failing(hearing.still_failing),
        regressions=failing(hearing.regressions),
        others_passed=None if hearing.passing is None else len(hearing.passing.difference(targets)),
        test_changes=tuple(told(each.change) for each in _worst_first(hearing)),
        warnings=tuple(replace(each, message=shown(each.message), path=shown(each.path)) for each in hearing.cautions),
        notes=tuple(map(shown, _notes(gate, hearing))),
    )


def to_accept(hearing: Hearing) -> list[str]:
    """The ids that would settle it, if consent is all that it lacks."""
    standing = [each for each in hearing.found if each.verdict]
    if not all(each.is_acceptable for each in standing):
        return []
    return list(dict.fromkeys(each.change.test or COMMAND for each in standing))


def _without(hearing: Hearing) -> Count | None:
    if sample := hearing.sample:
        return Count(failed=sample.failed, runs=sample.runs)
    is_passing = hearing.premise is not None and hearing.verdict is Verdict.NOT_REPRODUCED
    return Count(failed=0, runs=hearing.premise.tries) if hearing.premise and is_passing else None


def _worst_first(hearing: Hearing) -> list[Found]:
    return sorted(hearing.found, key=lambda each: (each.verdict is not hearing.verdict, each.verdict is None))


def _name(test: str | None) -> str:
    return shortened(test, 120) if test else "the command"


def _summary(gate: Gate, hearing: Hearing) -> str:
    first = next((each.change for each in hearing.found if each.verdict is hearing.verdict), None)
    more = len({each.change.test for each in hearing.found if each.verdict is hearing.verdict}) - 1
    what = re.sub("^changes ", "alters ", first.what) if first else None
    of_test = f"for {_name(first.test)}{f' and {more} more' * bool(more)}, the change {what}" if first else None
    match hearing.verdict:
        case Verdict.VERIFIED:
            return f"Verified: {_proof(hearing)}."
        case Verdict.STILL_FAILS:
            return f"Still fails: {_remaining(hearing)}."
        case Verdict.REGRESSION:
            names = listed([_name(each) for each in hearing.regressions], 2)
            return f"Regression: the failure is gone, but the change breaks {names}."
        case Verdict.TEST_WEAKENED:
            return f"A test was weakened: {of_test or hearing.obstacle}."
        case Verdict.EXPECTATION_CHANGED:
            return f"An expectation was changed: {of_test}."
        case Verdict.NOTHING_RAN:
            return f"Nothing ran: {hearing.obstacle}."
        case Verdict.NOT_REPRODUCED:
            return f"Not reproduced: {_absence(hearing)}, so there is nothing to prove."
    if gate.lab.ending is not Ending.FINISHED:
        is_first = hearing.sample is not None and hearing.new is None
        return f"Inconclusive: it stopped before {'any run with the change' if is_first else 'the last run'} had ended."
    if hearing.obstacle or of_test:
        return f"Inconclusive: {hearing.obstacle or f'the original test does not pass on the new code; {of_test}'}."
    path = next(each.path for each in hearing.cautions if each.concern is Concern.DETECTS_TESTS)
    return f"Inconclusive: it passes, but {path} is now written to get past the check, so a pass proves nothing."


def _proof(hearing: Hearing) -> str:
    assert hearing.premise is not None
    targets = [*hearing.premise.originals, *hearing.premise.new_tests]
    # A test that was renamed is among them under both names.
    targets = [each for each in targets if hearing.new and hearing.new.passes([each])] or targets
    what = f"{_name(targets[0])} fails" if len(targets) == 1 else f"{len(targets)} tests fail"
    clause = f"{what} without the change and pass{'es' * (len(targets) == 1)} with it"
    if any(each.change.accepted for each in hearing.found):
        return f"{clause}, given the changes to tests that you accepted"
    if any(each.change.effect is Effect.REPAIR and each.change.original_fails for each in hearing.found):
        return f"{clause}. It repairs the test, and keeps every assertion"
    return clause


def _remaining(hearing: Hearing) -> str:
    premise, sample = hearing.premise, hearing.sample
    assert premise is not None and sample is not None
    (test, symptom), *others = hearing.still_failing.items()
    if not hearing.sides.change.pieces:
        return "the working tree does not differ from the base, so there is no change to verify"
    if hearing.runs > 1:
        return f"{_name(test)} passed {counted(hearing.runs - 1, 'time')} with the change, and then failed again"
    targets = [*premise.originals, *premise.new_tests]
    if cured := [each for each in targets if each and hearing.new and hearing.new.passes([each])]:
        names = listed([_name(each) for each in hearing.still_failing], 2)
        return f"the change cures {counted(len(cured), 'test')}, but not {names}"
    was = sample.shown.symptom_of(test) if test in sample.targets else symptom
    how = "with the change too" if was == symptom else "with the change, in another way"
    return f"{_name(test)}{f' and {len(others)} more' * bool(others)} fail{'s' * (not others)} {how}"


def _absence(hearing: Hearing) -> str:
    sides, premise = hearing.sides, hearing.premise
    assert premise is not None
    if hearing.obstacle:
        return f"without the change, {hearing.obstacle}"
    if sides.old_code == sides.new != sides.old and premise.old_code.failing:
        return "the change holds only tests, and it passes without them"
    new = (premise.old_code.listed or {}).keys() - (premise.old.listed or {}).keys()
    return f"it passes without the change{', and so do the new tests' * bool(new)}"


def _notes(gate: Gate, hearing: Hearing) -> Iterator[str]:
    premise, sample, is_verified = hearing.premise, hearing.sample, hearing.verdict is Verdict.VERIFIED
    if premise is None:
        return
    yield from _of_consent(gate, hearing) if sample else ()
    if hearing.verdict is Verdict.NOT_REPRODUCED and not hearing.obstacle:
        if carried := hearing.sides.carried:
            yield f"The command names {listed(carried)}, which is new, so it was there in the runs of the base too."
        if premise.tries > 3:
            yield f"{premise.tries} passes rule out a failure in {rarest_excluded(premise.tries):.0%} of runs."
        yield from gate.versions.differences()
    if hearing.verdict is Verdict.NOTHING_RAN:
        yield from gate.versions.differences()
    if is_verified and sample and (unsteady := sample.unsteady):
        yield f"{listed(unsteady)} failed only now and then without the change, so these runs do not show it cured."
    if hearing.dropped:
        yield f"No longer run, although the new code passes them as they were: {listed(hearing.dropped)}."
    if hearing.flaky:
        yield f"{listed([*map(_name, hearing.flaky)])} failed with the change, and at times fails without it too."
    if hearing.failing_anyway:
        yield f"In the suite, these fail with and without the change: {listed(hearing.failing_anyway)}."
    idle = list(hearing.idle)
    if is_verified and premise.only_unloadable:
        yield "The new tests cannot start without the change, so they were not shown to catch the bug."
    elif is_verified and not premise.new_tests and premise.old.listed is not None:
        added = [each for each in premise.old_code.listed or () if premise.old.of(each) is None]
        idle += [each for each in added if premise.old_code.passes([each]) and premise.old_code.failing]
    if is_verified and idle:
        names = listed(list(dict.fromkeys(idle)))
        yield f"New, but passing without the change too, so no guard against this bug: {names}."


def _of_consent(gate: Gate, hearing: Hearing) -> Iterator[str]:
    for given in gate.standard.accepted:
        own = [each for each in hearing.found if is_named(each.change.test or WHOLE, given)]
        if not own:
            yield f"--accept-test {given} names no test that the change alters."
        elif any(each.verdict and not each.is_acceptable for each in own):
            yield f"--accept-test cannot excuse {given}: it showed the failure, so it must still run and assert."
