"""The frame of every technique's terminal report: the answer, its own sections, then notes and the next step."""

from collections.abc import Sequence

from sleuth.phrasing import counted, duration
from sleuth.render.screen import Block, Fit, Need, labelled, lay_out, line
from sleuth.render.view import View
from sleuth.render.wording import redaction_tally
from sleuth.techniques.report import Step, TechniqueReport
from sleuth.trials.lab import Ending

_NOTES_FIRST = 2
ENDINGS = {
    Ending.INTERRUPTED: "Interrupted; this is what was known.",
    Ending.OUT_OF_TIME: "Time ran short; this is what was known. --time-budget gives more.",
}


def framed(report: TechniqueReport, head: Sequence[Block], sections: Sequence[Sequence[Block]], view: View) -> str:
    """`head` stands right under the summary."""
    top = [Block([line((report.summary, "bold"), hang=0)]), *head]
    if report.ending in ENDINGS:
        top.insert(0, Block([line((ENDINGS[report.ending], "yellow"), hang=0)]))
    bottom = [*note_blocks(report.notes), *([step_block(report.next)] if report.next else [])]
    effort = f"{counted(report.runs, 'run')} in {duration(report.seconds)}" if report.runs else None
    footnotes = [effort, redaction_tally(report.redacted or {})]
    return lay_out([top, *sections, bottom], view, footnotes)


def note_blocks(notes: Sequence[str]) -> list[Block]:
    return [
        Block([labelled("note", note)], Need.HIGH if number < _NOTES_FIRST else Need.LOW, "note")
        for number, note in enumerate(notes)
    ]


def step_block(step: Step) -> Block:
    command = [line((f"      {step.command}", "bold"), fit=Fit.KEEP)] if step.command else []
    return Block([labelled("next", step.action, "cyan"), *command])
