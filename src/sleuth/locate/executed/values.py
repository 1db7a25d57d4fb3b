"""The values involved: a line that spells out a value seen at the failure may be where that value came from."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from sleuth.failure.execution import Value
from sleuth.failure.model import Failure
from sleuth.locate.executed.units import Finding, Findings, Unit, Units, keep_best

_LITERAL = re.compile(r""""([^"\n]{2,80}+)"|'([^'\n]{2,80}+)'|(?<![\w.])(\d{1,20}+\.\d{1,20}+|\d{2,20}+)(?!\w)""")
"""One character or one digit is everywhere, and tells nothing."""
_LONGEST = 2_000


def by_values(
    units: Units, ran: Mapping[Unit, Iterable[int]], values: Sequence[Value], failures: Sequence[Failure]
) -> Findings:
    """A value counts for less the more units spell it. What the test expected is not the wrong value."""
    seen = _literals(*(each.text for each in values), *(each.actual or "" for each in failures))
    seen -= _literals(*(each.expected or "" for each in failures))
    spelled: dict[tuple[Unit, str], int] = {}
    for unit, lines in ran.items() if seen else ():
        source = units.repository.lines(unit.path)
        for line in lines:
            for literal in sorted(_literals(source[line - 1]) & seen):
                spelled.setdefault((unit, literal), line)
    counts = Counter(literal for _, literal in spelled)
    findings: Findings = {}
    for (unit, literal), line in spelled.items():
        reason = f"line {line} spells a value seen at the failure" if counts[literal] == 1 else None
        keep_best(findings, unit, Finding(1 / counts[literal], reason, line))
    return findings


def _literals(*texts: str) -> set[str]:
    return {"".join(groups) for text in texts for groups in _LITERAL.findall(text[:_LONGEST])}
