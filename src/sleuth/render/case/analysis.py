"""The root-cause analysis and the text of a pull request. What only a person can supply is left as a question."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sleuth.case.entries import EXPLAINED, GONE, GUARDED, Applied, Check, Topic
from sleuth.case.ladder import ROOT_CAUSE, VERIFIED_FIX, Proof
from sleuth.case.memory.quotations import printed_in
from sleuth.case.model import Card, CaseReport
from sleuth.case.verdicts import Verdict
from sleuth.phrasing import counted, listed, shortened
from sleuth.render.case.reasoning import WHYS, chain, interventions, noted, open_questions
from sleuth.render.case.wording import consent_sentence, fix_sentence, frequency, guard_sentence
from sleuth.render.markup import code, facts, fenced, text
from sleuth.render.wording import level_name
from sleuth.triage.severity import UNSTATED

_UNKNOWN = "*Not known yet.*"
_OF_A_RUN = re.compile(r"its? [a-z]")


def render_analysis(report: CaseReport) -> str:
    parts = (
        f"# Root-cause analysis: {text(report.name)}",
        *("## Summary", *_summary(report)),
        *("## Impact and frequency", _impact(report)),
        *("## Investigation", _investigation(report)),
        *("## Five whys", _five_whys(report)),
        *("## Root cause", *_cause(report)),
        *("## Confounds beaten", _bullets(_confounds(report)) or "No rival explanation has been ruled out."),
        *("## Fix", _bullets(_fix(report)), _diff(report)),
        *("## Prevention", _bullets(_prevention(report)) or _UNKNOWN),
        *("## Open questions", _bullets(_questions(report)) or "None."),
        *(("## Misfires", _bullets(misfires)) if (misfires := noted(report, Topic.MISFIRE, text)) else ()),
    )
    return "\n\n".join(filter(None, parts))


def render_pull_request(report: CaseReport) -> str:
    parts = (
        f"# Fix: {text(shortened(_subject(report), 70))}",
        facts([("Failure", _failure(report)), ("Reproduction", _reproduction(report))]),
        *("## Cause", *_cause(report)),
        *(("## Ruled out", _bullets(confounds)) if (confounds := list(_confounds(report))) else ()),
        *("## Fix", _bullets(_fix(report))),
        _bullets(f"The {each.gate} gate was skipped: {text(each.reason)}" for each in report.skipped_gates),
    )
    return "\n\n".join(filter(None, parts))


def _subject(report: CaseReport) -> str:
    """The user's own words, unless they are a paste."""
    said = (report.symptom or "").strip()
    if said and "\n" not in said:
        return re.split(r"(?<=\w\w\w)\. (?=[A-Z])", said, maxsplit=1)[0].removesuffix(".")
    return printed_in(report.headline) or report.headline


def _bullets(items: Iterator[str] | list[str]) -> str:
    return "\n".join(f"- {each}" for each in items)


def _failure(report: CaseReport) -> str:
    """A failure without a trace has Sleuth's own sentence for a headline, of which only the end is a quotation."""
    loop = report.reproduction
    if not (loop and _OF_A_RUN.match(report.headline) and report.headline == shortened(loop.symptom, 300)):
        return code(report.headline)
    said, _, quotation = report.headline.partition(": ")
    said = re.sub(r"^it(s?)", lambda found: "The command's" if found[1] else "The command", said)
    said = said.replace("--passes-if", "the pattern of a good run").replace("--fails-if", "the pattern of a bad run")
    return f"{text(said)}: {code(quotation)}" if quotation else text(said)


def _reproduction(report: CaseReport) -> str | None:
    """With options of Sleuth's, it is a command only behind `run`."""
    line = report.reproduction.command if report.reproduction else None
    return line and code(f"sleuth run {line}" if line.startswith(("--", "'--")) else line)


