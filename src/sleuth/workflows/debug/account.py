"""An investigation as its report, and the files that it leaves beside each case."""

import re
from collections.abc import Callable, Iterator
from dataclasses import fields, replace

from sleuth.case.entries import Diagnosed, Noted, Reclassified, Topic
from sleuth.case.ladder import ROOT_CAUSE
from sleuth.failure.redaction import rewritten
from sleuth.phrasing import counted, listed
from sleuth.repair.options import FixReport
from sleuth.repair.verification.model import Verification
from sleuth.techniques.bisect.model import Bisection
from sleuth.techniques.environment.model import EnvReport
from sleuth.techniques.flaky.model import Cause, FlakyReport
from sleuth.techniques.report import INTERRUPTED, Step
from sleuth.triage.shell import as_path, command
from sleuth.trials.lab import Ending
from sleuth.trials.model import Verdict
from sleuth.workflows.case.planning import drafted
from sleuth.workflows.debug.facts import cause_sentence, confirming, evidence_of, lead_sentence, ruled_out
from sleuth.workflows.debug.hypotheses import Hypotheses
from sleuth.workflows.debug.inquiry import Inquiry
from sleuth.workflows.debug.investigation import Investigation
from sleuth.workflows.debug.model import DebugReport, Finding, Result
from sleuth.workflows.debug.questions import question_of
from sleuth.workflows.debug.reproducing import is_hang, without_a_verdict
from sleuth.workflows.diagnosis import RunReport

_DEFAULT_SUSPECTS = 5
_NO_CLAIMS = (Cause.UNKNOWN, Cause.DETERMINISTIC, Cause.NOT_OBSERVED)
_OF_VARIABLES = {"TZ": Cause.TIMEZONE, "PYTHONHASHSEED": Cause.HASH_SEED, "LANG": Cause.LOCALE, "LC": Cause.LOCALE}


def account_of(work: Investigation, again: Callable[[Ending], str | None]) -> DebugReport:
    """`again` gives the shell line that resumes it."""
    steps = [step for each in work.inquiries for step in each.taken]
    is_starved = any(each.result is Result.UNFINISHED for each in steps) and work.ending is Ending.FINISHED
    findings = [_finding(each, is_cut=is_starved or work.ending is not Ending.FINISHED) for each in work.inquiries]
    is_settled = all(e.level > ROOT_CAUSE or (e.level == ROOT_CAUSE and not _is_cut(e, "fix")) for e in findings)
    ending = Ending.OUT_OF_TIME if is_starved and not is_settled else work.ending
    lacking = [at for at, each in enumerate(findings) if not each.options]
    if ending is not Ending.FINISHED and lacking:
        action = f"The case {findings[lacking[-1]].case} is kept. Run it again to go on"
        action += ", with more --time-budget." if ending is Ending.OUT_OF_TIME else "."
        findings[lacking[-1]] = replace(findings[lacking[-1]], next=Step(action, again(ending)))
    first, inquiry = findings[0], work.inquiries[0]
    run, redactor = inquiry.reproduced.report, inquiry.folder.redactor
    inherited = {each.name: getattr(run, each.name) for each in fields(RunReport)}
    inherited |= {
        "suspects": first.suspects,
        "notes": tuple(dict.fromkeys(map(inquiry.folder.safe, _notes(work)))),
        "redacted": run.redacted | redactor.counts,
        "exit_status": INTERRUPTED if ending is Ending.INTERRUPTED else int(first.level < ROOT_CAUSE),
    }
    report = DebugReport(
        **inherited,
        case=first.case,
        level=first.level,
        summary=first.summary,
        culprit=first.culprit,
        cause=first.cause,
        polluters=first.polluters,
        variables=first.variables,
        options=first.options,
        next=first.next,
        findings=tuple(findings),
        runs=work.stepper.extra_runs + sum(each.runs for each in steps if not each.reused),
        seconds=round(work.stepper.seconds, 2),
        ending=ending,
    )
    for each in (each.folder.redactor for each in work.inquiries if each.folder.redactor.remembered):
        report = rewritten(report, each.recall)
    return report


