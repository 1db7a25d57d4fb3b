"""Shows that the failure is there without the change, and measures how often."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from sleuth.failure.model import Failure
from sleuth.repair.verification.rig import WHOLE, Ran, Rig, Version
from sleuth.repair.verification.sides import Sides
from sleuth.trials.reproduction import MOST_TESTS_RERUN
from sleuth.trials.statistics import chance_of_excess, passes_to_trust

MOST_TRIES, TRYING_SECONDS = 20, 20
"""How long a failure is looked for, unless --repeat says."""
MOST_SAMPLES, MOST_PASSES = 300, 2000
STEADY_SECONDS = 60
"""Once runs that all failed have taken this long, they are believed, and as many passes are enough."""

_NOT_IMPORTED = re.compile(
    r"^(?:ImportError|ModuleNotFoundError|LoadError)|Cannot find (?:module|package)|does not provide an export"
)


@dataclass(slots=True)
class Sample:
    """The runs of the version that fails."""

    version: Version
    shown: Ran
    """The first that failed."""
    targets: list[str]
    runs: int
    failed: int = 1
    by_test: Counter[str] = field(default_factory=Counter)
    narrowed: list[str] = field(default_factory=list)
    """The tests that each later run is of. Empty for the whole command."""
    seconds: float = 0
    is_narrowed_tried: bool = False

    @property
    def symptom(self) -> str:
        return self.shown.symptom_of(self.targets[0])

    @property
    def is_steady(self) -> bool:
        return self.failed == self.runs

    @property
    def unsteady(self) -> list[str]:
        """Tests that failed much more rarely than the rest. The same number of passes says little of them."""
        return [each for each in self.targets[:MOST_TESTS_RERUN] if 2 * self.by_test[each] < self.failed]

    def passes_needed(self, risk: float) -> int:
        needed = passes_to_trust(self.failed, self.runs, risk, MOST_PASSES + 1)
        return min(needed, self.runs) if self._is_believed else needed

    def confidence(self, passes: int) -> float:
        return 1 - chance_of_excess(self.failed, self.runs, 0, passes)

    def measure(self, rig: Rig, risk: float, at_least: int = 0) -> None:
        """Until about as few passes as runs would convince. A rare failure gets a third of the time that is left."""
        wanted = next(count for count in range(2, 30) if chance_of_excess(count, count, 0, count) <= risk)
        reserve, tries = 2 * rig.lab.seconds_left / 3, 0
        rig.lab.doing("Measuring how often it fails without the change")
        while self.runs < at_least or (self.failed < wanted and not self._is_believed):
            if tries >= max(MOST_SAMPLES, at_least) or (self.runs > 1 and rig.lab.seconds_left < reserve):
                return
            tries += 1
            self._sample(rig)

    @property
    def _is_believed(self) -> bool:
        return self.is_steady and self.runs > 1 and self.seconds > STEADY_SECONDS

    def _sample(self, rig: Rig) -> None:
        listed = self.shown.listed or {}
        is_trying = not self.is_narrowed_tried and WHOLE not in self.targets and len(listed) > len(self.targets)
        self.is_narrowed_tried = True
        tests = self.targets[:MOST_TESTS_RERUN] if is_trying else self.narrowed
        ran = rig.run(self.version, tests)
        failed = [each for each in self.targets if ran.fails([each])]
        if is_trying and len(failed) < len(tests):
            return
        self.narrowed = tests
        if failed or ran.passes(tests or self.targets):
            self.runs, self.failed, self.seconds = self.runs + 1, self.failed + bool(failed), self.seconds + ran.seconds
            self.by_test.update(failed)


@dataclass(frozen=True, slots=True)
class Premise:
    old: Ran
    old_code: Ran
    originals: list[str]
    """The original tests that fail."""
    new_tests: list[str]
    """Those that fail only in their new form."""
    sample: Sample | None
    """None if nothing failed."""
    tries: int
    only_unloadable: Failure | None = None
    """A new check that cannot even start on the old code."""


def establish(rig: Rig, sides: Sides, repeat: int | None, marks: Collection[str]) -> Premise:
    """Of several failures, the one that has one of `marks` leads."""
    rig.lab.doing("Running it without the change")
    old = rig.first(sides.old)
    is_new = (old.listed is None and sides.has_new_script) or bool(sides.carried and _cannot_start(old, sides))
    if is_new:
        sides.without_originals()
    old, old_code, tries = rig.first(sides.old), rig.first(sides.old_code), 1
    is_new = is_new or sides.old != sides.old_code
    unloadable = _cannot_start(old_code, sides) if is_new else None
    looks = [] if old.is_void or (unloadable and sides.old == sides.old_code) else [sides.old]
    # On code that is not changed, new tests show nothing.
    looks += [sides.old_code] * (sides.old_code not in (sides.old, sides.new) and not old_code.is_void)
    most = repeat or min(max(int(TRYING_SECONDS / max(old.seconds + old_code.seconds, 0.01) * 2), 2), MOST_TRIES)
    while True:
        is_usable = not unloadable or sides.old != sides.old_code
        originals = [each for each in old.failing if is_usable and not sides.is_carried(each)]
        usable = (each for each in old_code.failing if each != WHOLE or not unloadable)
        new_tests = [each for each in usable if each not in originals]
        if sides.old_code == sides.new != sides.old:
            new_tests = []
        if originals or new_tests or not looks or tries >= most or (unloadable and not repeat):
            break
        if tries == 1:
            rig.lab.say(f"It passes without the change. Looking for the failure in up to {most - 1} more runs.")
        tries += 1
        again = {version: rig.run(version) for version in looks}
        old, old_code = again.get(sides.old, old), again.get(sides.old_code, old_code)
    is_news = marks and any(set(marks).intersection(old_code.marks_of(each)) for each in new_tests)
    is_olds = marks and any(set(marks).intersection(old.marks_of(each)) for each in originals)
    by_old = bool(originals) and (is_olds or not is_news)
    version, shown, targets = (sides.old, old, originals) if by_old else (sides.old_code, old_code, new_tests)
    targets = sorted(targets, key=lambda each: set(marks).isdisjoint(shown.marks_of(each))) if marks else targets
    sample = Sample(version, shown, targets, tries, by_test=Counter(targets), seconds=shown.seconds)
    return Premise(old, old_code, originals, new_tests, sample if targets else None, tries, unloadable)


def _cannot_start(ran: Ran, sides: Sides) -> Failure | None:
    """Any test of a function that does not exist yet fails that way, whatever it asserts."""
    failure = ran.failure_of(WHOLE)
    path = (failure.origin.path if failure.origin else failure.test_file) if failure else None
    if failure is None or path is None or not sides.is_check(path):
        return None
    return failure if ran.load_error or _NOT_IMPORTED.search(failure.headline()) else None
