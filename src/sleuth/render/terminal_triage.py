"""The parts of the terminal report that come from triage."""

from collections.abc import Iterator

from sleuth.phrasing import counted
from sleuth.render import wording
from sleuth.render.screen import Block, Fit, Line, Need, diff_lines, labelled, line
from sleuth.triage.model import Advice, FailureClass, Severity
from sleuth.triage.regression.model import Change, Mode, TestFailure
from sleuth.workflows.diagnosis import Diagnosis


def change_blocks(account: TestFailure | None) -> Iterator[Block]:
    if account is None:
        return
    if account.refusal:
        yield Block([labelled("test", f"{account.refusal}. {account.hypothesis}")])
        return
    mode = "no usual failure mode" if account.mode is Mode.UNCLASSIFIED else account.mode.replace("-", " ")
    searched = f"no relevant change in {account.window}" if account.window else "no history to compare with"
    others = counted(len(account.changes) - 1, "other change")
    rivals = [f"{others} nearby"] if len(account.changes) > 1 else []
    facts = [mode, f"{account.confidence} confidence", *(rivals if account.changes else [searched])]
    yield Block([labelled("test", "  ·  ".join(facts))], Need.ALWAYS if account.changes else Need.MEDIUM)
    for number, change in enumerate(account.changes):
        if number == 0:
            yield Block([_change_title(change), *diff_lines(change.removed[:1], change.added[:1])])
            yield Block([line((f"   {change.reason}", "dim"))], Need.LOW)
        else:
            lines = [
                _change_title(change),
                *diff_lines(change.removed, change.added),
                line((f"   {change.reason}", "dim")),
            ]
            yield Block(lines, Need.FULL_ONLY, "change")
    yield Block([labelled("hypothesis", account.hypothesis)], Need.FULL_ONLY)
    if account.fix:
        yield Block(
            [labelled("fix", f"{account.fix.path}:{account.fix.line}: {account.fix.change} (not tried)", "cyan")]
        )
        yield Block([line((f"   {account.fix.why_minimal}", "dim"))], Need.FULL_ONLY)
    if account.question:
        yield Block([labelled("ask", account.question, "cyan")])
    if account.bug_report:
        lines = [
            labelled("draft bug report", ""),
            *(line(f"   {each}", hang=5) for each in account.bug_report.split("\n")),
        ]
        yield Block(lines, Need.FULL_ONLY, "draft bug report")


def _change_title(change: Change) -> Line:
    when = f'in {change.commit[:7]} "{change.subject}"' if change.commit else "and not yet committed"
    return line((f"   {change.path}:{change.start}", "bold"), f"  changed {when}", fit=Fit.CUT)


def triage_blocks(diagnosis: Diagnosis) -> Iterator[Block]:
    triage = diagnosis.triage
    urgent = triage.severity in (Severity.SEV1, Severity.SEV2)
    severity = labelled(
        str(triage.severity), f"{triage.severity_reason}. {triage.escalation}", "red" if urgent else "bold"
    )
    yield Block(
        [severity], Need.ALWAYS if urgent else Need.MEDIUM if triage.severity is Severity.SEV4 else Need.FULL_ONLY
    )
    for compound in triage.compounds:
        yield Block([labelled(compound.shape.replace("-", " "), f"{compound.reason}. {compound.action}")], Need.HIGH)
    # The headline already shows the evidence for a failure's class; a report's has to be quoted.
    quoted = Need.FULL_ONLY if diagnosis.failures else Need.MEDIUM
    for number, signal in enumerate(triage.signals):
        yield Block([labelled("for", wording.signal_text(signal))], quoted if number < 2 else Need.FULL_ONLY, "signal")
    for number, signal in enumerate(triage.against):
        label = "hint" if triage.class_ is FailureClass.UNCLASSIFIED else "against"
        text = f"{wording.signal_text(signal)} ({wording.class_name(signal.class_)})"
        yield Block([labelled(label, text)], Need.FULL_ONLY if number else quoted, "signal")
    facts = [
        *([f"category {triage.category}"] if triage.category else []),
        *([f"runner-up {wording.class_name(triage.runner_up)}"] if triage.runner_up else []),
    ]
    if facts:
        yield Block([labelled("class", "  ·  ".join([wording.class_name(triage.class_), *facts]))], Need.FULL_ONLY)
    if triage.missing_evidence:
        yield Block([labelled("missing", "; ".join(triage.missing_evidence))], max(quoted, Need.LOW))
    for handoff in triage.handoffs:
        need = Need.HIGH if urgent or triage.class_ is FailureClass.SECURITY else Need.LOW
        yield Block([labelled("call", f"{handoff.to}, {handoff.when}. {handoff.step}", "cyan")], need, "hand-off")


