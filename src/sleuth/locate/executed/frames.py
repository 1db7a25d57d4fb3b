"""The trace: where the error was raised, and the calls that led there."""

from collections.abc import Sequence

from sleuth.failure.model import Failure
from sleuth.locate.executed.units import Finding, Findings, Unit, Units, keep_best


def in_frames(units: Units, failures: Sequence[Failure]) -> Findings:
    """A frame counts for less the further out it is. A test's own frame shows the symptom, and does not count."""
    findings: Findings = {}
    for failure in failures:
        depths: dict[Unit, int] = {}
        for frame in failure.all_frames():
            unit = units.at(frame.path, frame.line) if frame.path and frame.line else None
            if unit and not unit.is_test and unit not in depths:
                depths[unit] = len(depths)
                reason = "raised here" if frame in failure.frames[:1] else "in the trace"
                keep_best(findings, unit, Finding(1 / (1 + depths[unit]), reason, frame.line))
    return findings
