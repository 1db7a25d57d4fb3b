"""Gives findings their quoted code."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from sleuth.codebase.quoting import Quoter
from sleuth.locate.budget import quote
from sleuth.locate.model import Basis, Candidate, Confidence
from sleuth.techniques.profile.charging import Spot
from sleuth.techniques.profile.model import HotSpot
from sleuth.techniques.profile.project import Function
from sleuth.trials.lab import Lab

DEFAULT_TOP = 5
_TOKENS = 10_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    function: Function
    line: int
    confidence: Confidence
    clauses: tuple[str | None, ...]
    amount: float
    amount_before: float | None = None
    calls: int | None = None
    calls_before: int | None = None
    changed: bool | None = None


def as_suspects(findings: Sequence[Finding], lab: Lab, top: int | None) -> tuple[HotSpot, ...]:
    findings = findings[: top or DEFAULT_TOP]
    lines = Quoter(lab.repository, lab.redactor).lines
    quoted, _ = quote([_candidate(each, lab) for each in findings], lines, _TOKENS)
    return tuple(
        HotSpot(
            **{field.name: getattr(suspect, field.name) for field in fields(suspect)},
            amount=round(each.amount, 4),
            amount_before=each.amount_before and round(each.amount_before, 4),
            calls=each.calls,
            calls_before=each.calls_before,
            changed=each.changed,
        )
        for each, suspect in zip(findings, quoted, strict=True)
    )


def main_spot(spots: dict[Spot, float]) -> tuple[int, str | None]:
    """The line with the greatest amount, and a clause on what it did, if that explains a good part of the whole."""
    lines: dict[int, float] = {}
    calls: dict[str, float] = {}
    for spot, amount in spots.items():
        if spot.line:
            lines[spot.line] = lines.get(spot.line, 0) + amount
        if spot.call:
            calls[spot.call] = calls.get(spot.call, 0) + amount
    total = sum(spots.values())
    line = max(lines, key=lines.__getitem__, default=0)
    call = max(calls, key=calls.__getitem__, default=None)
    if call and calls[call] >= total * 0.4 > 0:
        line = max((each for each in spots if each.call == call), key=spots.__getitem__).line
        return line, f"{calls[call] / total:.0%} of it in {call}" + (f" at line {line}" if line else "")
    if line and lines[line] >= total * 0.4 > 0:
        return line, f"{lines[line] / total:.0%} of it at line {line}"
    return line if line and lines[line] >= total * 0.1 else 0, None


def _candidate(finding: Finding, lab: Lab) -> Candidate:
    function = finding.function
    line = finding.line or function.start or 1
    return Candidate(
        path=function.path,
        symbol=lab.shown(function.name) or None,
        start=function.start or line,
        end=function.end or line,
        line=line,
        header=None,
        confidence=finding.confidence,
        reason=lab.shown(" · ".join(filter(None, finding.clauses))),
        basis=Basis.FRAME,
    )
