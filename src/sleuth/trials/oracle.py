"""The one judge of a trial: the same failure, another failure, passed, or nothing ran."""

import hashlib
import re
import signal
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from sleuth.failure.fingerprint import VERSION, stable_text
from sleuth.failure.inert import inert
from sleuth.failure.model import Failure
from sleuth.trials.expectation import comparable, first_difference
from sleuth.trials.model import Outcome
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners.contract import Result
from sleuth.trials.totals import SKIPPED_INSTEAD, skips_instead, totals_of
from sleuth.trials.trial import Trial

_CACHED = re.compile(
    rb"^ok\s+\S+\s+\(cached\)|cache hit, (?:replaying|suppressing) logs|\[(?:local|remote) cache\]", re.M
)
_COMPLAINT = re.compile(r"\b(?:error|fatal): ", re.IGNORECASE)
_LAST_LINES = 5
"""A program may follow its complaint with a usage line or a hint, which is the same for every complaint."""


class Ground(StrEnum):
    """What a trial was judged by."""

    STATUS = "status"
    OUTPUT = "output"
    TIME = "time"


@dataclass(frozen=True, slots=True)
class Judgement:
    outcome: Outcome
    reason: str
    """A clause. It may quote the command's output, and is not yet redacted."""
    ground: Ground = Ground.STATUS
    marks: tuple[str, ...] = ()
    """What identifies the failure, its fingerprint first. Two failures that share a mark are the same."""


class Oracle:
    """The first failure that it sees is the one that it compares later ones with.

    `code_moves` is for trials of other versions of the code: the same error in the same test is then the same failure,
    wherever it is raised.
    """

    def __init__(self, recipe: Recipe, *, code_moves: bool = False) -> None:
        self._recipe = recipe
        self._code_moves = code_moves
        self._known: frozenset[str] = frozenset()
        self._totals: Counter[str] | None = None

    def expect(self, marks: Iterable[str]) -> None:
        """The failure was seen on another day."""
        self._known = frozenset(marks)

    def judge(self, trial: Trial, test: str | None = None) -> Judgement:
        """With `test`, the runner's result for that test decides whether there was a failure at all."""
        found = self._by_test(trial, test) if test else None
        found = found or self._by_output(trial) or _nothing_ran(trial, self._recipe) or self._by_the_rest(trial)
        if found.outcome is Outcome.PASSED and self._totals and skips_instead(self._totals, totals_of(trial)):
            return Judgement(Outcome.NOTHING_RAN, SKIPPED_INSTEAD)
        if found.outcome is not Outcome.SAME_FAILURE:
            return found
        self._totals = totals_of(trial) if self._totals is None else self._totals
        if self._code_moves and found.ground is Ground.STATUS:
            found = replace(found, marks=(*found.marks, *_placeless_marks(trial, test)))
        self._known = self._known or frozenset(found.marks)
        # A failure that was printed unreadably is known by its test alone, however a rerun prints it.
        if self._known.isdisjoint(found.marks) and not (test and _mark(test) in self._known):
            return Judgement(Outcome.ANOTHER_FAILURE, found.reason, found.ground, found.marks)
        return found

    def _by_test(self, trial: Trial, test: str) -> Judgement | None:
        listing = trial.record.listing
        result = listing.results.get(test) if listing else None
        if result is Result.PASSED and listing and not listing.obstacle:
            return Judgement(Outcome.PASSED, "the test passed")
        if result is Result.FAILED:
            return _failed(trial, test)
        return _nothing_ran(trial, self._recipe) or Judgement(Outcome.NOTHING_RAN, "the test did not run")

    def _by_output(self, trial: Trial) -> Judgement | None:
        """A failure that the user defined holds even in a run that was cut short."""
        recipe, finished = self._recipe, trial.record.finished
        # Not all of a service's output: the times and ids in its log would match by accident.
        errors = (f"\n{each.headline()}" for each in trial.service_failures) if recipe.fails_if is not None else ()
        output = finished.output + "".join(errors).encode(errors="replace")
        if recipe.fails_if is not None and (found := _search(recipe.fails_if, output)):
            reason = f"its output matches --fails-if: {found}"
            return Judgement(Outcome.SAME_FAILURE, reason, Ground.OUTPUT, (_mark("fails-if"),))
        if recipe.slower_than is not None and finished.status is None:
            return self._too_slow(f"it was still running after {finished.seconds:.2f} s")
        return None

    def _by_the_rest(self, trial: Trial) -> Judgement:
        recipe, finished = self._recipe, trial.record.finished
        if recipe.passes_if is not None and _search(recipe.passes_if, finished.output) is None:
            if recipe.fails_if is not None:
                reason = "its output matches neither --fails-if nor --passes-if"
                return Judgement(Outcome.ANOTHER_FAILURE, reason, Ground.OUTPUT, _failed(trial).marks)
            reason = f"its output does not match --passes-if: {recipe.passes_if}"
            return Judgement(Outcome.SAME_FAILURE, reason, Ground.OUTPUT, (_mark("passes-if"),))
        if finished.status and recipe.fails_if is None and recipe.passes_if is None:
            return _failed(trial)
        if not recipe.judges_the_whole_run and (failed := _service_failed(trial)):
            return failed
        sides = () if recipe.expected is None else (recipe.expected, comparable(finished.stdout))
        if sides and (difference := first_difference(*map(inert, sides))):
            return Judgement(Outcome.SAME_FAILURE, difference, Ground.OUTPUT, (_mark("expected"),))
        if recipe.slower_than is not None and finished.seconds > recipe.slower_than:
            return self._too_slow(f"it took {finished.seconds:.2f} s")
        return Judgement(Outcome.PASSED, "it passed")

    def _too_slow(self, clause: str) -> Judgement:
        reason = f"{clause}, more than the {self._recipe.slower_than:g} s allowed"
        return Judgement(Outcome.SAME_FAILURE, reason, Ground.TIME, (_mark("slow"),))


