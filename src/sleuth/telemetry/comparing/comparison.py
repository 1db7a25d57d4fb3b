"""Finds the differences between two runs, ranks them, and links each to the code."""

from collections.abc import Sequence

from sleuth.telemetry.comparing.alignment import Alignment
from sleuth.telemetry.comparing.counts import in_counts
from sleuth.telemetry.comparing.linking import Link, Linker
from sleuth.telemetry.comparing.model import Difference, Finding, Quote
from sleuth.telemetry.comparing.order import in_order
from sleuth.telemetry.comparing.runs import Runs, Seen
from sleuth.telemetry.comparing.values import in_values


def findings_in(runs: Runs) -> list[Finding]:
    """The clear ones in the order of the failing run, since a cause comes before its effects. Then the others."""
    alignment = Alignment(runs)
    found = [*in_counts(runs, alignment), *in_values(runs), *in_order(runs, alignment)]
    found.sort(key=lambda each: (not each.is_clear, 0 if each.is_clear else -each.weight, _position(each), each.detail))
    distinct: dict[object, Finding] = {}
    for each in found:
        distinct.setdefault((each.template, each.change, each.field), each)
    return list(distinct.values())


def _position(finding: Finding) -> float:
    return finding.position if finding.position is not None else finding.bad.position if finding.bad else 0


def linked(findings: Sequence[Finding], linker: Linker) -> tuple[Difference, ...]:
    links = linker.links([(each.template.bad or each.template.good)[0] for each in findings])
    return tuple(map(_difference, findings, links))


def _difference(finding: Finding, link: Link) -> Difference:
    template = finding.template
    return Difference(
        kind=finding.change,
        clear=finding.is_clear,
        template=template.text,
        level=template.level,
        span=template.is_span,
        detail=finding.detail,
        field=finding.field,
        good_count=len(template.good),
        bad_count=len(template.bad),
        good=_quote(finding.good),
        bad=_quote(finding.bad),
        code=link.code,
        candidates=link.candidates,
        origin=(template.bad or template.good)[0].origin,
    )


def _quote(seen: Seen | None) -> Quote | None:
    return Quote(seen.source, seen.line, seen.text) if seen else None
