"""The text: the order that the failure's output gives without any coverage."""

import math
from collections.abc import Container, Sequence

from sleuth.locate.executed.units import Finding, Findings, Unit, Units
from sleuth.locate.model import Candidate, Confidence

DEPTH = 60
"""How far down that order is read."""
SURE = 1.0
"""What a place gains where the text alone gives high confidence. An order does not show how wide its gaps are."""
_EXPLAINED = 5
"""Further down, the text's reasons are too faint to be worth a reader's time."""


def in_text(units: Units, candidates: Sequence[Candidate], involved: Container[Unit]) -> Findings:
    """Code that took no part in the failure does not push down code that did."""
    findings: Findings = {}
    ahead = 0
    for each in candidates:
        unit = units.at(each.path, each.line)
        if unit and not unit.is_test and unit not in findings:
            place = ahead if unit in involved else len(findings)
            ahead += unit in involved
            reason = each.reason if place < _EXPLAINED or unit not in involved else None
            value = math.log((DEPTH + 1) / (place + 1)) + SURE * (each.confidence is Confidence.HIGH)
            findings[unit] = Finding(max(0, value), reason, each.line)
    return findings
