"""The text: the order that the failure's output gives without any coverage."""

from collections.abc import Sequence

from sleuth.locate.executed.units import Finding, Findings, Units, keep_best
from sleuth.locate.model import Candidate

HALF_AT = 3
"""The place in that order at which a unit counts half as much as the first."""


def in_text(units: Units, candidates: Sequence[Candidate]) -> Findings:
    findings: Findings = {}
    for place, each in enumerate(candidates):
        if unit := units.at(each.path, each.line):
            keep_best(findings, unit, Finding(HALF_AT / (HALF_AT + place), each.reason, each.line))
    return findings
