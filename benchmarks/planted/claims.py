"""Judge what `debug` claims against what was planted."""

import re
from collections.abc import Sequence

from scoring import Row

from planted.case import Case, Fault

CLAIMING_LEVEL = 3
NO_CLAIM = (None, "unknown", "not-observed")
VARIABLES_OF = {"hash-seed": ("PYTHONHASHSEED",), "timezone": ("TZ",)}
"""Naming the variable is naming the cause."""


def _overlaps(hunk: Row, spans: Sequence[Row]) -> bool:
    return any(x["path"] == hunk["path"] and x["start"] <= hunk["end"] and hunk["start"] <= x["end"] for x in spans)


def _is_named(name: str, test: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}$", test) is not None


def false_claims(finding: Row, fault: Fault, place: Row, case: Case) -> list[str]:
    """Those of a finding that are not true of this fault, which `place` says where to find."""
    culprit, cause = finding.get("culprit"), finding.get("cause")
    false = []
    if culprit and (place["commit"] is None or culprit["commit"] != place["commit"]):
        false.append(f"commit {culprit['commit']}")
    elif culprit and culprit["hunks"] and not any(_overlaps(hunk, place["spans"]) for hunk in culprit["hunks"]):
        false.append("hunks")
    if cause not in (*NO_CLAIM, fault.cause) and (cause != "deterministic" or case.intermittent):
        false.append(f"cause {cause}")
    polluters, variables = finding.get("polluters") or (), finding.get("variables") or ()
    false += [f"polluter {x}" for x in polluters if not any(_is_named(name, x) for name in fault.polluters)]
    return false + [
        f"variable {x}" for x in variables if x not in (*fault.variables, *VARIABLES_OF.get(fault.cause, ()))
    ]


def names(finding: Row, fault: Fault) -> bool:
    """Whether a finding, none of whose claims is false, says enough."""
    if fault.polluters:
        return all(any(_is_named(name, x) for x in finding.get("polluters") or ()) for name in fault.polluters)
    if fault.cause or fault.variables:
        return bool(finding.get("variables")) or (fault.cause is not None and finding.get("cause") == fault.cause)
    return bool(finding.get("culprit"))


def judge(reply: Row, case: Case, truth: Row) -> Row:
    """Right: every fault is named, and nothing false is claimed. A finding must be true of one fault as a whole."""
    named, false, spare = set(), [], 0
    for finding in (reply, *(reply.get("findings") or ())):
        if (finding.get("level") or 0) < CLAIMING_LEVEL:
            continue
        against = [false_claims(finding, *each, case) for each in zip(case.faults, truth["faults"], strict=True)]
        false += min(against, key=len)
        for number in (number for number, claims in enumerate(against) if not claims):
            if names(finding, case.faults[number]):
                named.add(number)
            hunks = (finding.get("culprit") or {}).get("hunks", ())
            spare = max(spare, sum(not _overlaps(hunk, truth["faults"][number]["spans"]) for hunk in hunks))
    outcome = "wrong" if false else "right" if len(named) == len(case.faults) else "undecided"
    return {"outcome": outcome, "faults_named": len(named), "false_claims": sorted(set(false)), "harmless_hunks": spare}
