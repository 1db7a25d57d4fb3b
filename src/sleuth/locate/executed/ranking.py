"""Ranks the code by what the tests executed, together with everything else that is known of the failure."""

from collections.abc import Sequence
from dataclasses import replace

from sleuth.codebase.repository import Repository
from sleuth.failure.execution import Executed, Value
from sleuth.locate import ranker
from sleuth.locate.executed.changes import in_leads
from sleuth.locate.executed.closeness import by_closeness
from sleuth.locate.executed.faults import faults_of
from sleuth.locate.executed.frames import in_frames
from sleuth.locate.executed.fusion import Fusion, Signal
from sleuth.locate.executed.spectrum import Spectrum
from sleuth.locate.executed.text import DEPTH, in_text
from sleuth.locate.executed.units import Finding, Findings, Unit, Units
from sleuth.locate.executed.values import by_values
from sleuth.locate.model import Basis, Candidate, Confidence, Evidence, Ranking
from sleuth.phrasing import shortened
from sleuth.progress import Progress, silent

MOST_CLAUSES = 3
TEST_CHANCE = 0.005
"""A failing test is listed after the code that has at least this chance of being at fault."""

_ANOTHER = "another failure"
_TEST_CHARS = 80
_POINTERS = (Signal.CHANGES, Signal.FRAMES, Signal.SPECTRUM, Signal.VALUES, Signal.TEXT)
"""The signals that name a line, the most exact first."""


def rank_executed(
    repository: Repository,
    evidence: Evidence,
    executed: Sequence[Executed],
    values: Sequence[Value],
    *,
    top: int,
    semantic: bool | None = None,
    progress: Progress = silent,
) -> Ranking:
    """As `ranker.rank`, which it comes down to if the failing tests ran none of the product's code."""
    units = Units(repository)
    spectrum = Spectrum(units, executed)
    if not spectrum.line_scores:
        ranking = ranker.rank(repository, evidence, top=top, semantic=semantic, progress=progress)
        note = "The failing run executed no function outside the tests, so coverage does not enter the ranking."
        return replace(ranking, notes=(*ranking.notes, note))
    unled = replace(evidence, leads=())
    by_text = ranker.rank(repository, unled, top=max(top, DEPTH), semantic=semantic, progress=progress)
    lister = _Lister(units, spectrum, evidence, executed, values, by_text.candidates)
    candidates = lister.candidates(top)
    return replace(by_text, candidates=candidates, matched=max(by_text.matched, lister.matched, len(candidates)))


