"""A diagnosis as a terminal report: what failed, the code to open, what changed, and the next step."""

from collections.abc import Iterator

from sleuth.failure.causes import Cause
from sleuth.failure.model import Failure
from sleuth.locate.budget import Suspect
from sleuth.phrasing import counted, shortened
from sleuth.render import runs, wording
from sleuth.render.logs.history import history_blocks
from sleuth.render.recurrences import recurrence_blocks
from sleuth.render.screen import Block, Fit, Line, Need, labelled, lay_out, line
from sleuth.render.suspects import COLOURS, numbered_code
from sleuth.render.terminal_triage import advice_blocks, change_blocks, next_blocks, triage_blocks
from sleuth.render.view import View
from sleuth.workflows.diagnosis import Diagnosis

_HEADLINE_CHARS = 200
_CAUSES_FIRST = 3
_NOTES_FIRST = 2
_SUSPECTS_FIRST = 3


def render_terminal(diagnosis: Diagnosis, view: View) -> str:
    footnotes = [wording.redaction_tally(diagnosis.redacted)]
    ran = [Block([labelled(*fact)]) for fact in runs.run_facts(diagnosis)]
    if diagnosis.passed:
        passed = Block([line(("No failure:", "green"), " the tests in this input passed.")])
        return lay_out([[*(ran or [passed]), *_notes(diagnosis)]], view, footnotes)
    sections = [
        list(recurrence_blocks(diagnosis.recurrences, diagnosis)),
        [*_failures(diagnosis, view), *ran],
        *_suspects(diagnosis, view),
        list(change_blocks(diagnosis.test_failure)),
        list(history_blocks(diagnosis)),
        [*triage_blocks(diagnosis), *_notes(diagnosis), *advice_blocks(diagnosis), *next_blocks(diagnosis)],
    ]
    return lay_out(sections, view, footnotes)


def _failures(diagnosis: Diagnosis, view: View) -> Iterator[Block]:
    causes = wording.causes_in_order(diagnosis)
    title = causes[0][1].headline() if causes else runs.symptom(diagnosis) or "No trace or failed test"
    title = shortened(title, _HEADLINE_CHARS)
    triage = diagnosis.triage
    facts = filter(
        None, [wording.class_name(triage.class_), wording.tally(diagnosis), wording.level_name(triage.level)]
    )
    summary = "  ·  ".join(facts)
    if view.width is None or len(title) + len(summary) + 5 <= view.width:
        yield Block([line((title, "bold"), f"  ·  {summary}")])
    else:
        yield Block([line((title, "bold"), hang=0), line(summary, hang=0)])
    for number, (cause, failure) in enumerate(causes):
        if number:
            also = f"{cause.count}× " * (cause.count > 1) + shortened(failure.headline(), 100)
            where = failure.test or wording.place(failure)
            need = Need.HIGH if number <= _CAUSES_FIRST else Need.LOW
            yield Block([labelled("also", also + (f"  in {where}" if where else ""), fit=Fit.CUT)], need, "failure")
        yield from _particulars(diagnosis, cause, failure, Need.FULL_ONLY if number else Need.HIGH)


def _particulars(diagnosis: Diagnosis, cause: Cause, failure: Failure, need: Need) -> Iterator[Block]:
    tests = list(dict.fromkeys(filter(None, (diagnosis.failures[position].test for position in cause.failures))))
    for number, test in enumerate(tests):
        shown = need if number == 0 else max(need, Need.LOW if number < _CAUSES_FIRST else Need.FULL_ONLY)
        yield Block([line(("   in ", "dim"), test, fit=Fit.CUT)], shown, "test" if need is Need.HIGH else "detail")
    if failure.expected is not None and failure.actual is not None:
        values = [("expected", failure.expected), ("  actual", failure.actual)]
        lines = [line((f"   {name} ", "dim"), shortened(value, 200), fit=Fit.CUT) for name, value in values]
        yield Block(lines, max(need, Need.MEDIUM))
    first = diagnosis.suspects[0] if diagnosis.suspects else None
    where = wording.place(failure)
    if where and not (first and where == f"{first.path}:{first.line}"):
        yield Block([line(("   at ", "dim"), where, fit=Fit.CUT)], max(need, Need.MEDIUM))
    for other in failure.related:
        text = shortened(": ".join(filter(None, [other.error_type, other.message])), 200)
        label = {"wrapper": "led to", "sibling": "along with", "context": "see also"}[other.relation]
        if text:
            yield Block([line((f"   {label} ", "dim"), text, fit=Fit.CUT)], max(need, Need.LOW))
    if rest := failure.message.strip().split("\n")[1:]:
        yield Block([line(f"   {each}") for each in rest], Need.FULL_ONLY)


def _suspects(diagnosis: Diagnosis, view: View) -> Iterator[list[Block]]:
    suspects = diagnosis.suspects
    if not suspects:
        nothing = "No suspects, since nothing ran." if runs.nothing_ran(diagnosis) else None
        yield [Block([line(nothing or "Nothing in this repository's code matches the input.")])]
        return
    for rank, suspect in enumerate(suspects if view.full else suspects[:1], 1):
        values = runs.values_at(diagnosis, suspect)
        lines = [_title(rank, suspect), *_code(suspect, view), line((f"   {suspect.reason}", "dim"))]
        if values:
            lines.insert(-1, line((f"   {', '.join(values)}", "green"), fit=Fit.CUT))
        yield [Block(lines), *_explanation(suspect, view)]
    if not view.full:
        yield [block for rank, suspect in enumerate(suspects[1:], 2) for block in _brief(rank, suspect, view)]


def _brief(rank: int, suspect: Suspect, view: View) -> Iterator[Block]:
    need = Need.ALWAYS if view.every_suspect or rank <= _SUSPECTS_FIRST else Need.MEDIUM
    yield Block([_title(rank, suspect, f"  {suspect.reason}")], need, "suspect")
    yield from _explanation(suspect, view)


def _title(rank: int, suspect: Suspect, reason: str = "") -> Line:
    return line(
        f"{rank:<2} ",
        (f"{suspect.confidence:<8}", COLOURS[suspect.confidence]),
        (f"{suspect.path}:{wording.span(suspect)}", "bold"),
        f"  {suspect.symbol}" if suspect.symbol else "",
        (reason, "dim"),
        fit=Fit.CUT if reason else Fit.WRAP,
    )


def _code(suspect: Suspect, view: View) -> Iterator[Line]:
    if not view.full:
        if (text := suspect.quoted_line()) is not None:
            yield line(
                (f"   {suspect.line} │ ", "dim"), f"    {text.strip()}" if text[:1].isspace() else text, fit=Fit.CUT
            )
        return
    yield from numbered_code(suspect)
    if suspect.omitted_lines:
        yield line((f"   {counted(suspect.omitted_lines, 'line')} not quoted, for length or --budget", "dim"))


def _explanation(suspect: Suspect, view: View) -> Iterator[Block]:
    if view.explain:
        parts = sorted(suspect.signals, key=lambda each: -abs(each.value * each.weight))
        rows = (
            f"   {each.value * each.weight:+7.2f}  {each.signal}: {each.value:.2f} × {each.weight:.2f}"
            for each in parts
        )
        yield Block([line((row, "dim")) for row in rows])


def _notes(diagnosis: Diagnosis) -> Iterator[Block]:
    for number, note in enumerate(diagnosis.notes):
        yield Block([labelled("note", note)], Need.HIGH if number < _NOTES_FIRST else Need.MEDIUM, "note")
