"""What `debug` found as a page: for each failure, its answer and its whole case."""

from collections.abc import Iterator, Sequence

from sleuth.case.ladder import ROOT_CAUSE, Proof
from sleuth.phrasing import counted, duration
from sleuth.render.html.analysis import root_cause, the_fix
from sleuth.render.html.builder import Content, el, prose
from sleuth.render.html.case import case_sections, doubts
from sleuth.render.html.diagnosis import recurrence_rows
from sleuth.render.html.diffs import hunk, patch
from sleuth.render.html.history import reproduction
from sleuth.render.html.page import Article, page
from sleuth.render.html.parts import (
    Row,
    Tone,
    badge,
    bullets,
    code,
    command,
    facts,
    fold,
    joined,
    lines,
    muted,
    place,
    sentences,
    step,
    table,
    titled,
    verbatim,
)
from sleuth.render.html.suspects import Known, in_brief, known_from, marks_of, suspect_cards
from sleuth.render.technique import ENDINGS
from sleuth.render.view import View
from sleuth.render.wording import redaction_tally
from sleuth.repair.options import Option
from sleuth.techniques.bisect.model import Culprit
from sleuth.workflows.case.exhibits import Exhibits
from sleuth.workflows.debug.model import DebugReport, DryRun, Finding, Result, Taken

_TONES = {Result.FOUND: Tone.GOOD, Result.UNFINISHED: Tone.WARN, Result.REFUSED: Tone.WARN}


def render_debug_html(report: DebugReport, cases: Sequence[Exhibits], view: View) -> str:
    """`cases` has one for each finding."""
    articles = [_article(report, *pair, view) for pair in zip(report.findings, cases, strict=True)]
    effort = f"{counted(report.runs, 'run')} in {duration(report.seconds)}"
    return page(articles, [effort, redaction_tally(report.redacted)])


def render_dry_run_html(found: DryRun) -> str:
    rows = ((el("b", each.name), each.state.replace("-", " "), prose(each.when), each.cost) for each in found.steps)
    article = Article(
        kind=f"Case {found.case}",
        headline="Nothing was run",
        facts=[f"for up to {duration(found.time_budget)}", "cheapest first"],
        sections={"Steps": table(("Step", "State", "When", "Cost"), rows)},
    )
    return page([article])


def _article(report: DebugReport, finding: Finding, exhibits: Exhibits, view: View) -> Article:
    """The report's own run, values and notes are those of its first finding."""
    case, is_first = exhibits.report, finding is report.findings[0]
    known = known_from(report) if is_first else Known(marks=marks_of([exhibits.failure] if exhibits.failure else []))
    sections = case_sections(exhibits, view)
    sections |= {
        "Root cause": _cause(finding, exhibits),
        "Fix": (_options(finding, view), the_fix(case, view, is_shown=_is_offered(exhibits, finding))),
        "Suspects": suspect_cards(finding.suspects, known, view),
        "Timeline": (sections["Timeline"], titled("Reproduction", reproduction(report, view) if is_first else None)),
        "Evidence": (_steps(finding), titled("The case", sections["Evidence"])),
        "Notes": bullets(map(prose, (*report.notes, *case.notes) if is_first else case.notes)),
    }
    top = [("Unfinished", ENDINGS.get(report.ending)), *(recurrence_rows(report) if is_first else ())]
    return Article(
        kind=f"Case {finding.case}",
        headline=finding.symptom,
        facts=[case.class_.replace("-", " "), finding.test],
        level=finding.level,
        answer=facts([*top, *_answer(finding, exhibits)]),
        sections=sections,
    )


def _is_offered(exhibits: Exhibits, finding: Finding) -> bool:
    fix = exhibits.report.fix
    return fix is not None and any(each.diff == fix.diff for each in finding.options)