def _summary(report: CaseReport) -> Iterator[str]:
    origin = report.origin
    is_intervention = report.level == ROOT_CAUSE and report.cause is not None and not report.cause.hypotheses
    basis = re.sub(r"^[^;]*", "shown by changing one thing", report.basis) if is_intervention else report.basis
    yield facts(
        [
            ("Error", _failure(report)),
            ("Location", code(f"{origin.path}:{origin.line}") if origin else None),
            ("Class", report.class_),
            ("Confidence", f"{level_name(report.level)} ({text(basis)})"),
            ("Reproduction", _reproduction(report)),
            ("Environment", text(report.environment)),
        ]
    )
    yield f"As it was reported:\n\n{fenced(report.symptom.rstrip())}" if report.symptom else ""


def _impact(report: CaseReport) -> str:
    severity = (report.severity or "").replace(f": {UNSTATED}", ", the default, since none was given")
    return facts(
        [
            ("Severity", text(severity)),
            ("Frequency", text(frequency(report))),
            ("Impact", "; ".join(noted(report, Topic.IMPACT, text)) or _UNKNOWN),
        ]
    )


def _investigation(report: CaseReport) -> str:
    steps = (
        f"{each.entry}. {text(each.text)} ({each.time[:16].replace('T', ' ')}, level {each.level})"
        for each in report.timeline
    )
    skips = (
        f"**The {each.gate} gate was skipped:** {text(each.reason)} "
        f"It would have stopped at: {text('; '.join(each.problems))}."
        for each in report.skipped_gates
    )
    return "\n\n".join(("\n".join(steps), *skips))


def _answers(report: CaseReport) -> list[str]:
    """Those that runs gave, then those that a person wrote down."""
    where = f" at {code(f'{report.origin.path}:{report.origin.line}')}" if report.origin else ""
    found = [f"{_failure(report)}{where}."]
    found += (f"{text(each.mechanism)} ({_cited(each)})" for each in chain(report))
    found += (f"{text(each.summary)} {_intervention(each)}" for each in interventions(report))
    return found + [f"{each} (noted, not tested)" for each in noted(report, Topic.WHY, text)]


def _five_whys(report: CaseReport) -> str:
    answers = _answers(report)
    questions = (WHYS[0], *["Why?"] * (len(answers) - 1), *WHYS[len(answers) :])
    rows = zip(questions, (*answers, *[_UNKNOWN] * len(WHYS)), strict=False)
    return "\n".join(f"{number}. **{question}** {answer}" for number, (question, answer) in enumerate(rows, 1))


def _questions(report: CaseReport) -> Iterator[str]:
    first, last = len(_answers(report)) + 1, len(WHYS)
    yield from open_questions(report, last, text)
    if first <= last:
        which = "The last why has" if first == last else f"Whys {first} to {last} have"
        yield f"{which} no answer. {code(f'sleuth case note {report.name} --as why TEXT')} records the next."


def _intervention(applied: Applied) -> str:
    return f"{text(applied.intervention or '')} ({code(f'sleuth {applied.technique}')}, {counted(applied.runs, 'run')})"


def _cited(card: Card) -> str:
    return f"{text(card.name)}, {card.verdict} in runs {listed(list(map(code, card.runs)), 4)}"


def _explained(report: CaseReport, sentence: str) -> str:
    """An observation's name means something only to whoever wrote the plan."""
    meanings = {code(each.name): code(each.meaning) for each in report.observations if each.tag != each.name}
    return re.sub(r"`[^`]++`", lambda at: f"{at[0]} ({meanings[at[0]]})" if at[0] in meanings else at[0], sentence)


