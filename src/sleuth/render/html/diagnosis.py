"""A diagnosis as a page."""

from collections.abc import Iterator

from sleuth.phrasing import counted, shortened
from sleuth.render import recurrences, runs, wording
from sleuth.render.html import failures, history, triage
from sleuth.render.html.builder import Content, prose
from sleuth.render.html.page import Article, page
from sleuth.render.html.parts import Row, bullets, code, command, facts, joined, lines, sentences, step, titled
from sleuth.render.html.suspects import in_brief, known_from, suspect_cards
from sleuth.render.incidents import failure_of
from sleuth.render.view import View
from sleuth.triage.model import Severity
from sleuth.trials.model import Verdict
from sleuth.workflows.diagnosis import Diagnosis, DiagnosisWithLogs, RunReport

_NOTES_FIRST = 2


def render_html(diagnosis: Diagnosis, view: View) -> str:
    found, causes = diagnosis.triage, wording.causes_in_order(diagnosis)
    headline = causes[0][1].headline() if causes else runs.symptom(diagnosis) or "No trace or failed test"
    article = Article(
        kind="Diagnosis",
        headline="No failure" if diagnosis.passed else headline,
        facts=[] if diagnosis.passed else [wording.class_name(found.class_), wording.tally(diagnosis), found.severity],
        level=None if diagnosis.passed else found.level,
        answer=facts(_answer(diagnosis)),
        sections={
            "Suspects": suspect_cards(diagnosis.suspects, known_from(diagnosis), view),
            "Timeline": _timeline(diagnosis, view),
            "Other failures": failures.other_failures(diagnosis, view),
            "Failed test": triage.failed_test(diagnosis.test_failure, view),
            "Known errors": map(triage.known_error, found.advice),
            "Triage": triage.classification(found),
            "Search": None if diagnosis.passed else _search(diagnosis),
            "Notes": bullets(map(prose, diagnosis.notes[_NOTES_FIRST:])),
        },
    )
    return page([article], [wording.redaction_tally(diagnosis.redacted)])


def recurrence_rows(diagnosis: Diagnosis) -> Iterator[Row]:
    for each in diagnosis.recurrences:
        said = f"This is {recurrences.described(each, diagnosis)}"
        then = (prose(f"{label.capitalize()}: {fact}") for label, fact in recurrences.facts_then(each))
        yield "Recurrence", lines(prose(said), *then, command(each.command))


def _answer(diagnosis: Diagnosis) -> Iterator[Row]:
    found, account = diagnosis.triage, diagnosis.test_failure
    ran = dict(runs.run_facts(diagnosis))
    if diagnosis.passed:
        yield "Result", prose(ran.get("runs", "The tests in this input passed."))
        yield "Note", sentences(diagnosis.notes[:_NOTES_FIRST])
        return
    yield from recurrence_rows(diagnosis)
    yield "Urgent", triage.severity(found) if found.severity in (Severity.SEV1, Severity.SEV2) else None
    is_steady = isinstance(diagnosis, RunReport) and diagnosis.reproduction.verdict is Verdict.DETERMINISTIC
    yield "Runs", None if is_steady else prose(ran.get("runs"))
    yield "Report", prose(ran.get("report"))
    if diagnosis.suspects:
        yield from _first_suspect(diagnosis)
    elif runs.nothing_ran(diagnosis):
        yield "Suspects", "None, since nothing ran."
    else:
        yield "Suspects", "Nothing in this repository's code matches the input."
    for advice in [each for each in found.advice if each.failure == found.failure][:1]:
        yield "Found", lines(*map(triage.finding, advice.findings))
    if isinstance(diagnosis, DiagnosisWithLogs):
        yield "In the logs", history.in_brief(diagnosis.logs)
    if account:
        yield "Fix, not tried", triage.proposal(account.fix) if account.fix else None
        yield "Question", prose(account.question)
    # The first may cast doubt on the answer, as when the trace is from another version of the code.
    yield "Note", sentences(diagnosis.notes[:_NOTES_FIRST])
    if account and (account.changes or account.refusal):
        yield "Next", step(account.next_step, account.command)
    elif found.technique:
        yield "Next", triage.technique(found.technique)


def _first_suspect(diagnosis: Diagnosis) -> Iterator[Row]:
    """Under the headline it would be taken for that failure's, so the page says when it is another's."""
    suspect, shown = diagnosis.suspects[0], [failure for _, failure in wording.causes_in_order(diagnosis)]
    other = None
    if at := failure_of(suspect, shown):
        yield "Failed at", code(wording.place(shown[0]))
        other = "It is in the trace of another failure, ", code(shortened(shown[at].headline(), 200))
    yield "First suspect", (in_brief(suspect), lines(other))


def _timeline(diagnosis: Diagnosis, view: View) -> Iterator[Content]:
    yield titled("The way to the error", failures.lead_failure(diagnosis, view))
    yield titled("Reproduction", history.reproduction(diagnosis, view))
    if isinstance(diagnosis, DiagnosisWithLogs):
        yield titled("In the logs", history.in_the_logs(diagnosis.logs))


def _search(diagnosis: Diagnosis) -> Content:
    search, budget, suspects = diagnosis.search, diagnosis.budget, diagnosis.suspects
    has_trace = any(failure.frames for failure in diagnosis.failures)
    functions = [each for each in suspects if each.symbol]
    files = counted(len({each.path for each in functions}), "file")
    quoted = f"{sum(bool(each.code) for each in suspects)} of {counted(len(suspects), 'suspect')}"
    return facts(
        [
            ("Stack", f"{counted(search.frames, 'frame')} in the repository" if has_trace else "no stack trace"),
            ("Matched", counted(search.matched, "place")),
            ("Listed", f"{counted(len(functions), 'function')} in {files}" if functions else None),
            ("Telling terms", joined(map(code, search.terms), ", ")),
            ("Large codebase", prose(search.large_codebase)),
            ("Quoted", f"{quoted}, in about {budget.used:,} of {budget.limit:,} tokens" if suspects else None),
        ]
    )
