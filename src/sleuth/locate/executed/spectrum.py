"""The spectrum: code is suspect when the failing tests run it and the passing ones do not."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sleuth.codebase.kinds import is_foreign
from sleuth.failure.execution import Executed
from sleuth.locate.executed.units import Finding, Findings, Unit, Units
from sleuth.locate.model import Coverage, Stretch

FAINTEST = 0.005
"""A score at which a line is no more suspect than one that never ran: one failing test to 40,000 passing."""
NEARLY_PERFECT = 0.95


@dataclass(slots=True)
class Tally:
    """How many tests of one outcome ran a unit and its lines."""

    entered: int = 0
    traced: int = 0
    """Those of them whose lines are known."""
    lines: Counter[int] = field(default_factory=Counter)

    def at(self, line: int) -> float:
        """Tests whose lines are not known are taken to have run a line a little more often than the others did."""
        untraced = self.entered - self.traced
        return self.lines[line] + untraced * (self.lines[line] + 1) / (self.traced + 1)


class Spectrum:
    """Counts only the product's code, and of that only what a failing test ran."""

    def __init__(self, units: Units, executed: Sequence[Executed]) -> None:
        self._units = units
        failing, passing = [each for each in executed if each.failed], [each for each in executed if not each.failed]
        self._failed, self._passed = len(failing), len(passing)
        self._is_script = all(each.test is None for each in executed)
        paths = {path for each in failing for path in each.lines if not is_foreign(path)}
        self._failing = self._count(failing, paths)
        self._passing = self._count(passing, {unit.path for unit in self._failing})
        self.line_scores = {unit: self._score_lines(unit) for unit in self._failing}
        """For each unit, the Ochiai score of each line that ran; of all its lines, where that is not known."""

    def strength(self) -> Findings:
        """By each unit's most suspicious line, as a logarithm: what matters is how many times rarer it is."""
        return {
            unit: Finding(max(0, math.log(max(scores.values()) / FAINTEST)), self._reason(unit), self._odd_line(unit))
            for unit, scores in self.line_scores.items()
        }

    def breadth(self) -> Findings:
        """Of two units that are equally suspect, the one with more such lines has more room for a fault."""
        findings: Findings = {}
        for unit, scores in self.line_scores.items():
            best = max(scores.values())
            findings[unit] = Finding(math.log(sum((score / best) ** 2 for score in scores.values())))
        return findings

    def common(self) -> Findings:
        """One fault is likelier than two, so code that every failing test runs comes before code that some do."""
        return {unit: Finding(tally.entered / self._failed) for unit, tally in self._failing.items()}

    def apart(self) -> Findings:
        """The units with a line that tells the outcomes apart: the failing tests run it, and no passing one.

        Whole files of tests differ in so many lines that one says little.
        """
        scores = self.line_scores if self._passed and not self._is_script else {}
        return {unit: Finding(1) for unit, lines in scores.items() if max(lines.values()) >= NEARLY_PERFECT}

    def coverage(self, unit: Unit) -> Coverage | None:
        if unit not in self._failing or not self._failing[unit].lines:
            return None
        failing, passing = self._failing[unit], self._passing[unit]
        lines: list[Stretch] = []
        for line, score in self.line_scores[unit].items():
            counts = failing.lines[line], passing.lines[line]
            if lines and (lines[-1].end + 1, lines[-1].failing, lines[-1].passing) == (line, *counts):
                lines[-1] = replace(lines[-1], end=line)
            else:
                lines.append(
                    Stretch(start=line, end=line, failing=counts[0], passing=counts[1], suspicion=round(score, 3))
                )
        untraced = sum(each.entered - each.traced for each in (failing, passing))
        return Coverage(failing=self._failed, passing=self._passed, untraced=untraced, lines=tuple(lines))

    def _count(self, executed: Sequence[Executed], paths: set[str]) -> dict[Unit, Tally]:
        """Most tests run the very same lines of a file as many others, so each such set is looked at once."""
        sets = Counter((path, each.lines[path], each.by_line) for each in executed for path in paths & {*each.lines})
        tallies: dict[Unit, Tally] = defaultdict(Tally)
        for (path, lines, by_line), tests in sets.items():
            ran = [(unit, line) for line in lines if (unit := self._units.at(path, line)) and not unit.is_test]
            for unit in {unit for unit, _ in ran}:
                tallies[unit].entered += tests
                tallies[unit].traced += tests * by_line
            for unit, line in ran if by_line else ():
                tallies[unit].lines[line] += tests
        return tallies

    def _score_lines(self, unit: Unit) -> dict[int, float]:
        failing, passing = self._failing[unit], self._passing[unit]
        if not failing.lines:
            return dict.fromkeys(unit.lines, self._ochiai(failing.entered, passing.entered))
        return {line: self._ochiai(failing.at(line), passing.at(line)) for line in sorted(failing.lines)}

    def _ochiai(self, failing: float, passing: float) -> float:
        return failing / math.sqrt(self._failed * (failing + passing))

    def _odd_line(self, unit: Unit) -> int | None:
        """The first of its most suspicious lines, if passing tests were seen to enter the unit and leave it out."""
        scores, passing = self.line_scores[unit], self._passing[unit]
        line = max(scores, key=scores.__getitem__)
        return line if self._failing[unit].lines and passing.lines[line] < passing.traced else None

    def _reason(self, unit: Unit) -> str:
        if self._is_script:
            return "executed in the failing run"
        count, passing = self._failing[unit].entered, self._passing[unit]
        every = {1: "the failing test", 2: "both failing tests"}.get(count, f"all {count} failing tests")
        reason = "run by " + (every if count == self._failed else f"{count} of {self._failed} failing tests")
        if self._passed:
            reason += f" and {passing.entered or 'none'} of {self._passed} passing"
        line = self._odd_line(unit)
        if line is None or 2 * passing.lines[line] > passing.traced:
            return reason
        scope = "those" if passing.traced == passing.entered else f"the {passing.traced} traced"
        return f"{reason}, line {line} by {passing.lines[line] or 'none'} of {scope}"
