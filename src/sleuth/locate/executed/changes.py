"""The diff: recent changes that the evidence ties to the failure."""

from collections.abc import Container, Sequence

from sleuth.locate.executed.units import Finding, Findings, Unit, Units, keep_best
from sleuth.locate.model import Lead


def in_leads(units: Units, leads: Sequence[Lead], ran: Container[Unit]) -> Findings:
    """A long hunk lifts the unit of its key line, and those of its other units that ran."""
    findings: Findings = {}
    for lead in leads:
        lines = [line for line in (lead.line, *range(lead.start, lead.end + 1)) if line]
        touched = [(unit, line) for line in lines if (unit := units.at(lead.path, line))]
        for unit, line in touched:
            if unit is touched[0][0] or unit in ran:
                keep_best(findings, unit, Finding(lead.strength, lead.reason, line))
    return findings
