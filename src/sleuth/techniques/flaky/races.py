"""Asks Go's race detector."""

from dataclasses import replace

from sleuth.techniques.flaky.evidence import Arm, Evidence, Finding
from sleuth.techniques.flaky.model import Cause
from sleuth.techniques.flaky.prober import Prober
from sleuth.techniques.flaky.setting import GIVEN

TOPIC = "with -race"

_TRIES = 3


def explain(prober: Prober, evidence: Evidence) -> Finding | None:
    """What the detector reports twice is real. It is the confirmed cause if -race or -cpu changes the outcome."""
    if prober.runner.name != "go test":
        # A script or a makefile may run the detector itself.
        prober.race = prober.race_in(prober.subject.first) if prober.subject.first else None
        return Finding(cause=Cause.DATA_RACE, worse=Arm(GIVEN, "as given"), evidence=()) if prober.race else None
    prober.doing("Asking the race detector")
    racing = replace(GIVEN.with_flags("-race"), seeks_race=True)
    outcome = evidence.fails(racing, TOPIC)
    if outcome is None:
        why = prober.subject.describe(prober.examples[racing, None])
        prober.lab.notes.append(f"The race detector, which needs cgo, could not be used: {why}.")
        return None
    if not outcome and not evidence.shows(racing, True, _TRIES - 1, TOPIC):
        return None
    alone = prober.narrowed(racing)
    racing = alone if alone != racing and evidence.shows(alone, True, 2, TOPIC) else racing
    if not evidence.shows(racing, True, _TRIES, TOPIC):
        return None
    worse = Arm(racing, TOPIC)
    plain = prober.narrowed(GIVEN) if racing.arrangement.tests else GIVEN
    undetected = plain.with_flags("-race=false") if evidence.given.failed else plain
    is_the_report = prober.subject.first is not None and prober.race_in(prober.subject.first) is not None
    if is_the_report and evidence.keeps(undetected, False, 2):
        finding = evidence.confirm(Cause.DATA_RACE, worse, Arm(undetected, "without it"))
    elif evidence.keeps(serial := plain.with_flags("-cpu=1"), False, 3, "with -cpu=1"):
        finding = evidence.confirm(Cause.DATA_RACE, Arm(plain, "on several cores"), Arm(serial, "with -cpu=1"))
    else:
        finding = None
    return Finding(cause=Cause.DATA_RACE, worse=worse, evidence=finding.evidence if finding else ())
