"""The parts of a case's root-cause analysis. What only a person can supply is left as a question."""

from collections.abc import Iterator

from sleuth.case.entries import NO_PLACE, Applied, Check, Topic
from sleuth.case.ladder import Proof
from sleuth.case.model import Card, CaseReport
from sleuth.phrasing import counted, listed
from sleuth.render.case.reasoning import WHYS, chain, interventions, noted, open_questions
from sleuth.render.case.wording import consent_sentence, fix_sentence, frequency, guard_sentence, quoted
from sleuth.render.html.builder import Content, el, prose
from sleuth.render.html.diffs import diff, patch
from sleuth.render.html.parts import (
    Tone,
    badge,
    bullets,
    code,
    facts,
    joined,
    lines,
    muted,
    paragraph,
    place,
    sentences,
    titled,
)
from sleuth.render.view import View


def root_cause(report: CaseReport) -> Iterator[Content]:
    if (cause := report.cause) is None:
        return
    yield paragraph(cause.text)
    for applied in interventions(report)[-1:] if cause.proof is Proof.INTERVENTION else ():
        yield facts([("Rests on", ("An intervention, not rival hypotheses: ", _intervention(applied)))])
        yield diff(applied.details)
    for card in chain(report)[-1:]:
        seen = lines(*(code(quoted(each)) for each in card.evidence if each.present))
        yield facts([("Rests on", _cited(card)), ("Seen", seen), ("Wrong if", sentences(cause.wrong_if))])


def the_fix(report: CaseReport, view: View, *, is_shown: bool = False) -> Iterator[Content]:
    """`is_shown`: its diff and its proof are on the page already, as an option."""
    yield facts([("Noted", sentences(noted(report, Topic.FIX)))])
    if fix := report.fix:
        yield None if is_shown else patch(fix.diff, view)
        yield facts(
            [
                *([] if is_shown else [("What", prose(fix_sentence(fix))), ("Proof", prose(fix.proof))]),
                ("Regression test", prose(guard_sentence(fix)) if fix.regression_test or not report.cleanup else None),
                ("Accepted as wrong", sentences(map(consent_sentence, fix.accepted))),
                ("Warning", sentences(fix.warnings)),
                ("Changed since", listed(fix.changed_since)),
            ]
        )
    yield titled("Closing checks", facts((each.item.capitalize(), _check(each)) for each in report.cleanup))


def analysis(report: CaseReport) -> Iterator[Content]:
    answers = _answers(report)
    whys = (el("li", el("b", "Why? " if at else f"{WHYS[0]} "), each) for at, each in enumerate(answers))
    usual = (f"Usual advice for this error: {each}" for each in report.prevention)
    yield titled("Five whys", el("ol", whys))
    yield titled("Prevention", bullets(map(prose, (*noted(report, Topic.PREVENTION), *usual))))
    yield titled("Open questions", bullets(map(prose, open_questions(report, len(answers)))))
    yield titled("Misfires", bullets(map(prose, noted(report, Topic.MISFIRE))))


def _check(check: Check) -> Content:
    met = badge("none") if check.detail.startswith(NO_PLACE) else badge("✓ yes", Tone.GOOD)
    return joined([met if check.is_met else badge("✗ no", Tone.BAD), prose(check.detail)])


def _answers(report: CaseReport) -> list[Content]:
    """Those that runs gave, then those that a person wrote down."""
    where = ("at ", place(report.origin.path, report.origin.line)) if report.origin else None
    return [
        joined([code(report.headline), where, muted(f"({frequency(report)})")]),
        *(joined([prose(each.mechanism), muted("(", _cited(each), ")")]) for each in chain(report)),
        *(joined([prose(each.summary), _intervention(each)]) for each in interventions(report)),
        *(joined([prose(each), muted("(noted, not tested)")]) for each in noted(report, Topic.WHY)),
    ]


def _intervention(applied: Applied) -> Content:
    source = muted("(", code(f"sleuth {applied.technique}"), f", {counted(applied.runs, 'run')})")
    return joined([prose(applied.intervention), source])


def _cited(card: Card) -> str:
    return f"{card.name}, {card.verdict} in runs {listed(card.runs, 4)}"