def _is_cut(finding: Finding, name: str) -> bool:
    return any(each.name == name and each.result is Result.UNFINISHED for each in finding.steps)


def _finding(inquiry: Inquiry, *, is_cut: bool) -> Finding:
    folder, run, steps = inquiry.folder, inquiry.reproduced.report, confirming(inquiry)
    bisection = inquiry.result("bisect", Bisection) if "bisect" in steps else None
    flaky, fixes = inquiry.result("flaky", FlakyReport), inquiry.result("fix", FixReport)
    flipped = inquiry.result("env", EnvReport) if "env" in steps else None
    variables = [flip.name for each in flipped.causes if each.confirmed for flip in each.variables] if flipped else []
    level, failure = inquiry.level, inquiry.failure
    # Until the steps are done, there is nothing that only a person could answer.
    is_ripe = not is_cut or bool(fixes and fixes.options)
    question = folder.safe(question_of(inquiry)) if level < ROOT_CAUSE and is_ripe else None
    plan = _plan(inquiry) if level < ROOT_CAUSE else None
    if question and all(each.text != question for each in folder.read().all(Noted)):
        folder.journal.append(Noted(text=question, topic=Topic.QUESTION, source="sleuth debug"))
    return Finding(
        case=folder.name,
        level=level,
        symptom=failure.headline() if failure and not inquiry.recipe.slower_than else _symptom(inquiry),
        test=run.reproduction.test,
        summary=_summary(inquiry),
        evidence=tuple(evidence_of(inquiry)),
        ruled_out=tuple(ruled_out(inquiry)),
        culprit=bisection.culprit if bisection else None,
        cause=_cause(flaky, "flaky" in steps, variables),
        polluters=flaky.polluters if flaky and "flaky" in steps else (),
        variables=tuple(variables),
        suspects=run.suspects[: inquiry.options.diagnosis.top or _DEFAULT_SUSPECTS],
        options=fixes.options if fixes else (),
        question=question,
        waiting=proposed.waiting if (proposed := inquiry.result("hypotheses", Hypotheses)) else (),
        plan=plan,
        analysis=folder.write_analysis(inquiry.options.write_up),
        steps=tuple(inquiry.taken),
        next=_next(inquiry, plan),
    )


def _symptom(inquiry: Inquiry) -> str:
    """Of a command that has come to pass, it is the case's failure that the level speaks of."""
    earlier = inquiry.folder.read().last(Diagnosed) if _is_over(inquiry) else None
    return earlier.headline if earlier else inquiry.reproduced.report.reproduction.symptom


def _is_over(inquiry: Inquiry) -> bool:
    return inquiry.has_healed or "verify" in inquiry.results


def _cause(flaky: FlakyReport | None, is_confirmed: bool, variables: list[str]) -> Cause | None:
    if flaky and is_confirmed:
        return flaky.cause
    named = {_OF_VARIABLES.get(each.partition("_")[0] if each.startswith("LC_") else each) for each in variables}
    if len(named) == 1 and None not in named:
        return named.pop()
    return None if flaky is None else flaky.cause if flaky.cause in _NO_CLAIMS else Cause.UNKNOWN


def _summary(inquiry: Inquiry) -> str:
    if proof := inquiry.result("verify", Verification):
        return proof.summary if proof.is_answer else f"The command passes, but no fix is proved. {proof.summary}"
    if inquiry.has_healed:
        then = f" Then: {sentence}" if (sentence := cause_sentence(inquiry)) else ""
        runs = counted(inquiry.reproduced.report.reproduction.runs, "run")
        return f"It passes now, in {runs}, with the code as it was when it failed.{then}"
    if sentence := cause_sentence(inquiry):
        return sentence
    found, flaky = inquiry.reproduced.report.reproduction, inquiry.result("flaky", FlakyReport)
    if inquiry.folder.read().is_reproduced:
        return lead_sentence(inquiry)
    if (elsewhere := inquiry.failing_elsewhere) and not found.failed:
        return f"It passes as given. {elsewhere.summary}"
    if found.failed and found.report:
        return f"The command fails, but not as the report says: {found.report.reason}."
    if found.verdict is Verdict.PASSED:
        return flaky.summary if flaky and flaky.rate.runs else f"It passed in {counted(found.runs, 'run')}."
    has_stack = is_hang(found) and inquiry.failure is not None and bool(inquiry.reproduced.report.suspects)
    return without_a_verdict(found) + " The suspects come from its stack at that moment." * has_stack


