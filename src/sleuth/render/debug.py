"""The last screen of `debug`, and its dry run."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sleuth.case.ladder import ROOT_CAUSE
from sleuth.phrasing import counted, duration, shortened
from sleuth.render.fix import option_blocks
from sleuth.render.recurrences import recurrence_blocks
from sleuth.render.screen import Block, Fit, Need, diff_lines, labelled, lay_out, line
from sleuth.render.technique import ENDINGS, note_blocks, step_block
from sleuth.render.view import View
from sleuth.render.wording import level_name, redaction_tally
from sleuth.workflows.debug.model import DebugReport, DryRun, Finding, Result

_EVIDENCE_FIRST, _SUSPECTS_FIRST, _HUNK_LINES = 2, 2, 6
_COUNT_CHARS = len(" ·  · --full shows 99 more details")


def render_debug(report: DebugReport, view: View) -> str:
    top = [Block([line((ENDINGS[report.ending], "yellow"), hang=0)])] if report.ending in ENDINGS else []
    sections = [[*top, *recurrence_blocks(report.recurrences, report)]]
    for at, finding in enumerate(report.findings):
        sections += _sections(finding, view, is_only=len(report.findings) == 1, is_first=not at)
    sections[-1] = [*note_blocks(report.notes), *sections[-1]]
    # The count of what is left out must not take a second row.
    sections = [[replace(each, noun="detail") for each in part] for part in sections if part]
    effort = f"{counted(report.runs, 'run')} in {duration(report.seconds)}"
    tally = redaction_tally(report.redacted)
    if tally and view.width and len(effort) + len(tally) + _COUNT_CHARS > view.width:
        return lay_out([*sections[:-1], [*sections[-1], Block([line((tally, "dim"), hang=0)])]], view, [effort])
    return lay_out(sections, view, [effort, *filter(None, [tally])])


def render_dry_run(found: DryRun, view: View) -> str:
    head = f"Nothing was run. In the case {found.case}, for up to {duration(found.time_budget)}, cheapest first:"
    rows = [
        Block(
            [
                line((f"{each.name:<11}", "bold"), f"{each.state.replace('-', ' '):<13}", each.when, hang=24),
                *[line((f"{'':<24}{each.cost}", "dim"), hang=24)] * (each.state in ("will-run", "may-run")),
            ]
        )
        for each in found.steps
    ]
    return lay_out([[Block([line(head, hang=0)])], rows], view)


def _sections(finding: Finding, view: View, *, is_only: bool, is_first: bool) -> list[list[Block]]:
    options = [
        [block if not at else replace(block, need=Need.FULL_ONLY, noun="option" if not row else "line")
         for row, block in enumerate(option_blocks(each, view, is_first=is_only))]
        for at, each in enumerate(sorted(finding.options, key=lambda each: each.silences))
    ]  # fmt: skip
    account = [*_head(finding), *_account(finding, Need.HIGH if is_first else Need.MEDIUM)]
    sections = [account, *options, list(_ending(finding, Need.ALWAYS if is_only else Need.HIGH))]
    return sections if is_only or view.full else [[block for section in sections for block in section]]


def _head(finding: Finding) -> Iterator[Block]:
    is_known = finding.level >= ROOT_CAUSE
    title = line((level_name(finding.level), "bold"), "  ·  ", (shortened(finding.symptom, 200), "red"), fit=Fit.CUT)
    # Once the command passes, the summary tells what became of the failure.
    is_cause = is_known and any(each.name == "reproduce" and each.result is Result.NARROWED for each in finding.steps)
    yield Block([title, labelled("cause", finding.summary, "green") if is_cause else line(finding.summary, hang=0)])
    if finding.test:
        yield Block([labelled("test", finding.test, fit=Fit.CUT)], Need.LOW)
    if finding.culprit and not any(each.source == "revert" for each in finding.options):
        for at, hunk in enumerate(finding.culprit.hunks):
            place = line((f"   {hunk.now.path}:{hunk.now.line}" if hunk.now else f"   {hunk.path}", "dim"))
            changed = diff_lines(hunk.removed, hunk.added)[: None if at else _HUNK_LINES]
            yield Block([place, *changed], Need.FULL_ONLY if at else Need.HIGH, "hunk")
    for at, each in enumerate(() if is_known else finding.suspects):
        # A number would be taken for an option's.
        lead = "suspect:" if finding.options else f"{at + 1} "
        row = line(f"{lead} {each.confidence:<7} ", (f"{each.path}:{each.line}", "bold"), f"  {each.symbol or ''}")
        need = Need.HIGH if at < _SUSPECTS_FIRST else Need.LOW
        # Beside a fix, a long list of guesses would only crowd out its proof.
        yield Block([row], Need(need + 1) if finding.options else need, "suspect")


def _account(finding: Finding, need: Need) -> Iterator[Block]:
    for at, each in enumerate(finding.evidence):
        yield Block([labelled("evidence", each)], need if at < _EVIDENCE_FIRST else Need.LOW, "observation")
    if finding.ruled_out:
        yield Block([labelled("ruled out", "; ".join(finding.ruled_out))], need)
    for step in finding.steps:
        effort = f"{counted(step.runs, 'run')}, {duration(step.seconds)}"
        yield Block([line((f"   {step.name}", "bold"), f"  {step.summary} ({effort})")], Need.FULL_ONLY, "step")
    searched = next((each for each in finding.steps if each.name == "fix"), None)
    if searched and not finding.options:
        yield Block([labelled("fix", re.sub(r"^No fix\b", "none", searched.summary))], need)


def _ending(finding: Finding, need: Need) -> Iterator[Block]:
    if finding.waiting:
        yield Block([labelled("plan", "The model's plan would evaluate this, with your rights:", "yellow")])
        yield Block([line(f"   {each}", fit=Fit.KEEP) for each in finding.waiting])
    elif finding.question:
        yield Block([labelled("question", finding.question, "yellow")])
    if finding.plan and finding.options:
        yield Block([labelled("draft plan", finding.plan, fit=Fit.KEEP)], Need.MEDIUM)
    if finding.analysis:
        yield Block([labelled("report", finding.analysis, fit=Fit.KEEP)], need)
    if finding.next:
        yield step_block(finding.next)