def _nothing_ran(trial: Trial, recipe: Recipe) -> Judgement | None:
    finished, listing = trial.record.finished, trial.record.listing
    results = set(listing.results.values()) if listing else set()
    if trial.record.served and trial.record.served.obstacle:
        return Judgement(Outcome.NOTHING_RAN, trial.record.served.obstacle)
    if finished.status is None:
        limit = min(recipe.timeout, round(finished.seconds, 1))
        return Judgement(Outcome.NOTHING_RAN, f"it was still running after {limit:g} s", Ground.TIME)
    if Result.FAILED in results:
        return None
    if listing and listing.obstacle:
        return Judgement(Outcome.NOTHING_RAN, listing.obstacle)
    if listing and Result.PASSED not in results:
        return Judgement(Outcome.NOTHING_RAN, "every test was skipped" if results else "no test ran")
    if not finished.status and _CACHED.search(finished.output):
        return Judgement(Outcome.NOTHING_RAN, "its result came from a cache")
    return None


def _service_failed(trial: Trial) -> Judgement | None:
    """curl is content with an error page. Tests that pass may have asked for the errors that they provoked."""
    served = trial.record.served
    if not served or not (served.status or trial.service_failures) or trial.reports_passed_tests:
        return None
    if trial.service_failures:
        return replace(_failed(trial), reason="the service printed an error")
    reason = f"the service ended with status {served.status}"
    return Judgement(Outcome.SAME_FAILURE, reason, marks=(_mark(reason),))


def failures_of(trial: Trial, test: str | None) -> tuple[Failure, ...]:
    """Those of this test, where the output tells them from the others."""
    failures = trial.reading.failures
    return tuple(each for each in failures if test and each.test and test.endswith(each.test)) or failures


def marks_of(failures: Sequence[Failure]) -> tuple[str, ...]:
    # Values that differ from run to run, such as a random name, must not make one failed test two.
    tests = (f"{each.test} {each.error_type} {each.origin}" for each in failures if each.test)
    return (*(each.fingerprint for each in failures), *map(_mark, tests))


def _placeless_marks(trial: Trial, test: str | None) -> Iterator[str]:
    for each in failures_of(trial, test):
        said = each.message.strip().partition("\n")[0]
        if each.test:
            yield _mark(f"{each.test} {each.error_type} {stable_text(said)}")
        elif said:
            yield _mark(f"{each.error_type} {said}")


def _failed(trial: Trial, test: str | None = None) -> Judgement:
    finished, failures = trial.record.finished, failures_of(trial, test)
    status = finished.status or 0
    reason = f"it was killed by {_signal_name(-status)}" if status < 0 else f"it exited with status {status}"
    if marks := marks_of(failures):
        return Judgement(Outcome.SAME_FAILURE, reason, marks=marks)
    if test or (trial.record.listing and Result.FAILED in trial.record.listing.results.values()):
        results = trial.record.listing.results if trial.record.listing else {}
        listed = (name for name, result in results.items() if result is Result.FAILED)
        return Judgement(Outcome.SAME_FAILURE, reason, marks=tuple(map(_mark, listed)))
    lines = _text(finished.stderr[-4096:].strip() or finished.stdout[-4096:]).strip().split("\n")
    last = next(filter(_COMPLAINT.search, reversed(lines[-_LAST_LINES:])), lines[-1]).strip()
    said = f" after printing: {last}" if last else " and printed nothing"
    return Judgement(Outcome.SAME_FAILURE, reason + said, marks=(_mark(f"{status} {stable_text(last)}"),))


def _mark(text: str) -> str:
    return f"{VERSION}:{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:16]}"


def _signal_name(number: int) -> str:
    return signal.Signals(number).name if number in signal.Signals.__members__.values() else f"signal {number}"


def _text(output: bytes) -> str:
    return inert(output.decode(errors="replace").replace("\r\n", "\n"))


def _search(pattern: str, output: bytes) -> str | None:
    """The line on which the pattern first matches."""
    text = _text(output)
    match = re.search(pattern, text, re.MULTILINE)
    if match is None:
        return None
    return text[text.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0].strip() or "(an empty line)"
