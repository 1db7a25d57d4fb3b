"""The parts of the Markdown report that come from triage."""

from collections.abc import Iterator

from sleuth.phrasing import counted
from sleuth.render import wording
from sleuth.render.markup import code, facts, fenced, text
from sleuth.triage.model import Advice, Signal
from sleuth.triage.regression.model import TestFailure
from sleuth.workflows.diagnosis import Diagnosis


def triage_section(diagnosis: Diagnosis) -> Iterator[str]:
    triage = diagnosis.triage
    if triage.technique is None:
        return
    yield facts(
        [
            ("Class", f"{wording.class_name(triage.class_)}, {wording.level_name(triage.level)}"),
            *(("For", _signal(each)) for each in triage.signals),
            *(("Against", f"{_signal(each)} ({wording.class_name(each.class_)})") for each in triage.against),
            ("Runner-up", triage.runner_up and wording.class_name(triage.runner_up)),
            ("Category", triage.category),
            ("Severity", text(f"{triage.severity}: {triage.severity_reason}. {triage.escalation}")),
            *(
                (each.shape.replace("-", " ").capitalize(), text(f"{each.reason}. {each.action}"))
                for each in triage.compounds
            ),
            ("Evidence still missing", text("; ".join(triage.missing_evidence))),
            *(("Call", text(f"{each.to}, {each.when}. {each.step}")) for each in triage.handoffs),
            ("Technique", f"{triage.technique.name} ({triage.technique.cost}). {triage.technique.action}"),
        ]
    )
    if template := triage.technique.template:
        yield fenced(template, "sh")
        yield wording.to_fill_in(template) + " Until then:" * bool(triage.technique.command)
    if triage.technique.command:
        yield fenced(triage.technique.command, "sh")
    for each in triage.experiments:
        if each.command and each.command != triage.technique.command:
            yield f"Or {each.name} ({each.cost}). {each.action}"
            yield fenced(each.command, "sh")
    for advice in triage.advice:
        yield from _advice(advice)


def test_section(account: TestFailure | None) -> Iterator[str]:
    if account is None:
        return
    fix = account.fix
    yield facts(
        [
            ("Refused", account.refusal and code(account.refusal)),
            ("Mode", None if account.refusal else f"{account.mode}, {account.confidence} confidence"),
            ("Examined", text(account.window or "")),
            ("Reason" if account.refusal else "Hypothesis", text(account.hypothesis)),
            ("Proposed fix, not tried", f"{code(f'{fix.path}:{fix.line}')}: {text(fix.change)}" if fix else None),
            ("Why minimal", fix.why_minimal if fix else None),
            ("Question", text(account.question or "")),
            ("Verification", f"{code(account.rerun)} should pass" if account.rerun and fix else None),
            ("Next", account.next_step),
        ]
    )
    if account.command:
        yield fenced(account.command, "sh")
    for change in account.changes:
        when = f"{change.commit[:7]} {code(change.subject or '')}" if change.commit else "uncommitted"
        more = f" ({counted(change.omitted_lines, 'more line')})" if change.omitted_lines else ""
        yield f"{code(f'{change.path}:{change.start}')}, {when}: {text(change.reason)}{more}"
        if lines := [*(f"-{each}" for each in change.removed), *(f"+{each}" for each in change.added)]:
            yield fenced("\n".join(lines), "diff")
    if account.bug_report:
        yield "### Draft bug report"
        yield fenced(account.bug_report)


def _advice(advice: Advice) -> Iterator[str]:
    yield f"### Known error {code(advice.pattern)}"
    yield facts(
        [
            ("Matched", code(advice.quote)),
            ("Cause", text(advice.cause)),
            *(("Found", text(each.text)) for each in advice.findings),
            ("First check", text(advice.check)),
            ("Command", advice.command and code(advice.command)),
            ("Fix", text(advice.fix)),
            ("Prevention", text(advice.prevention)),
        ]
    )


def _signal(signal: Signal) -> str:
    return f"{code(signal.quote)}: {text(signal.meaning)}"
