"""A reduction for the terminal."""

from sleuth.render.screen import Block, Fit, Need, labelled, line
from sleuth.render.technique import framed
from sleuth.render.view import View
from sleuth.techniques.reduce.model import ReduceReport

_LINES_FIRST = 4


def render_reduce(report: ReduceReport, view: View) -> str:
    head = [Block([labelled("failure", report.symptom, "red")])] if report.symptom else []
    if report.output:
        check = "run again, and it failed" if report.confirmed else "it failed once, and was not run again"
        head.append(Block([labelled("saved", f"{report.output} ({check})", "green")]))
    excerpt = [
        Block([line(("  │ ", "dim"), text, fit=Fit.CUT)], Need.HIGH if number < _LINES_FIRST else Need.MEDIUM, "line")
        for number, text in enumerate(report.excerpt)
    ]
    return framed(report, head, [excerpt], view)