def advice_blocks(diagnosis: Diagnosis) -> Iterator[Block]:
    has_fix = bool(diagnosis.test_failure and diagnosis.test_failure.fix)
    for number, advice in enumerate(
        sorted(diagnosis.triage.advice, key=lambda each: each.failure != diagnosis.triage.failure)
    ):
        if number or advice.failure != diagnosis.triage.failure:
            yield Block(
                [labelled("on", advice.quote), *(each for each, _ in _advice(advice, has_fix))], Need.FULL_ONLY, "hint"
            )
        else:
            yield from (Block([each], need, "hint") for each, need in _advice(advice, has_fix))


def _advice(advice: Advice, has_fix: bool) -> Iterator[tuple[Line, Need]]:
    """What the repository shows is worth more than what is true of every such error."""
    yield labelled("help", advice.cause, "cyan"), Need.LOW if advice.findings or has_fix else Need.HIGH
    for number, finding in enumerate(advice.findings):
        where = f" ({finding.path}:{finding.line})" if finding.line and f"{finding.path}" not in finding.text else ""
        yield (
            labelled("help", finding.text.removesuffix(".") + where if where else finding.text, "cyan"),
            Need.MEDIUM if number else Need.ALWAYS,
        )
    yield labelled("check", advice.check, "cyan"), Need.FULL_ONLY if advice.findings or has_fix else Need.MEDIUM
    yield labelled("fix", advice.fix, "cyan"), Need.FULL_ONLY if has_fix else Need.LOW
    yield labelled("prevent", advice.prevention, "cyan"), Need.FULL_ONLY


def next_blocks(diagnosis: Diagnosis) -> Iterator[Block]:
    account, technique = diagnosis.test_failure, diagnosis.triage.technique
    own_step = account is not None and (bool(account.changes) or account.refusal is not None)
    if technique:
        text = f"{technique.action} ({technique.name}, {technique.cost})"
        lines = _step("technique" if own_step else "next", text, technique.template or technique.command)
        yield Block(lines, Need.FULL_ONLY if own_step else Need.ALWAYS)
        if technique.template:
            meanwhile = f" Until then: {technique.command}" if technique.command else ""
            row = line((f"      {wording.to_fill_in(technique.template)}{meanwhile}", "dim"), fit=Fit.KEEP)
            yield Block([row], Need.FULL_ONLY if own_step else Need.HIGH)
    if account:
        lines = _step("next" if own_step else "then", account.next_step, account.command)
        yield Block(lines, Need.ALWAYS if own_step else Need.FULL_ONLY)
    shown = account.command if account and own_step else technique.command if technique else None
    for number, each in enumerate(each for each in diagnosis.triage.experiments if each.command != shown):
        yield Block(_step("or", each.action, each.command), Need.LOW if number else Need.MEDIUM, "experiment")


def _step(label: str, text: str, command: str | None) -> list[Line]:
    return [labelled(label, text, "cyan"), *([line((f"      {command}", "bold"), fit=Fit.KEEP)] if command else [])]
