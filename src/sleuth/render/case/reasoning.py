"""What a case's write-up rests on and what it leaves open, for every format."""

from collections.abc import Callable, Iterator

from sleuth.case.entries import NO_PLACE, Applied, Topic
from sleuth.case.model import Card, CaseReport
from sleuth.case.verdicts import Verdict

DECISION_RULE = (
    "CONFIRMED if the signature holds in at least two valid runs and each confound is excluded; FALSIFIED if every "
    "valid run contradicts it; INCONCLUSIVE if they disagree; VOID if the evidence is spoilt."
)
WHYS = (
    "Why did it fail?",
    "What caused the failure?",
    "How did that cause get into the code or its configuration?",
    "Why did no test or review catch it?",
    "What in the design or the way of working let it through?",
)
_UNSAID = ("anything about the cause", "where it is", "what exactly is wrong", "that a fix will work")
_WHO = "Who was affected, and for how long? `sleuth logs summary FILE` counts each error's occurrences and users."

Escape = Callable[[str], str]
"""Makes the case's own text safe in a format."""


def noted(report: CaseReport, topic: Topic, escape: Escape = str) -> list[str]:
    return [escape(each.text) for each in report.ledger if each.topic is topic]


def unsaid(report: CaseReport) -> str | None:
    """What the case's level does not yet allow to be said."""
    return _UNSAID[report.level] if report.level < len(_UNSAID) else None


def chain(report: CaseReport) -> list[Card]:
    cards = {each.name: each for each in report.hypotheses}
    return [cards[name] for name in report.cause.hypotheses] if report.cause else []


def interventions(report: CaseReport) -> list[Applied]:
    latest = {each.technique: each for each in report.techniques if each.is_this_failure and each.is_finished}
    return [each for each in latest.values() if each.intervention and report.cause]


def open_questions(report: CaseReport, answered_whys: int, escape: Escape = str) -> Iterator[str]:
    yield from noted(report, Topic.QUESTION, escape)
    if report.reproduction and report.reproduction.match == "unknown":
        yield "Is the reproduction's failure the one that was reported? The report quotes no error to compare."
    for card in (each for each in report.hypotheses if each.verdict not in (Verdict.CONFIRMED, Verdict.FALSIFIED)):
        yield f"{escape(card.name)} is {card.verdict or 'untested'}: {escape(card.mechanism)}"
    for card in report.hypotheses:
        for each in card.earlier:
            yield f"{escape(card.name)} was planned anew. An earlier form was {escape(each)}"
    yield from WHYS[answered_whys:]
    yield from () if noted(report, Topic.IMPACT) else [_WHO]
    no_seam = report.fix.no_seam if report.fix else None
    if no_seam or any(each.detail.startswith(NO_PLACE) for each in report.cleanup):
        yield "What change of design would let a test reach this bug? Take that to the code's maintainers."
    yield from (f"Go to {escape(each)}" for each in report.handoffs)
