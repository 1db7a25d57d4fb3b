"""A case as a page: where it stands, the cause and the fix, then the whole record."""

from collections.abc import Iterator
from itertools import groupby

from sleuth.case.entries import Place, Topic
from sleuth.case.ladder import ROOT_CAUSE
from sleuth.case.model import CaseReport
from sleuth.locate.budget import Suspect
from sleuth.render.case.reasoning import noted, unsaid
from sleuth.render.case.wording import fix_sentence, frequency, loop_sentence
from sleuth.render.html.analysis import analysis, root_cause, the_fix
from sleuth.render.html.builder import Content, el, optional, prose
from sleuth.render.html.failures import chain
from sleuth.render.html.hypotheses import hypothesis_tree
from sleuth.render.html.page import Article, page
from sleuth.render.html.parts import (
    Row,
    Tone,
    badge,
    bullets,
    code,
    command,
    event,
    facts,
    fold,
    joined,
    lines,
    muted,
    place,
    sentences,
    step,
    table,
    timeline,
    titled,
    verbatim,
)
from sleuth.render.html.suspects import Known, in_brief, marks_of, suspect_cards
from sleuth.render.view import View
from sleuth.render.wording import LEVELS, redaction_tally
from sleuth.workflows.case.exhibits import Exhibits


def render_case_html(exhibits: Exhibits, view: View) -> str:
    report = exhibits.report
    article = Article(
        kind=f"Case {report.name}",
        headline=report.headline or report.name,
        facts=[report.class_.replace("-", " "), "closed" if report.closed else "open"],
        level=report.level,
        answer=facts(_answer(exhibits)),
        sections=case_sections(exhibits, view),
    )
    return page([article], [f"journal: {report.journal}", redaction_tally(report.redacted)])


def case_sections(exhibits: Exhibits, view: View) -> dict[str, Content]:
    report, failure = exhibits.report, exhibits.failure
    known = Known(marks=marks_of([failure] if failure else []))
    then = el("p.muted", "As they were ranked, and as their code stood, when the failure was last diagnosed.")
    return {
        "Root cause": root_cause(report),
        "Fix": the_fix(report, view),
        "Hypotheses": hypothesis_tree(report, view),
        "Suspects": (then, suspect_cards(_suspects(exhibits), known, view)) if report.suspects else None,
        "Timeline": (titled("The way to the error", chain(failure, view) if failure else None), journal(report)),
        "Evidence": _evidence(report, view),
        "Analysis": analysis(report),
        "Notes": bullets(map(prose, report.notes)),
    }


def doubts(report: CaseReport) -> Iterator[Row]:
    """What a reader must know before trusting the answer."""
    for skip in report.skipped_gates:
        stopped = f"It would have stopped at: {'; '.join(skip.problems)}." * bool(skip.problems)
        yield "Skipped", lines((badge(f"the {skip.gate} gate", Tone.WARN), " ", prose(skip.reason)), prose(stopped))
    yield from (("Checkpoint", prose(f"{each.sign} {each.action}")) for each in report.checkpoints)


def journal(report: CaseReport) -> Content:
    events, level = [], 0
    for day, moments in groupby(report.timeline, key=lambda each: each.time[:10]):
        for at, each in enumerate(moments):
            tone = Tone.PLAIN if each.level == level else Tone.WARN if each.level < level else Tone.GOOD
            change = f"{'↑' if each.level > level else '↓'} level {each.level}: {LEVELS[each.level]}"
            said = joined([prose(each.text), None if each.level == level else badge(change, tone)])
            events.append(event(lines(None if at else day, each.time[11:19]), said, tone=tone))
            level = each.level
    return titled("The investigation", timeline(events))


def _suspects(exhibits: Exhibits) -> list[Suspect | Place]:
    return [*exhibits.quoted, *exhibits.report.suspects[len(exhibits.quoted) :]]


def _answer(exhibits: Exhibits) -> Iterator[Row]:
    report, fix = exhibits.report, exhibits.report.fix
    if report.cause:
        yield "Cause", lines(el("b", prose(report.cause.text)), muted(prose(report.basis)) if not fix else None)
    elif fix:
        yield "Cause", "No experiment confirmed one. The fix is verified, which shows what cures it, and not why."
    else:
        yield "Cause", lines("Not established.", muted(prose(report.basis)))
    yield "Runs", None if report.reproduced else prose(loop_sentence(report))
    if report.level < ROOT_CAUSE and report.suspects:
        yield "First suspect", in_brief(_suspects(exhibits)[0])
    if fix:
        yield "Fix", lines(prose(fix_sentence(fix)), muted(prose(report.basis)))
        yield "Warning", sentences(fix.warnings)
        yield "Changed since", joined(map(code, fix.changed_since), ", ")
    is_urgent = report.class_ == "security" or (report.severity or "").startswith(("SEV1", "SEV2"))
    yield "Call", sentences(report.handoffs) if is_urgent and not report.closed else None
    yield from doubts(report)
    yield "Next", step(report.next.action, report.next.command) if report.next else None
    yield "Or", step(report.shortcut.action, report.shortcut.command) if report.shortcut else None


def _evidence(report: CaseReport, view: View) -> Iterator[Content]:
    loop, origin = report.reproduction, report.origin
    yield facts(
        [
            ("As reported", verbatim(report.symptom)),
            ("Location", place(origin.path, origin.line) if origin else None),
            ("Reproduction", (prose(loop_sentence(report)), command(loop.command if loop else None))),
            ("Frequency", frequency(report) if report.reproduced else None),
            ("Severity", prose(report.severity)),
            ("Impact", sentences(noted(report, Topic.IMPACT))),
            ("Environment", report.environment),
            ("It worked at", code(report.good)),
            ("Changed lately", sentences(report.changed)),
            ("Ruled out", sentences(f"{each} (beforehand, not tested)" for each in report.ruled_out)),
            ("Technique", report.technique),
            ("Pattern", sentences(report.compounds)),
            ("Reclassified", sentences(f"as {each.failure_class}: {each.reason}" for each in report.reclassified)),
            ("Cannot be said yet", unsaid(report)),
            ("Still missing", sentences(report.missing_evidence)),
        ]
    )
    ways = optional("ol", (el("li", prose(each)) for each in report.ways_to_reproduce))
    yield None if report.hypotheses or report.closed else titled("Ways to get a reproduction, the best first", ways)
    notes = (each for each in report.ledger if each.topic is Topic.OBSERVATION)
    rows: list[tuple[Content, ...]] = [
        ((code(each.quote), ": ", prose(each.meaning)), "the diagnosis", each.failure_class, None, None)
        for each in report.signs
    ]
    rows += [
        (prose(each.text), each.source, ", ".join(each.supports), ", ".join(each.contradicts), prose(each.next_test))
        for each in notes
    ]
    rows += ((prose(each.summary), code(f"sleuth {each.technique}"), None, None, None) for each in report.techniques)
    yield titled("Ledger", table(("Observation", "Source", "Supports", "Contradicts", "Next test"), rows))
    yield fold("The last commits when it was opened", bullets(report.recent_commits), is_open=view.full)
