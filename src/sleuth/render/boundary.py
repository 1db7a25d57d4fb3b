"""Differences and violations at a boundary, for the terminal."""

from collections.abc import Iterator

from sleuth.render.screen import Block, Fit, Need, labelled, lay_out, line
from sleuth.render.view import View
from sleuth.render.wording import contrasted, redaction_tally
from sleuth.techniques.boundary.model import BoundaryReport, Difference, Kind, Relevance, Side, Violation

_MOST_ROWS, _FIRST_ROWS, _VALUE_CHARS = 20, 3, 40
_COLOURS = {Relevance.HIGH: "red", Relevance.MEDIUM: "yellow", Relevance.LOW: "dim", Relevance.VOLATILE: "dim"}
_NEEDS = {Relevance.HIGH: Need.HIGH, Relevance.MEDIUM: Need.MEDIUM, Relevance.LOW: Need.LOW}


def render_boundary(report: BoundaryReport, view: View) -> str:
    sides = [each for label, side in (("A", report.a), ("B", report.b)) if side for each in _side(label, side)]
    differences = [_difference(each, at, view) for at, each in enumerate(report.differences)]
    violations = [_violation(each, at, report, view) for at, each in enumerate(report.violations)]
    notes = [
        Block([labelled("note", text)], Need.ALWAYS if not at else Need.HIGH if at < 2 else Need.LOW, "note")
        for at, text in enumerate(report.notes)
    ]
    sections = [[Block([line((report.summary, "bold"), hang=0)]), *sides], differences, violations, notes]
    return lay_out(sections, view, [redaction_tally(report.redacted)])


def _side(label: str, side: Side) -> Iterator[Block]:
    entry = f", entry {side.entry} of {side.entries:,}" if side.entries > 1 else ""
    yield Block([line((f"{label}  ", "cyan"), side.exchange, (f"  {side.file}{entry}", "dim"))])
    if side.answer:
        yield Block([line("   ", side.answer, fit=Fit.CUT)])


def _difference(each: Difference, at: int, view: View) -> Block:
    values = contrasted(each.a, each.b, None if view.full else _VALUE_CHARS)
    one, other = ("(absent)" if value is None else value for value in values)
    if each.kind is Kind.STATUS:
        # Why no response came stands whole in the heading.
        one, other = (side if view.full else side.partition(" (")[0] for side in (one, other))
    remark = " · ".join(filter(None, (each.reason, f"in {each.count:,} items" if each.count > 1 else "")))
    label = "" if each.relevance is Relevance.VOLATILE else each.relevance
    spans = ((f"{label or 'varies':<7}", _COLOURS[each.relevance]), (each.where or "body", "bold"))
    row = line(*spans, f"  {one} → {other}  ", (remark, "dim"), hang=7)
    if each.relevance is Relevance.VOLATILE:
        return Block([row], Need.FULL_ONLY, "volatile value")
    need = Need.ALWAYS if at < _FIRST_ROWS else _NEEDS[each.relevance] if at < _MOST_ROWS else Need.FULL_ONLY
    return Block([row], need, "difference")


def _violation(each: Violation, at: int, report: BoundaryReport, view: View) -> Block:
    is_one_of_many = not report.b and report.a and report.a.entries > 1
    label = "+".join(each.sides) if report.b else f"#{each.entry}" if is_one_of_many else "A"
    times = f"  · {each.count:,} times" if each.count > 1 else ""
    rows = [line((f"{label:<7}", "red"), (each.where, "bold"), f" {each.message}", (times, "dim"), hang=7)]
    if each.rule and (view.full or at < _FIRST_ROWS):
        rows.append(line((f"       {each.rule}", "dim"), fit=Fit.CUT, hang=7))
    need = Need.MEDIUM if len(each.sides) > 1 else Need.HIGH
    return Block(rows, Need.ALWAYS if at < 2 else need if at < _MOST_ROWS else Need.FULL_ONLY, "violation")