def _cause(report: CaseReport) -> Iterator[str]:
    cause = report.cause
    if cause is None and report.fix:
        yield "No experiment confirmed a cause. The fix is verified, which shows what cures the failure, and not why."
        return
    if cause is None:
        leads = _bullets(_leads(report))
        yield f"Not established. These are only leads:\n\n{leads}" if leads else "Not established."
        return
    if cause.proof is Proof.INTERVENTION:
        applied = interventions(report)[-1]
        yield text(cause.text)
        yield f"{_intervention(applied)} That shows what brings the failure on, but not how."
        if applied.technique == "bisect" and applied.details:
            yield "The edits that brought the failure:\n\n" + fenced("\n".join(applied.details), "diff")
        elif unnamed := [code(each) for each in applied.details if each not in cause.text]:
            yield f"It also needs these to run before it: {listed(unnamed, len(unnamed))}."
    for card in chain(report)[-1:]:
        yield f"{text(card.mechanism)} ({_cited(card)})"
        seen = (each for each in card.evidence if each.present)
        yield _bullets(
            f"{_explained(report, code(each.observation))} was seen in run {code(each.run)}: {code(each.text)}"
            for each in seen
        )
        yield "This would have made it wrong:\n\n" + _bullets(list(map(text, cause.wrong_if)))


def _leads(report: CaseReport) -> Iterator[str]:
    for card in (each for each in report.hypotheses if each.verdict is Verdict.CONFIRMED):
        yield f"{text(card.mechanism)} ({_cited(card)})"
    found = {each.technique: each.summary for each in report.techniques if each.is_this_failure and each.localizes}
    yield from map(text, found.values())
    for each in report.suspects[:3]:
        within = f", in {code(each.symbol)}" if each.symbol else ""
        yield f"{code(f'{each.path}:{each.line}')}{within}, a {text(each.confidence)} suspect"


def _confounds(report: CaseReport) -> Iterator[str]:
    for card in (each for each in report.hypotheses if each.verdict is Verdict.FALSIFIED):
        yield f"**Not so:** {text(card.mechanism)} ({_cited(card)}) {_explained(report, text(card.reason or ''))}."
    yield from (f"**Ruled out beforehand, not tested:** {text(each)}" for each in report.ruled_out)


def _fix(report: CaseReport) -> Iterator[str]:
    fix, said = report.fix, noted(report, Topic.FIX, text)
    yield from said or ([f"**What:** {_UNKNOWN}"] if report.closed and not fix else [])
    if fix:
        yield f"**What:** {text(fix_sentence(fix))}"
        yield f"**Proof:** {text(fix.proof.removeprefix('Verified: '))}"
        yield from () if report.cleanup else [f"**Regression test:** {text(guard_sentence(fix))}"]
        yield from (f"**Accepted as a wrong test:** {consent_sentence(each, text, code)}" for each in fix.accepted)
        yield from (f"**Warning:** {text(each)}" for each in fix.warnings)
        yield from [f"**Changed since:** {text(listed(fix.changed_since))}"] if fix.changed_since else ()
    else:
        rises = [now.entry for then, now in pairwise(report.timeline) if then.level < now.level == VERIFIED_FIX]
        lost = f"The fix that was verified in step {rises[-1]} was set aside by a later step." if rises else None
        yield lost or "No fix is verified against the reproduction."
    # A check that is met says again what the proof and the cause have said.
    repeated = (EXPLAINED, GONE) if fix else (EXPLAINED,)
    yield from (_check(each) for each in report.cleanup if not (each.is_met and each.item in repeated))


def _check(check: Check) -> str:
    answer = "**no**; " if not check.is_met else "" if check.item == GUARDED else "yes; "
    return f"**{text(check.item.capitalize())}:** {answer}{text(check.detail)}"


def _diff(report: CaseReport) -> str:
    return fenced(report.fix.diff.rstrip("\n"), "diff") if report.fix and report.fix.diff else ""


def _prevention(report: CaseReport) -> list[str]:
    test = report.fix.regression_test if report.fix else None
    return [
        *noted(report, Topic.PREVENTION, text),
        *([f"If the bug comes back, {text(test)} will fail."] if test else []),
        *(f"Usual advice for this error: {text(each)}" for each in report.prevention),
        *([text(report.next.action)] if report.closed and report.next else []),
    ]