def _answer(finding: Finding, exhibits: Exhibits) -> Iterator[Row]:
    is_known = finding.level >= ROOT_CAUSE
    # Once the command passes, the summary tells what became of the failure.
    fails = any(each.name == "reproduce" and each.result is Result.NARROWED for each in finding.steps)
    yield "Cause" if is_known and fails and exhibits.report.cause else "Result", el("b", prose(finding.summary))
    yield "First suspect", in_brief(finding.suspects[0]) if finding.suspects and not is_known else None
    if finding.options:
        yield "Fix", _option_title(min(finding.options, key=lambda each: each.silences))
    else:
        yield "Fix", [prose(each.summary) for each in finding.steps if each.name == "fix"][:1]
    if finding.waiting:
        yield "Plan", ("The model's plan would evaluate this, with your rights:", verbatim("\n".join(finding.waiting)))
    yield "Question", prose(finding.question)
    yield from doubts(exhibits.report)
    yield "Next", step(finding.next.action, finding.next.command) if finding.next else None


def _cause(finding: Finding, exhibits: Exhibits) -> Iterator[Content]:
    if finding.level >= ROOT_CAUSE:
        cause = exhibits.report.cause
        is_the_culprit = finding.culprit is not None and cause is not None and cause.proof is Proof.INTERVENTION
        yield None if is_the_culprit else root_cause(exhibits.report)
        yield _culprit(finding.culprit) if finding.culprit else None
        yield facts([("Evidence", sentences(finding.evidence)), ("Ruled out", sentences(finding.ruled_out))])


def _culprit(culprit: Culprit) -> Content:
    title = joined([code(culprit.commit[:7]) if culprit.commit else badge("not committed"), el("b", culprit.subject)])
    head = el("div.head", title, el("span.reason", joined([culprit.author, culprit.date[:10]], " · ")))
    changes = []
    for each in culprit.hunks:
        where = place(each.now.path, each.now.line) if each.now else place(each.path, None)
        changes.append(
            (el("p", joined([where, muted(code(each.symbol))])), hunk(each.removed, each.added, each.omitted_lines))
        )
    return el("div.card", head, changes)


def _options(finding: Finding, view: View) -> Iterator[Content]:
    for at, option in enumerate(sorted(finding.options, key=lambda each: each.silences)):
        test = option.regression_test
        warnings = ((place(each.path, each.line), ": ", prose(each.message)) for each in option.warnings)
        rows = [
            ("Why", prose(option.why)),
            ("Risk", prose(option.risk)),
            ("Proof", prose(option.proof)),
            ("Regression test", (prose(test.finding), command(test.command)) if test else None),
            ("Warning", lines(*warnings)),
        ]
        head = el("span.rank", str(option.number)), _option_title(option)
        yield el("div.card", fold(head, patch(option.diff, view), facts(rows), is_open=view.full or not at))


def _option_title(option: Option) -> Content:
    silences = badge("only silences the symptom", Tone.WARN) if option.silences else None
    kind = muted(f"({option.approach.replace('-', ' ')}, not applied)")
    return joined([badge(option.verdict, Tone.GOOD), prose(option.title), kind, silences])


def _steps(finding: Finding) -> Iterator[Content]:
    yield titled("Steps", table(("Step", "Result", "What it showed", "Cost"), map(_step, finding.steps)))
    is_open = finding.level < ROOT_CAUSE
    yield facts(
        [
            ("So far", sentences(finding.evidence) if is_open else None),
            ("Ruled out", sentences(finding.ruled_out) if is_open else None),
            ("Draft plan", code(finding.plan)),
            ("Write-up", code(finding.analysis)),
        ]
    )


def _step(taken: Taken) -> Sequence[Content]:
    cost = "from an earlier run" if taken.reused else f"{counted(taken.runs, 'run')}, {duration(taken.seconds)}"
    why = None if taken.reason == "always" else muted("Why: ", prose(taken.reason))
    result = badge(taken.result, _TONES.get(taken.result, Tone.PLAIN))
    return el("b", taken.name), result, lines(prose(taken.summary), why), el("span.whole", cost)
