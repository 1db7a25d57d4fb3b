"""The instrumentation spec of a plan, for whoever writes its probes by hand."""

from typing import Any

from sleuth.case.model import CaseReport

CONSTRAINTS = (
    "Add only diag(tag, message, values) calls and their import; `sleuth probes helper LANGUAGE` prints diag.",
    "Put each call just before its anchor. Do not wrap it in a condition: send the values, and the plan judges them.",
    "Change no control flow, signature or dependency list. `sleuth probes check` must pass.",
    "Only check that it compiles. Do not run it, and draw no conclusion.",
    "If a probe does not fit as described, hand that back and do no more.",
)


def spec_of(report: CaseReport) -> dict[str, Any]:
    """Observations that Sleuth injects by itself need no edit, and are not in it."""
    by_hand = [each for each in report.observations if each.tag]
    return {
        "target_files": sorted({each.path for each in by_hand if each.path}),
        "hypothesis_log": report.journal,
        "add_logs": [
            {
                "file": each.path,
                "seam_name": each.name,
                "insertion_anchor": each.line and f"before line {each.line}",
                "tag": each.tag,
                "capture": list(each.capture),
                "hypotheses": list(each.hypotheses),
            }
            for each in by_hand
        ],
        "constraints": list(CONSTRAINTS),
    }
