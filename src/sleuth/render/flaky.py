"""The terminal report of `flaky`."""

from sleuth.render.screen import Block, Fit, Line, Need, labelled, line
from sleuth.render.technique import framed
from sleuth.render.view import View
from sleuth.techniques.flaky.model import FlakyReport, Leak, Rate
from sleuth.techniques.flaky.wording import percent

_LEAKS_FIRST = 3
_POLLUTERS_IN_SUMMARY = 3


def render_flaky(report: FlakyReport, view: View) -> str:
    head = [Block([line((report.symptom, "red"), fit=Fit.CUT)])] if report.symptom else []
    many = report.polluters if len(report.polluters) > _POLLUTERS_IN_SUMMARY else ()
    polluters = [Block([labelled("polluter", each)], Need.HIGH, "polluter") for each in many]
    leaks = [
        Block([_leak(each)], Need.HIGH if number < _LEAKS_FIRST else Need.LOW, "leak")
        for number, each in enumerate(report.leaks)
    ]
    return framed(report, head, [_rates(report), polluters, leaks], view)


def _rates(report: FlakyReport) -> list[Block]:
    """What was tried in vain matters only while there is no cause."""
    rates = [each for each in (report.rate, *report.evidence, *report.tried) if each.runs]
    if not rates:
        return []
    width = max(len(each.condition) for each in rates)
    rows = [line((f"{'':{width}}  {'failed':>10}  95% interval", "dim"))]
    rows += [_row(report.rate, width, "")] if report.rate.runs else []
    rows += [_row(each, width, "confirmed" * (not at)) for at, each in enumerate(report.evidence)]
    need = Need.FULL_ONLY if report.evidence else Need.MEDIUM
    return [Block(rows), *(Block([_row(each, width, "")], need, "rate") for each in report.tried)]


def _row(rate: Rate, width: int, remark: str) -> Line:
    count, span = f"{rate.failed:,} of {rate.runs:,}", f"{percent(rate.low)} to {percent(rate.high)}"
    return line(f"{rate.condition:{width}}  {count:>10}  {span:14}", (remark, "green"), fit=Fit.CUT)


def _leak(leak: Leak) -> Line:
    after, alone = (text or "absent" for text in (leak.after, leak.alone))
    change = f"is {after}, and {alone} alone" if after != alone else f"differs within {after}"
    return labelled("leaked", f"{leak.name} {change}")
