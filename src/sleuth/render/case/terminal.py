"""A case in one screen. Each command shows the parts that it bears on, under the same heading."""

import re
from collections.abc import Iterator, Sequence

from sleuth.case.entries import Place, Topic
from sleuth.case.model import Card, CaseList, CaseReport
from sleuth.case.verdicts import Verdict
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.phrasing import counted, listed, shortened
from sleuth.render.case.wording import (
    beaten,
    consent_sentence,
    fix_sentence,
    guard_sentence,
    loop_sentence,
    quoted,
    separation,
)
from sleuth.render.recurrences import recurrence_blocks
from sleuth.render.screen import Block, Fit, Need, labelled, lay_out, line
from sleuth.render.view import View
from sleuth.render.wording import level_name, redaction_tally

_COLOURS = {Verdict.CONFIRMED: "green", Verdict.FALSIFIED: "dim", Verdict.VOID: "red", Verdict.INCONCLUSIVE: "yellow"}
_SIGNS = {"+": "green", "-": "red"}
_NOTES_FIRST = 2
_CHANGED_LINES = 6


def render_case(report: CaseReport, view: View) -> str:
    sections = [list(_frame(report)), list(_suspects(report)), list(_cards(report, Need.LOW)), list(_ledger(report))]
    sections.insert(0, list(recurrence_blocks(report.recurrences)))
    return _screen(report, [*sections, list(_cause(report)), list(_fix(report))], view)


def render_plan(report: CaseReport, view: View) -> str:
    if report.refusals:
        title = Block([line(("The plan was refused; nothing was recorded.", "red"))])
        rows = [Block([labelled(each.row, each.problem)], Need.HIGH, "problem") for each in report.refusals]
        return _screen(report, [[title, *rows], list(_ways(report))], view)
    if report.written:
        return _screen(report, [[Block([labelled("draft", report.written)])]], view)
    standing = [each for each in report.hypotheses if each.verdict is not Verdict.FALSIFIED]
    table = [block for number, each in enumerate(standing, 1) for block in _separation(number, each)]
    used = (each for each in report.observations if {card.name for card in standing} & {*each.hypotheses})
    meanings = [Block([labelled(each.name, each.meaning)], Need.LOW, "observation") for each in used]
    title = Block([line("The plan is frozen. Only later runs can judge it.")])
    return _screen(report, [[title], table, meanings], view)


def render_test(report: CaseReport, view: View) -> str:
    failed = [each.id for each in report.runs if each.failed]
    runs = f"it failed in {len(failed)} of {len(report.runs)}" + f" ({listed(failed, 4)})" * bool(failed)
    made = [Block([labelled("runs", runs)])] if report.runs else []
    return _screen(report, [made, list(_cards(report, Need.HIGH)), list(_cause(report))], view)


def render_entry(report: CaseReport, view: View) -> str:
    return _screen(report, [[Block([line(report.timeline[-1].text)])]], view)


def render_closing(report: CaseReport, view: View) -> str:
    marks = {True: ("met ", "green"), False: ("open", "red")}
    rows = [Block([line(marks[each.is_met], f"  {each.item}: {each.detail}", hang=6)]) for each in report.cleanup]
    saved = [Block([labelled("analysis", report.written)])] if report.written else []
    return _screen(report, [rows, saved], view)


def render_cases(found: CaseList, view: View) -> str:
    width = max((len(each.name) for each in found.cases), default=0)
    rows = []
    for each in found.cases:
        state = "damaged" if each.level is None else f"level {each.level}  {'closed' if each.closed else 'open  '}"
        facts = f"  {state}  {(each.updated or '')[:10]}  {each.headline}"
        rows.append(Block([line((each.name.ljust(width), "bold"), facts, fit=Fit.CUT)], Need.LOW, "case"))
    return lay_out([rows or [Block([line("There is no case yet. Open one with: sleuth case open NAME -- CMD")])]], view)


def _screen(report: CaseReport, sections: Sequence[Sequence[Block]], view: View) -> str:
    state = "  ·  closed" * report.closed
    title = line((f"case {report.name}", "bold"), f"  ·  {level_name(report.level)}{state}")
    top = [Block([title, line((report.basis, "dim"), hang=0)])]
    footnotes = [redaction_tally(report.redacted)]
    return lay_out([top, *sections, list(_ending(report))], view, footnotes)


