"""Fuses the signals into one order."""

from collections.abc import Sequence
from dataclasses import replace

from sleuth.codebase.repository import Repository
from sleuth.failure.execution import Executed, Value
from sleuth.locate.executed.changes import in_leads
from sleuth.locate.executed.frames import in_frames
from sleuth.locate.executed.spectrum import Spectrum
from sleuth.locate.executed.text import in_text
from sleuth.locate.executed.units import Findings, Unit, Units
from sleuth.locate.model import Basis, Candidate, Confidence, Contribution, Evidence, Ranking
from sleuth.locate.ranker import rank
from sleuth.progress import Progress, silent

WEIGHTS = {"frames": 0.5, "functions": 0.5, "lines": 1.0, "changes": 2.0, "text": 0.4}
TEST_SHARE = 0.3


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
    by_text = rank(repository, replace(evidence, leads=()), top=50, semantic=semantic, progress=progress)
    units = Units(repository)
    spectrum = Spectrum(units, executed)
    signals = {
        "frames": in_frames(units, evidence.failures),
        "functions": spectrum.of_functions(),
        "lines": spectrum.of_lines(),
        "changes": in_leads(units, evidence.leads),
        "text": in_text(units, by_text.candidates),
    }
    scores: dict[Unit, float] = {}
    for name, findings in signals.items():
        for unit, finding in findings.items():
            scores[unit] = scores.get(unit, 0) + WEIGHTS[name] * finding.value * (TEST_SHARE if unit.is_test else 1)
    best = sorted(scores, key=lambda unit: (-scores[unit], unit.path, unit.start))[:top]
    return replace(by_text, candidates=tuple(_candidate(unit, signals) for unit in best), matched=len(scores))


def _candidate(unit: Unit, signals: dict[str, Findings]) -> Candidate:
    found = {name: findings[unit] for name, findings in signals.items() if unit in findings}
    clauses = (clause for each in found.values() if each.reason for clause in each.reason.split(" · "))
    return Candidate(
        path=unit.path,
        symbol=unit.symbol,
        start=unit.start,
        end=unit.end,
        line=next((each.line for each in found.values() if each.line), unit.start),
        header=unit.header,
        confidence=Confidence.MEDIUM if "frames" in found else Confidence.LOW,
        reason=" · ".join(dict.fromkeys(clauses)),
        basis=Basis.TEST if unit.is_test else Basis.FRAME if "frames" in found else Basis.SEARCH,
        contributions=tuple(Contribution(name, each.value, WEIGHTS[name]) for name, each in found.items()),
    )