class _Lister:
    def __init__(
        self,
        units: Units,
        spectrum: Spectrum,
        evidence: Evidence,
        executed: Sequence[Executed],
        values: Sequence[Value],
        by_text: Sequence[Candidate],
    ) -> None:
        self._units, self._spectrum, self._by_text = units, spectrum, by_text
        ran = spectrum.line_scores
        frames, changes = in_frames(units, evidence.failures), in_leads(units, evidence.leads, ran)
        # A constant or a data file is read, not run. A frame may be another process's, or an import's.
        unmeasured = {*frames, *(unit for unit in changes if not unit.symbol and not unit.is_test)} - ran.keys()
        signals = _of_the_runs(units, spectrum, executed) | {
            Signal.FRAMES: frames,
            Signal.CHANGES: changes,
            Signal.VALUES: by_values(units, ran, values, evidence.failures),
            Signal.TEXT: in_text(units, by_text, unmeasured | ran.keys()),
        }
        self._signals = {signal: signals[signal] for signal in Signal}
        self._fusion = Fusion(self._signals, unmeasured)
        self.matched = len(self._fusion.order)
        self._passing = [each for each in executed if not each.failed]
        faults = faults_of(units, [each for each in executed if each.failed], self._fusion, self._fused)
        self._failures = evidence.failures
        self._faults = sorted(((each.place_in(self._failures), each) for each in faults), key=lambda pair: pair[0])

    def candidates(self, top: int) -> tuple[Candidate, ...]:
        """Only failing tests run their own code, so the spectrum cannot place it. The text can: first if it broke."""
        placed = self._placed()
        code = [self._candidate(unit, fusion) for unit, fusion in list(placed.items())[:top]]
        tests = [self._with_change(each) for each in self._by_text if each.basis is Basis.TEST]
        if tests and self._by_text[0].basis is Basis.TEST and tests[0].confidence is not Confidence.LOW:
            return (tests[0], *map(_not_high, code), *tests[1:])[:top]
        likely = sum(fusion.chances[unit] >= TEST_CHANCE for unit, fusion in placed.items())
        return (*code[:likely], *tests[:1], *code[likely:], *tests[1:])[:top]

    def _fused(self, failing: Sequence[Executed]) -> Fusion:
        executed = [*failing, *self._passing]
        spectrum = Spectrum(self._units, executed)
        ran = spectrum.line_scores
        signals = {signal: {unit: each[unit] for unit in each if unit in ran} for signal, each in self._signals.items()}
        return Fusion(signals | _of_the_runs(self._units, spectrum, executed), ())

    def _placed(self) -> dict[Unit, Fusion]:
        """In order, each with the scores that put it there. Of several faults, each one's best unit comes first."""
        fusions = [each.fusion for _, each in self._faults]
        likely = [(unit, each) for each in fusions for unit in each.order if each.chances[unit] >= TEST_CHANCE]
        likely.sort(key=lambda pair: -pair[1].chances[pair[0]])
        placed: dict[Unit, Fusion] = {}
        for unit, fusion in (*((each.order[0], each) for each in fusions), *likely):
            placed.setdefault(unit, fusion)
        return placed | {unit: self._fusion for unit in self._fusion.order if unit not in placed}

    def _candidate(self, unit: Unit, fusion: Fusion) -> Candidate:
        found = {signal: findings[unit] for signal, findings in self._signals.items() if unit in findings}
        parts = sorted(fusion.parts[unit], key=lambda each: -each.value * each.weight)
        # One missing import or wrong constant also breaks tests that share no code, so a crash is then not firm.
        is_firm = Signal.CHANGES in found if self._faults else _is_firm(found)
        return Candidate(
            path=unit.path,
            symbol=unit.symbol,
            start=unit.start,
            end=unit.end,
            line=self._line(unit, found),
            header=unit.header,
            confidence=fusion.confidence(unit, is_firm=is_firm),
            reason=_reason(found, self._whose(fusion)),
            basis=Basis.FRAME if Signal.FRAMES in found else Basis.SEARCH,
            contributions=tuple(replace(each, value=round(each.value, 3)) for each in parts if each.value),
            coverage=self._spectrum.coverage(unit),
        )

    def _whose(self, fusion: Fusion) -> str | None:
        """A clause for a unit that is listed for another failure than the one that heads the report."""
        for place, fault in self._faults:
            if fault.fusion is fusion and 0 < place < len(self._failures):
                return f"for {_ANOTHER}, {shortened(self._failures[place].test or '', _TEST_CHARS)}"
        return None

    def _line(self, unit: Unit, found: dict[Signal, Finding]) -> int:
        """A weak hint counts only if it is among the most suspicious lines. Without any, the last of those."""
        scores = self._spectrum.line_scores.get(unit) or dict.fromkeys(unit.lines, 0.0)
        highest = max(scores.values())
        best = [line for line, score in scores.items() if score == highest]
        for signal in _POINTERS:
            line = found[signal].line if signal in found else None
            if line and (line in best or signal in (Signal.CHANGES, Signal.FRAMES)):
                return line
        return best[-1]

    def _with_change(self, test: Candidate) -> Candidate:
        unit = self._units.at(test.path, test.line)
        change = self._signals[Signal.CHANGES].get(unit) if unit else None
        return replace(test, reason=f"{test.reason} · {change.reason}") if change else test


def _of_the_runs(units: Units, spectrum: Spectrum, executed: Sequence[Executed]) -> dict[Signal, Findings]:
    closeness = by_closeness(units, executed)
    return {
        Signal.SPECTRUM: spectrum.strength(),
        Signal.CLOSENESS: {unit: each for unit, each in closeness.items() if unit in spectrum.line_scores},
        Signal.BREADTH: spectrum.breadth(),
        Signal.COMMON: spectrum.common(),
        Signal.APART: spectrum.apart(),
    }


def _is_firm(found: dict[Signal, Finding]) -> bool:
    broke_here = Signal.FRAMES in found and found[Signal.FRAMES].value >= 1
    return broke_here or Signal.CHANGES in found or Signal.APART in found


def _reason(found: dict[Signal, Finding], whose: str | None) -> str:
    clauses = {signal: each.reason.split(" · ") for signal, each in found.items() if each.reason}
    if Signal.FRAMES in clauses and Signal.TEXT in clauses:
        # The text's reason opens with a fuller account of the same frame.
        clauses[Signal.FRAMES] = clauses[Signal.TEXT][:1]
    said = dict.fromkeys(clause for each in clauses.values() for clause in each)
    opening = [whose] if whose and not any(_ANOTHER in each for each in said) else []
    return " · ".join([*opening, *said][:MOST_CLAUSES])


def _not_high(candidate: Candidate) -> Candidate:
    return replace(candidate, confidence=Confidence.MEDIUM) if candidate.confidence is Confidence.HIGH else candidate
