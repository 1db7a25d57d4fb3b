"""Signs that an investigation is stuck, and what to do about each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from sleuth.case.entries import Applied, Noted, Reclassified, Tested, Topic
from sleuth.case.ladder import ROOT_CAUSE, VERIFIED_FIX, rung_of
from sleuth.case.routing import severity_of
from sleuth.case.state import Case
from sleuth.case.verdicts import Verdict
from sleuth.phrasing import shortened
from sleuth.triage.model import Severity
from sleuth.triage.severity import ESCALATION

BREAK_MINUTES = 20
"""A longer silence is a break, and does not count as time spent."""
PERSON_MINUTES = 30
DEGRADED_MINUTES = 10

_STUCK = (
    (5, "Collect more evidence: the exact error, the steps, the last good state and the environment."),
    (10, "The class is probably wrong. Classify the symptom again."),
    (15, "It may span several classes. Look for a cascade, or for two bugs that coincide."),
)
_MOST_FAILED = 3


@dataclass(frozen=True, slots=True)
class Checkpoint:
    name: str
    sign: str
    action: str


def levels_of(case: Case) -> list[int]:
    """The level after each entry."""
    return [rung_of(Case(case.name, case.records[:count])).level for count in range(1, len(case.records) + 1)]


def active_minutes(case: Case, now: float) -> list[float]:
    """The time spent after each entry."""
    ends = [*((each.time, each.seconds) for each in case.records[1:]), (now, 0.0)]
    idle = ((end - worked - start.time, worked) for start, (end, worked) in zip(case.records, ends, strict=True))
    return [(worked + (pause if 0 < pause <= BREAK_MINUTES * 60 else 0)) / 60 for pause, worked in idle]


def checkpoints(case: Case, levels: Sequence[int], now: float) -> tuple[Checkpoint, ...]:
    if case.is_closed:
        return ()
    asked = [each.text for each in case.all(Noted) if each.topic is Topic.QUESTION]
    found = [
        Checkpoint("question", f"A question is open: {each}", "Only a person can answer it.") for each in asked[-1:]
    ]
    if levels[-1] < VERIFIED_FIX:
        found[:0] = _of_severity(severity_of(case) or "", sum(active_minutes(case, now)))
    if levels[-1] < ROOT_CAUSE:
        found += (*_of_time(levels, active_minutes(case, now)), *_of_levels(levels), *_of_evidence(case))
    return tuple(found)


def _of_severity(severity: str, minutes: float) -> Iterator[Checkpoint]:
    if severity.startswith(Severity.SEV1):
        yield Checkpoint("incident", f"{severity}.", ESCALATION[Severity.SEV1])
    if severity.startswith(Severity.SEV2) and minutes > DEGRADED_MINUTES:
        sign = f"{minutes:.0f} active minutes on a SEV2, and no verified fix."
        yield Checkpoint("incident", sign, "Call the incident commander now.")


def _of_time(levels: Sequence[int], minutes: Sequence[float]) -> Iterator[Checkpoint]:
    level = levels[-1]
    arrived = max((at + 1 for at, each in enumerate(levels) if each != level), default=0)
    if (here := sum(minutes[arrived:])) > _STUCK[level][0]:
        yield Checkpoint("stuck", f"{here:.0f} active minutes at level {level}.", _STUCK[level][1])
    if (spent := sum(minutes[levels.index(max(levels)) :])) > PERSON_MINUTES:
        action = "Take the report to a person: a fresh view is worth more than another attempt."
        yield Checkpoint("person", f"{spent:.0f} active minutes without a higher level.", action)


def _of_levels(levels: Sequence[int]) -> Iterator[Checkpoint]:
    path = [level for level, _ in groupby(levels)]
    falls = [after < before for before, after in pairwise(path)]
    shown = " → ".join(map(str, path[-6:]))
    if falls[-2:] == [True, True]:
        yield Checkpoint("falling", f"The level keeps falling: {shown}.", "Stop, and start again with a fresh mind.")
    elif sum(falls) > 1:
        action = "Stop. Write down what you know apart from what you assume: an assumption is wrong."
        yield Checkpoint("oscillation", f"The level goes back and forth: {shown}.", action)


def _of_evidence(case: Case) -> Iterator[Checkpoint]:
    """Only what came since the class was last chosen counts against it."""
    start = max((at for at, each in enumerate(case.records) if isinstance(each.entry, Reclassified)), default=0)
    entries = [each.entry for each in case.records[start:]]
    tested = {name for each in entries if isinstance(each, Tested) for name in each.keys}
    verdicts = [each.verdict for name, each in case.rulings.items() if name in tested]
    failed = sum(each in (Verdict.FALSIFIED, Verdict.INCONCLUSIVE) for each in verdicts)
    if failed >= _MOST_FAILED and Verdict.CONFIRMED not in verdicts:
        sign = f"{failed} hypotheses were tested, and none is confirmed."
        yield Checkpoint("three-failed", sign, "Classify the symptom again from scratch, then plan new rivals.")
    for note in [each for each in entries if isinstance(each, Noted) and case.failure_class in each.contradicts][-1:]:
        sign = f'The note "{shortened(note.text, 200)}" contradicts the class {case.failure_class}.'
        yield Checkpoint("contradiction", sign, "Trust the evidence, and reclassify.")
    notes = [each for each in entries if isinstance(each, Noted)]
    weight = Counter(name for each in notes for name in each.supports)
    weight.subtract(name for each in notes for name in each.contradicts)
    if len(top := weight.most_common(2)) == 2 and top[0][1] == top[1][1] > 1:
        action = "Test the earliest point that both share: it may be a cascade, or two bugs that coincide."
        yield Checkpoint("two-classes", f"The notes support {top[0][0]} and {top[1][0]} equally.", action)
    last = entries[-1]
    if isinstance(last, Applied) and last.is_finished and not (last.localizes or last.intervention):
        action = "Check its premises, then try the next cheapest technique for this class."
        yield Checkpoint("no-new-evidence", f"{last.technique} gave no new evidence.", action)
