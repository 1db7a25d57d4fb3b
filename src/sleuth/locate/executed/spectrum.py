"""The spectrum: code is suspect when the failing tests run it and the passing ones do not."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sleuth.failure.execution import Executed
from sleuth.locate.executed.units import Finding, Findings, Unit, Units


@dataclass(slots=True)
class Tally:
    """How many tests of one outcome ran a unit and its lines."""

    entered: int = 0
    traced: int = 0
    """Those of them whose lines are known."""
    lines: Counter[int] = field(default_factory=Counter)

    def at(self, line: int) -> float:
        """Tests whose lines are not known are taken to have run a line as often as the others did."""
        untraced = self.entered - self.traced
        return self.lines[line] + untraced * (self.lines[line] + 1) / (self.traced + 1)


class Spectrum:
    """Counts only the units that a failing test ran."""

    def __init__(self, units: Units, executed: Sequence[Executed]) -> None:
        self._units = units
        self.failing: dict[Unit, Tally] = defaultdict(Tally)
        self.passing: dict[Unit, Tally] = defaultdict(Tally)
        self.failed = sum(each.failed for each in executed)
        self.passed = len(executed) - self.failed
        self._is_script = all(each.test is None for each in executed)
        for each in executed:
            if each.failed:
                self._count(each, self.failing, set(each.lines))
        paths = {unit.path for unit in self.failing}
        for each in executed:
            if not each.failed:
                self._count(each, self.passing, paths)

    def of_functions(self) -> Findings:
        return {
            unit: Finding(self._ochiai(tally.entered, self.passing[unit].entered), self._reason(unit))
            for unit, tally in self.failing.items()
        }

    def of_lines(self) -> Findings:
        """Each unit's most suspicious line."""
        return {unit: self._best_line(unit) for unit in self.failing}

    def _count(self, executed: Executed, tallies: dict[Unit, Tally], paths: set[str]) -> None:
        ran: dict[Unit, list[int]] = defaultdict(list)
        for path in sorted(paths.intersection(executed.lines)):
            for line in executed.lines[path]:
                if unit := self._units.at(path, line):
                    ran[unit].append(line)
        for unit, lines in ran.items():
            tally = tallies[unit]
            tally.entered += 1
            if executed.by_line:
                tally.traced += 1
                tally.lines.update(lines)

    def _ochiai(self, failing: float, passing: float) -> float:
        return failing / math.sqrt(self.failed * (failing + passing))

    def _best_line(self, unit: Unit) -> Finding:
        failing, passing = self.failing[unit], self.passing[unit]
        if not failing.lines:
            return Finding(self._ochiai(failing.entered, passing.entered))
        scores = {line: self._ochiai(failing.at(line), passing.at(line)) for line in sorted(failing.lines)}
        line = max(scores, key=scores.__getitem__)
        if passing.lines[line] == passing.traced:
            return Finding(scores[line], None, line)
        seen = passing.lines[line] or "none"
        scope = "those" if passing.traced == passing.entered else f"the {passing.traced} that were traced"
        return Finding(scores[line], f"line {line} by {seen} of {scope}", line)

    def _reason(self, unit: Unit) -> str:
        if self._is_script:
            return "executed in the failing run"
        count = self.failing[unit].entered
        every = {1: "the failing test", 2: "both failing tests"}.get(count, f"all {count} failing tests")
        failing = every if count == self.failed else f"{count} of {self.failed} failing tests"
        if not self.passed:
            return f"run by {failing}"
        return f"run by {failing} and {self.passing[unit].entered or 'none'} of {self.passed} passing"