def _frame(report: CaseReport) -> Iterator[Block]:
    yield Block([labelled("failure", f"{shortened(report.headline, 200)}  ·  {report.class_}")])
    if report.symptom and shortened(report.symptom, 300) != report.headline:
        yield Block([labelled("symptom", shortened(report.symptom, 200))], Need.MEDIUM)
    yield Block([labelled("runs", loop_sentence(report))], Need.MEDIUM if report.reproduced else Need.ALWAYS)
    if report.reproduction:
        yield Block([line((f"      {report.reproduction.command}", "dim"), fit=Fit.CUT)], Need.MEDIUM)
        if names := report.reproduction.secrets:
            text = f"kept out of the journal; later commands read {listed(names, 9)} from the environment"
            yield Block([labelled("secret", text)], Need.HIGH)
    for label, texts in (("changed", report.changed), ("ruled out", report.ruled_out)):
        yield from (Block([labelled(label, shortened(each, 200))], Need.LOW) for each in texts)
    if not report.closed and report.cause is None:
        yield from _triage(report)
    yield from _ways(report)


def _triage(report: CaseReport) -> Iterator[Block]:
    yield from (Block([labelled("pattern", each)], Need.MEDIUM, "pattern") for each in report.compounds)
    is_urgent = report.class_ == "security" or (report.severity or "").startswith(("SEV1", "SEV2"))
    for each in report.handoffs:
        yield Block([labelled("call", each, "cyan")], Need.HIGH if is_urgent else Need.LOW, "hand-off")
    if report.missing_evidence:
        need = Need.FULL_ONLY if report.hypotheses else Need.LOW
        yield Block([labelled("missing", "; ".join(report.missing_evidence))], need)


def _ways(report: CaseReport) -> Iterator[Block]:
    if report.ways_to_reproduce and not report.hypotheses and not report.closed:
        yield Block([line(("Ways to get a reproduction, the best first:", "bold"))])
        for number, each in enumerate(report.ways_to_reproduce, 1):
            yield Block([line(f"{number:>3}. {each}", hang=5)], Need.HIGH, "way")


def _suspects(report: CaseReport) -> Iterator[Block]:
    for number, each in enumerate(report.suspects):
        need = Need.FULL_ONLY if report.hypotheses or number > 2 else Need.MEDIUM
        yield Block([line(f"{number + 1}  {each.confidence:<7} ", *_place(each))], need, "suspect")


def _place(place: Place) -> tuple[tuple[str, str], str]:
    return (f"{place.path}:{place.line}", "bold"), f"  {place.symbol or ''}"


def _separation(number: int, card: Card) -> Iterator[Block]:
    refines = f"  (refines {card.parent})" if card.parent else ""
    yield Block([line((f"{number}  {card.name}", "bold"), f"  {shortened(card.mechanism, 200)}{refines}")])
    yield Block(
        [line(f"   present: {', '.join(card.present)}  ·  wrong if: {', '.join(card.absent)}", hang=5)], Need.HIGH
    )
    yield Block([line(f"   {separation(card)}", hang=5)], Need.HIGH)


def _cards(report: CaseReport, need: Need) -> Iterator[Block]:
    reasons = {each.reason for each in report.hypotheses}
    shared = report.hypotheses[0].reason if len(report.hypotheses) > 1 and len(reasons) == 1 else None
    for card in report.hypotheses:
        verdict = (f"{card.verdict or 'untested':<12}", _COLOURS[card.verdict] if card.verdict else "")
        name = f"{card.name} (of {card.parent})" if card.parent else card.name
        yield Block([line(verdict, (f" {name}", "bold"), f"  {shortened(card.mechanism, 200)}")])
        is_news = card.verdict is not Verdict.FALSIFIED
        if card.reason and not shared:
            beats = f"; it beat {beaten(card)}" if card.verdict is Verdict.CONFIRMED else ""
            yield Block([line(f"   {card.reason}{beats}")], Need.ALWAYS if is_news else need)
        for form in card.earlier:
            yield Block([line((f"   an earlier form was {shortened(form, 200)}", "yellow"), hang=5)], Need.HIGH, "form")
        for each in card.evidence:
            yield Block([line((f"   {quoted(each)}", "dim"), hang=5)], need if is_news else Need.FULL_ONLY, "quote")
    if shared:
        yield Block([labelled("all", shared)])


