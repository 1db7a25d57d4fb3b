"""How often the command fails as it is given."""

from sleuth.errors import SleuthError
from sleuth.phrasing import counted, duration, listed
from sleuth.techniques.flaky.evidence import Evidence
from sleuth.techniques.flaky.prober import Prober
from sleuth.techniques.flaky.setting import GIVEN, Setting
from sleuth.trials.runners.contract import Arrangement, Result

FEWEST_PASSES, MOST_PASSES = 30, 150
"""Thirty passes rule out a rate of 10%, and 150 one of 2%."""
_CHEAP_SECONDS = 15
_FEWEST_ONCE_FAILED = 3
_FEWEST_FOR_THE_REST = 10
_TRIES_TO_START = 3
_MOST_TRIED_ALONE = 8


def measure(prober: Prober, evidence: Evidence, repeat: int | None) -> None:
    """Without `repeat`, it stops soon after the first failure, since later runs are better spent on one test."""
    times = counted(repeat, "time") if repeat else f"up to {MOST_PASSES} times"
    prober.lab.say(f"Running the command {times}, then about 20 to 100 times with one thing changed.")
    prober.doing("Running it as given", repeat)
    _start(prober, evidence)
    most = repeat or evidence.allowance(GIVEN, FEWEST_PASSES, MOST_PASSES, _CHEAP_SECONDS)
    if not repeat and not evidence.given.failed and most * prober.seconds(GIVEN) > 60:
        prober.lab.say(f"It passed. Up to {most} runs as given will take {duration(most * prober.seconds(GIVEN))}.")
    while (done := len(prober.history)) < most and (repeat or not evidence.given.failed or done < _FEWEST_ONCE_FAILED):
        evidence.sample([GIVEN] * min(prober.lab.jobs, most - done))
    _prefer_a_changing_test(prober, evidence)


def hidden_test(prober: Prober, evidence: Evidence) -> str | None:
    """A test that fails now and then, beside one that is plainly broken. The first few runs may have missed it."""
    if prober.subject.test is None or not any(tally.passed for tally in prober.by_test.values()):
        return None
    most = evidence.allowance(GIVEN, _FEWEST_FOR_THE_REST, FEWEST_PASSES, _CHEAP_SECONDS / 3)
    prober.doing("Watching the other tests", most)
    while not (changing := [test for test, tally in prober.by_test.items() if tally.is_mixed]):
        if len(prober.history) >= most:
            return None
        evidence.fails(GIVEN)
    return changing[0]


def _start(prober: Prober, evidence: Evidence) -> None:
    """Only a run that hung is worth trying again."""
    for _ in range(_TRIES_TO_START):
        if evidence.fails(GIVEN) is not None:
            return
        attempt = prober.examples[GIVEN, None]
        if attempt.trial.record.finished.status is not None:
            break
    hung = attempt.trial.record.finished.status is None
    raise SleuthError(
        "nothing-ran",
        f"The command neither passed nor failed: {prober.subject.describe(attempt)}.",
        "If hanging is the failure, say so with --slower-than SECONDS."
        if hung
        else "Make it run its tests first; `sleuth run` with the same command shows what stops it.",
    )


def _passing_alone(prober: Prober) -> str | None:
    failing = prober.subject.failing[:_MOST_TRIED_ALONE]
    if len(failing) < 2 or prober.narrowed(GIVEN) == GIVEN:
        return None
    prober.doing("Running the failing tests alone", len(failing))
    for test in failing:
        listing = prober.attempt(Setting(arrangement=Arrangement(tests=(test,)))).trial.record.listing
        if listing and listing.results.get(test) is Result.PASSED:
            return test
    return None


def _prefer_a_changing_test(prober: Prober, evidence: Evidence) -> None:
    """A test that is plainly broken must not hide one that is flaky."""
    if prober.subject.test is None:
        return
    changing = [test for test, tally in prober.by_test.items() if tally.is_mixed]
    if not evidence.given.passed:
        chosen = next(iter(changing), None) or _passing_alone(prober)
        if chosen and chosen != prober.subject.test:
            evidence.tallies[GIVEN] = prober.follow(chosen)
    if others := [test for test, tally in prober.by_test.items() if tally.failed and test != prober.subject.test]:
        prober.lab.notes.append(f"One failure was followed. These tests failed too: {listed(others)}.")
