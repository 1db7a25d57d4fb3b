"""The terminal report, as a section of pytest's summary."""

import re
from dataclasses import replace

from sleuth.errors import SleuthError
from sleuth.failure.inert import inert
from sleuth.reading.own_section import MORE
from sleuth.render.terminal import render_terminal
from sleuth.render.view import View
from sleuth.workflows.diagnosis import Diagnosis

_FLAG = re.compile(r"--full(?>\s|\x1b\[\d++m)++shows ?(?!.*--full)", re.DOTALL)


def render_summary(diagnosis: Diagnosis, view: View, root: str | None) -> str:
    """`root` is given where pytest was started in another folder."""
    if root:
        diagnosis = replace(diagnosis, notes=(f"Paths are relative to {root}.", *diagnosis.notes))
    # The report ends by offering a flag that pytest does not have.
    report = _FLAG.sub(MORE, render_terminal(diagnosis, view))
    is_too_wide = view.width and any(MORE in each and len(inert(each)) > view.width for each in report.split("\n"))
    return report.replace(MORE, f"{MORE}\n") if is_too_wide else report


def render_refusal(error: SleuthError) -> str:
    return inert(f"No diagnosis: {error}")
