"""The sections that come from triage: the class, the failed test and known errors."""

from collections.abc import Iterator

from sleuth.render import wording
from sleuth.render.html.builder import Content, el, prose
from sleuth.render.html.diffs import hunk
from sleuth.render.html.parts import (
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
    titled,
    verbatim,
)
from sleuth.render.view import View
from sleuth.triage.model import Advice, Finding, Signal, Technique, Triage
from sleuth.triage.regression.model import Change, Fix, TestFailure


def classification(triage: Triage) -> Content:
    if triage.technique is None:
        return None
    others = (each for each in triage.experiments if each.command != triage.technique.command)
    return facts(
        [
            ("Class", wording.class_name(triage.class_)),
            ("For", lines(*map(_signal, triage.signals))),
            ("Against", lines(*((_signal(e), f" ({wording.class_name(e.class_)})") for e in triage.against))),
            ("Runner-up", triage.runner_up and wording.class_name(triage.runner_up)),
            ("Category", triage.category),
            ("Severity", severity(triage)),
            *((e.shape.replace("-", " ").capitalize(), prose(f"{e.reason}. {e.action}")) for e in triage.compounds),
            ("Still missing", sentences(triage.missing_evidence)),
            *(("Call", prose(f"{each.to}, {each.when}. {each.step}")) for each in triage.handoffs),
            ("Technique", technique(triage.technique)),
            *(("Or", technique(each)) for each in others),
        ]
    )


def severity(triage: Triage) -> Content:
    return prose(f"{triage.severity}: {triage.severity_reason}. {triage.escalation}") if triage.severity else None


def technique(found: Technique) -> Content:
    said = prose(found.action), " ", muted(f"({found.name}, {found.cost})")
    hint = wording.to_fill_in(found.template) + " Until then:" * bool(found.command) if found.template else None
    return said, command(found.template), muted(hint), command(found.command)


def finding(found: Finding) -> Content:
    where = place(found.path, found.line) if found.path and found.path not in found.text else None
    return joined([prose(found.text), muted(where)])


def proposal(fix: Fix) -> Content:
    return place(fix.path, fix.line), ": ", prose(fix.change)


def known_error(advice: Advice) -> Content:
    rows = [
        ("Matched", code(advice.quote)),
        ("Cause", prose(advice.cause)),
        ("Found", finding(advice.findings[0]) if len(advice.findings) == 1 else bullets(map(finding, advice.findings))),
        ("First check", step(advice.check, advice.command)),
        ("Fix", prose(advice.fix)),
        ("Prevention", prose(advice.prevention)),
    ]
    return titled(code(advice.pattern), facts(rows))


def failed_test(account: TestFailure | None, view: View) -> Iterator[Content]:
    if account is None:
        return
    fix = account.fix
    yield facts(
        [
            ("Refused", code(account.refusal)),
            ("Mode", None if account.refusal else f"{account.mode}, {account.confidence} confidence"),
            ("Examined", prose(account.window)),
            ("Reason" if account.refusal else "Hypothesis", prose(account.hypothesis)),
            ("Fix, not tried", lines(proposal(fix), muted(prose(fix.why_minimal))) if fix else None),
            ("Question", prose(account.question)),
            ("Verification", (command(account.rerun), "should pass") if account.rerun and fix else None),
            ("Next", step(account.next_step, account.command)),
        ]
    )
    yield from map(_change, account.changes)
    yield fold("Draft bug report", verbatim(account.bug_report), is_open=view.full)


def _change(change: Change) -> Content:
    when = joined([code(change.commit[:7]), change.subject]) if change.commit else "not committed"
    head = el("div.head", place(change.path, change.start), " · ", when, el("span.reason", prose(change.reason)))
    return el("div.card", head, hunk(change.removed, change.added, change.omitted_lines))


def _signal(signal: Signal) -> Content:
    return code(signal.quote), ": ", prose(signal.meaning)
