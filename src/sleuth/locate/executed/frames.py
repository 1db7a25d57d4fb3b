"""The trace: where the error was raised, and the calls that led there."""

import re
from collections.abc import Sequence

from sleuth.failure.model import Failure
from sleuth.locate.executed.units import Finding, Findings, Unit, Units, keep_best

GUARD = 0.7
"""What a frame is worth that raises on purpose: a check often finds what other code got wrong."""
UNBOUND = 3.0
"""What one is worth that uses an undefined name: no value that it was handed can be to blame for that."""

_OF_A_NAME = ("NameError", "UnboundLocalError", "ReferenceError")
_DELIBERATE = re.compile(r"\b(?:raise|throw|assert|panic)\b")


def in_frames(units: Units, failures: Sequence[Failure]) -> Findings:
    """A frame counts for less the further out it is. A test's own frame shows the symptom, and does not count."""
    findings: Findings = {}
    for failure in failures:
        passed: set[Unit] = set()
        for frame in failure.all_frames():
            unit = units.at(frame.path, frame.line) if frame.path and frame.line else None
            if unit and frame.line and not unit.is_test and unit not in passed:
                passed.add(unit)
                share = GUARD if _DELIBERATE.search(units.repository.lines(unit.path)[frame.line - 1]) else 1
                is_innermost = frame in failure.frames[:1]
                if is_innermost and share == 1 and failure.error_type in _OF_A_NAME:
                    share = UNBOUND
                reason = "raised here" if is_innermost else "in the trace"
                keep_best(findings, unit, Finding(share / len(passed), reason, frame.line))
    return findings