def _ledger(report: CaseReport) -> Iterator[Block]:
    for each in report.techniques[-3:]:
        yield Block([labelled(each.technique, shortened(each.summary, 200))], Need.MEDIUM, "technique")
    for number, note in enumerate(reversed(report.ledger)):
        label = "note" if note.topic is Topic.OBSERVATION else note.topic
        yield Block(
            [labelled(label, shortened(note.text, 200))], Need.LOW if number < _NOTES_FIRST else Need.FULL_ONLY, "note"
        )
    for change in report.reclassified[-1:]:
        yield Block([labelled("reclassified", f"as {change.failure_class}: {change.reason}")], Need.MEDIUM)
    spent = (
        f"{counted(len(report.timeline), 'record')} and {report.active_minutes:.0f} active minutes, in {report.journal}"
    )
    yield Block([labelled("journal", spent)], Need.FULL_ONLY)


def _cause(report: CaseReport) -> Iterator[Block]:
    if cause := report.cause:
        yield Block([labelled("cause", cause.text, "green")])
        yield from (Block([labelled("wrong if", each)], Need.MEDIUM) for each in cause.wrong_if)


def _fix(report: CaseReport) -> Iterator[Block]:
    if fix := report.fix:
        yield Block([labelled("fix", fix_sentence(fix), "green")])
        for number, each in enumerate(_changed_lines(fix.diff)):
            row = line((f"   {each.expandtabs(4)}", _SIGNS.get(each[0], "dim")), fit=Fit.CUT)
            yield Block([row], Need.MEDIUM if number < _CHANGED_LINES else Need.FULL_ONLY, "changed line")
        yield Block([labelled("proof", fix.proof)], Need.HIGH)
        yield Block([labelled("test", guard_sentence(fix))], Need.HIGH)
        for consent in fix.accepted:
            yield Block([labelled("accepted", consent_sentence(consent), "yellow")], Need.HIGH, "accepted test")
        yield from (Block([labelled("warning", each, "yellow")], Need.HIGH, "warning") for each in fix.warnings)


def _changed_lines(diff: str) -> Iterator[str]:
    """The product before its tests. Of several files, each is named."""
    files = []
    for section in diff.split("\ndiff --git "):
        header, _, body = section.partition("\n@@")
        named = re.findall(r'^(?:--- "?a|\+\+\+ "?b)/([^\t"\n]++)', header, re.MULTILINE)
        files.append((named[-1] if named else "", [each for each in body.split("\n") if each[:1] in _SIGNS]))
    for path, changes in sorted(files, key=lambda each: kind_of(each[0]) is FileKind.TEST):
        yield from [f"in {path}"] * bool(path and changes and len(files) > 1)
        yield from changes


def _ending(report: CaseReport) -> Iterator[Block]:
    for skip in report.skipped_gates:
        yield Block([labelled("skipped", f"the {skip.gate} gate: {shortened(skip.reason, 200)}", "yellow")], Need.HIGH)
    yield from (Block([labelled("note", each)], Need.HIGH, "note") for each in report.notes)
    for each in report.checkpoints:
        yield Block([labelled("checkpoint", f"{each.sign} {each.action}", "yellow")], Need.HIGH, "checkpoint")
    # With a plan under way, another technique is a distraction until that plan has failed.
    is_under_way = any(each.verdict is not Verdict.FALSIFIED for each in report.hypotheses)
    for label, step, need in (
        ("next", report.next, Need.ALWAYS),
        ("or", report.shortcut, Need.FULL_ONLY if is_under_way else Need.MEDIUM),
    ):
        if step:
            command = [line((f"      {step.command}", "bold"), fit=Fit.KEEP)] if step.command else []
            yield Block([labelled(label, step.action, "cyan"), *command], need)