def _plan(inquiry: Inquiry) -> str | None:
    if (proposed := inquiry.result("hypotheses", Hypotheses)) and proposed.waiting:
        return proposed.plan
    is_open = inquiry.folder.read().is_reproduced and not _is_over(inquiry)
    return inquiry.folder.shown_path(drafted(inquiry.folder)) if is_open else None


def _next(inquiry: Inquiry, plan: str | None) -> Step | None:
    folder, fixes, flaky = inquiry.folder, inquiry.result("fix", FixReport), inquiry.result("flaky", FlakyReport)
    own = (*folder.repository.option(), folder.name)
    if proof := inquiry.result("verify", Verification):
        return proof.next
    if inquiry.has_healed:
        return None
    if fixes and fixes.options and fixes.next:
        doubt = "Read it, and apply it if it says what the code should do."
        action = re.sub(r"^Apply [^.]*+\.", doubt, fixes.next.action)
        return fixes.next if inquiry.level > ROOT_CAUSE else replace(fixes.next, action=action)
    if (proposed := inquiry.result("hypotheses", Hypotheses)) and proposed.waiting:
        return proposed.next
    verify = command("sleuth", "verify", *own[:-1], "--case", folder.name)
    if plan:
        action = "Fill in the draft plan and freeze it. Or fix it by hand, and run `sleuth debug` again."
        return Step(action, command("sleuth", "case", "plan", *own, as_path(plan)))
    if flaky and flaky.next and (flaky.confirmed or not folder.read().is_reproduced):
        return flaky.next
    if (flipped := inquiry.result("env", EnvReport)) and flipped.causes and "bisect" not in confirming(inquiry):
        return Step(
            "Set the variable as where it passes, or make the code hold for both.", flipped.causes[0].passing_command
        )
    return Step("Fix the cause, and prove it.", verify) if inquiry.has_cause else None


def _notes(work: Investigation) -> Iterator[str]:
    if work.left:
        yield f"Neither explained nor investigated: {listed([each.test or each.headline() for each in work.left])}."
    for inquiry in work.inquiries:
        yield from inquiry.notes
        if "env" in inquiry.results and (inquiry.options.env or not inquiry.has_cause):
            yield from _own(inquiry, "env")
        turns = inquiry.folder.read().since_the_reproduction(Reclassified)
        yield from (f"Reclassified as {each.failure_class}: {each.reason}." for each in turns)
        if proposed := inquiry.result("hypotheses", Hypotheses):
            yield from proposed.notes
        yield from (f"{e.name} could not be done. {e.summary}" for e in inquiry.taken if e.result is Result.REFUSED)
    if reused := [step.name for each in work.inquiries for step in each.taken if step.reused]:
        yield f"Nothing has changed, so {listed([*dict.fromkeys(reused)], 9)} did not run again. --fresh repeats all."
    if replayed := sum(step.replayed for each in work.inquiries for step in each.taken):
        yield f"{counted(replayed, 'trial')} of an unfinished step did not run again."
    for inquiry in work.inquiries:
        yield from filter(None, [inquiry.stop_reason])
        bisection = inquiry.result("bisect", Bisection)
        yield from _own(inquiry, "fix") if "fix" in inquiry.results else ()
        if bisection and inquiry.is_otherwise_in_a_copy:
            yield from (each for each in bisection.notes if each.startswith("A scratch tree"))
        elif bisection and bisection.hunks:
            yield from _own(inquiry, "bisect")
    # They are about the ranking, which a confirmed cause has overtaken.
    if not work.inquiries[0].has_cause:
        yield from work.inquiries[0].reproduced.report.notes


def _own(inquiry: Inquiry, name: str) -> Iterator[str]:
    """A bisection's remark on other failing tests is answered by the parting."""
    notes = inquiry.results[name].notes
    return (each for each in notes if not each.startswith("Recorded in") and "Only the first was followed" not in each)
