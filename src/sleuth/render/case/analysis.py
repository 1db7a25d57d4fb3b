"""The root-cause analysis and the text of a pull request. What only a person can supply is left as a question."""

import re
from collections.abc import Iterator

from sleuth.case.entries import NO_PLACE, Applied, Topic
from sleuth.case.ladder import Proof
from sleuth.case.memory.quotations import printed_in
from sleuth.case.model import Card, CaseReport
from sleuth.case.verdicts import Verdict
from sleuth.phrasing import counted, listed, shortened
from sleuth.render.case.reasoning import WHYS, chain, interventions, noted, open_questions
from sleuth.render.case.wording import consent_sentence, fix_sentence, frequency, guard_sentence, quoted
from sleuth.render.markup import code, facts, fenced, text
from sleuth.render.wording import level_name

_UNKNOWN = "*A question for a person.*"


def render_analysis(report: CaseReport) -> str:
    parts = (
        f"# Root-cause analysis: {text(report.name)}",
        *("## Summary", *_summary(report)),
        *("## Impact and frequency", _impact(report)),
        *("## Investigation", _investigation(report)),
        *("## Five whys", _five_whys(report)),
        *("## Root cause", *_cause(report)),
        *("## Confounds beaten", _bullets(_confounds(report)) or "None."),
        *("## Fix", _bullets(_fix(report)), _diff(report)),
        *("## Prevention", _bullets(_prevention(report)) or _UNKNOWN),
        *("## Open questions", _bullets(open_questions(report, len(_answers(report)), text)) or "None."),
        *(("## Misfires", _bullets(misfires)) if (misfires := noted(report, Topic.MISFIRE, text)) else ()),
    )
    return "\n\n".join(filter(None, parts))


def render_pull_request(report: CaseReport) -> str:
    loop = report.reproduction
    parts = (
        f"# Fix: {text(shortened(_subject(report), 70))}",
        f"It failed with {code(report.headline)}" + (f", under {code(loop.command)}." if loop else "."),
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


def _summary(report: CaseReport) -> Iterator[str]:
    loop, origin = report.reproduction, report.origin
    yield facts(
        [
            ("Error", code(report.headline)),
            ("Location", code(f"{origin.path}:{origin.line}") if origin else None),
            ("Class", report.class_),
            ("Confidence", f"{level_name(report.level)}; {text(report.basis)}"),
            ("Reproduction", code(loop.command) if loop else None),
            ("Environment", text(report.environment)),
        ]
    )
    yield f"As it was reported:\n\n{fenced(report.symptom)}" if report.symptom else ""


def _impact(report: CaseReport) -> str:
    return facts(
        [
            ("Severity", report.severity and text(report.severity)),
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
    found = [f"{code(report.headline)}{where} ({text(frequency(report))})."]
    found += (f"{text(each.mechanism)} ({_cited(each)})" for each in chain(report))
    found += (f"{text(each.summary)} {_intervention(each)}" for each in interventions(report))
    return found + [f"{each} (noted, not tested)" for each in noted(report, Topic.WHY, text)]


def _five_whys(report: CaseReport) -> str:
    answers = _answers(report)
    questions = (WHYS[0], *["Why?"] * (len(answers) - 1), *WHYS[len(answers) :])
    rows = zip(questions, (*answers, *[_UNKNOWN] * len(WHYS)), strict=False)
    return "\n".join(f"{number}. **{question}** {answer}" for number, (question, answer) in enumerate(rows, 1))


def _intervention(applied: Applied) -> str:
    return f"{text(applied.intervention or '')} ({code(f'sleuth {applied.technique}')}, {counted(applied.runs, 'run')})"


def _cited(card: Card) -> str:
    return f"{text(card.name)}, {card.verdict} in runs {listed(list(map(code, card.runs)), 4)}"


def _cause(report: CaseReport) -> Iterator[str]:
    cause = report.cause
    if cause is None and report.fix:
        yield "No experiment confirmed one. The fix below is verified, which shows what cures it, and not why."
        return
    if cause is None:
        yield f"Not established. The case is at {level_name(report.level)}; {text(report.basis)}."
        return
    if cause.proof is Proof.INTERVENTION:
        applied = interventions(report)[-1]
        yield f"{text(cause.text)} This rests on an intervention, not on rival hypotheses: {_intervention(applied)}"
        yield fenced("\n".join(applied.details), "diff") if applied.details else ""
    for card in chain(report)[-1:]:
        yield f"{text(card.mechanism)} ({_cited(card)})"
        yield _bullets([code(quoted(each)) for each in card.evidence if each.present])
        yield "This would have made it wrong:\n\n" + _bullets(list(map(text, cause.wrong_if)))


def _confounds(report: CaseReport) -> Iterator[str]:
    for card in (each for each in report.hypotheses if each.verdict is Verdict.FALSIFIED):
        yield f"{text(card.mechanism)} ({_cited(card)}: {text(card.reason or '')})"
    yield from (f"{text(each)} (ruled out beforehand, not tested)" for each in report.ruled_out)


def _fix(report: CaseReport) -> Iterator[str]:
    fix = report.fix
    yield from noted(report, Topic.FIX, text) or ([] if fix else [f"What was changed? {_UNKNOWN}"])
    if fix:
        yield f"What: {text(fix_sentence(fix))}"
        yield f"Proof: {text(fix.proof)}"
        yield from () if report.cleanup else [f"Regression test: {text(guard_sentence(fix))}"]
        yield from (f"**Accepted as a wrong test:** {text(consent_sentence(each))}" for each in fix.accepted)
        yield from (f"**Warning:** {text(each)}" for each in fix.warnings)
        yield from [f"**Changed since:** {text(listed(fix.changed_since))}"] if fix.changed_since else ()
    for each in report.cleanup:
        answer = "**no**" if not each.is_met else "none" if each.detail.startswith(NO_PLACE) else "yes"
        yield f"{each.item.capitalize()}: {answer}; {text(each.detail)}"
    if not (report.cleanup or fix):
        yield "No fix is verified against the reproduction."


def _diff(report: CaseReport) -> str:
    return fenced(report.fix.diff.rstrip("\n"), "diff") if report.fix and report.fix.diff else ""


def _prevention(report: CaseReport) -> list[str]:
    test = report.fix.regression_test if report.fix else None
    return [
        *noted(report, Topic.PREVENTION, text),
        *([f"The regression test {code(test)} fails if it comes back."] if test else []),
        *(f"{text(each)} (usual for this error)" for each in report.prevention),
    ]
