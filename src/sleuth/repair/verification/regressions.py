"""Tells the tests that a change broke from those that fail now and then anyway."""

from collections.abc import Collection
from dataclasses import dataclass, field

from sleuth.repair.verification.rig import WHOLE, Ran, Rig
from sleuth.repair.verification.sides import Sides
from sleuth.trials.reproduction import MOST_TESTS_RERUN
from sleuth.trials.runners.contract import Result

ROUNDS = 4


@dataclass(slots=True)
class Harm:
    broken: list[str] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)
    """They fail without the change too, at times."""
    unsettled: list[str] = field(default_factory=list)
    """They failed once with the change, and never again on either side."""


def newly_failing(old: Ran, new: Ran) -> list[str]:
    found = [each for each in dict.fromkeys((*new.failing, *new.failed_tests)) if old.of(each) is Result.PASSED]
    if WHOLE in found and old.failing and not new.load_error and not new.is_judged_whole:
        found.remove(WHOLE)
    return found


def passing_unreached(rig: Rig, sides: Sides, old: Ran, new: Ran) -> list[str]:
    """Of the tests that fail with the change, those that the base stopped short of, and passes when it is asked."""
    late = [each for each in new.failed_tests if old.of(each) is None][:MOST_TESTS_RERUN]
    if not late or old.load_error or not old.may_have_stopped(late):
        return []
    alone = rig.run(sides.old, late)
    return [each for each in late if alone.passes([each])]


def harm_of(rig: Rig, sides: Sides, suspects: Collection[str], *, is_thorough: bool) -> Harm:
    """Where one of many proposals is judged, a failure is reason enough to go on to the next."""
    harm = Harm()
    if not is_thorough or not suspects:
        return Harm(broken=list(suspects))
    open_ = list(suspects)
    rig.lab.doing("Checking what newly fails")
    tests = open_ if len(open_) <= MOST_TESTS_RERUN else []
    for _ in range(ROUNDS):
        again, before = rig.run(sides.new, tests), rig.run(sides.old, tests)
        # Some tests fail when they run alone, and some only in company.
        if tests and (before.fails(open_) or not again.fails(open_)):
            tests = []
            again, before = rig.run(sides.new), rig.run(sides.old)
        harm.flaky += [each for each in open_ if before.fails([each])]
        harm.broken += [each for each in open_ if again.fails([each]) and each not in harm.flaky]
        open_ = [each for each in open_ if each not in (*harm.flaky, *harm.broken)]
        if harm.broken or not open_:
            return harm
    harm.unsettled = open_
    return harm
