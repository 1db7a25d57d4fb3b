"""The diff: recent changes that the evidence ties to the failure."""

from collections.abc import Sequence

from sleuth.locate.executed.units import Finding, Findings, Units, keep_best
from sleuth.locate.model import Lead


def in_leads(units: Units, leads: Sequence[Lead]) -> Findings:
    findings: Findings = {}
    for lead in leads:
        for line in (lead.line or lead.start, *range(lead.start, lead.end + 1)):
            if unit := units.at(lead.path, line):
                keep_best(findings, unit, Finding(lead.strength, lead.reason, line))
    return findings
