"""Parts the failing tests where no likely unit is run by them all, since it then takes several faults to fail them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sleuth.failure.execution import Executed
from sleuth.failure.model import Failure
from sleuth.locate.executed.fusion import Fusion
from sleuth.locate.executed.units import Unit, Units

MOST_FAULTS = 5
ONE_FAULT = 0.05
"""The tests stay together if the units that could fail them all have this chance between them."""


@dataclass(frozen=True, slots=True)
class Fault:
    tests: list[Executed]
    fusion: Fusion
    """As if no other test had failed."""

    def place_in(self, failures: Sequence[Failure]) -> int:
        """Of the first that is one of its tests', or else past the end."""
        names = [each.test or "" for each in self.tests]
        own = (at for at, each in enumerate(failures) if each.test and any(_is_of(each.test, name) for name in names))
        return next(own, len(failures))


def faults_of(
    units: Units, failing: Sequence[Executed], whole: Fusion, fuse: Callable[[Sequence[Executed]], Fusion]
) -> list[Fault]:
    """Empty where one may do. `whole` is of all these tests, and `fuse` makes its like for some of them."""
    left = [(each, ran) for each in failing if each.test and (ran := _run_by(each, units) & whole.chances.keys())]
    measured = {unit for _, ran in left for unit in ran}
    faults: list[Fault] = []
    while left and len(faults) < MOST_FAULTS:
        fusion = fuse([each for each, _ in left]) if faults else whole
        shared = set.intersection(*(ran for _, ran in left)) | (fusion.chances.keys() - measured)
        if sum(fusion.chances[unit] for unit in shared) >= ONE_FAULT:
            return [*faults, Fault([each for each, _ in left], fusion)] if faults else []
        best = next(unit for unit in fusion.order if unit in measured)
        own = [each for each, ran in left if best in ran]
        faults.append(Fault(own, fuse(own)))
        left = [(each, ran) for each, ran in left if best not in ran]
    return faults


def _is_of(printed: str, measured: str) -> bool:
    """Go's are measured with their package before them, and without their subtests."""
    return measured.endswith((printed, f" {printed.partition('/')[0]}"))


def _run_by(test: Executed, units: Units) -> set[Unit]:
    return {unit for path, lines in test.lines.items() for line in lines if (unit := units.at(path, line))}
