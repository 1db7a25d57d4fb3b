"""Tries a proposal by running the user's command, or just the failing tests, on it."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from sleuth.codebase.encoding import with_line_feeds
from sleuth.codebase.syntax import compiles, grammar_of, is_well_formed
from sleuth.repair.proposal import Proposal, contents
from sleuth.repair.screening.model import MOST_TESTS, Target
from sleuth.repair.screening.station import Station
from sleuth.trials.lab import Lab
from sleuth.trials.model import Outcome
from sleuth.trials.oracle import Oracle
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners.contract import Invocation, Result
from sleuth.trials.trial import Trial

LEAST_SECONDS, PATIENT_SECONDS = 3, 20
COLD_RUNS = 2
"""A warm process pays only if more proposals follow."""
SECOND_CHANCES = 2
"""A command that crashed may have far more to do once it is mended. So this many runs get the patient limit."""


class Plain:
    def __init__(self, lab: Lab, recipe: Recipe, target: Target) -> None:
        self._lab, self._recipe, self._target = lab, recipe, target
        self._oracle = Oracle(recipe, code_moves=True)
        self._tests = () if recipe.judges_the_whole_run else tuple(target.tests[:MOST_TESTS])
        self._is_alone = target.fails_alone and bool(self._tests)
        self._limit = recipe.timeout
        self._ample = min(max(PATIENT_SECONDS, 5 * target.seconds), recipe.timeout)
        self._lead: tuple[str, ...] = ()
        self._status: int | None = None
        self._errors: set[tuple[object, ...]] = set()
        self._chances = self._tried = 0
        self._is_prepared = False
        self._guards: dict[str, bool] = {}

    def prepare(self, station: Station, guards: Sequence[str]) -> None:
        """Runs the unedited code, for its time and for the guards that hold in such a run."""
        if not self._is_prepared:
            self._measure(station)
            self._is_prepared = True
        if not self._guards.keys() >= set(guards):
            station.clear()
            trial = self._run(station, (*self._tests, *guards), self._ample)
            results = trial.record.listing.results if trial.record.listing else {}
            self._guards = {test: results.get(test) is Result.PASSED for test in guards}
            self._lab.discard(trial)

    def survives(self, station: Station, proposal: Proposal) -> bool:
        if self._is_malformed(proposal):
            return False
        self._tried += 1
        if self._is_alone and self._tried > COLD_RUNS:
            station.warm()
        if not station.put(proposal.edits):
            return False
        tests = (*self._tests, *(test for test, holds in self._guards.items() if holds))
        first = self._tests[:1] if self._is_alone else tests
        if not self._passes(station, first, self._limit):
            return False
        return first == tests or (station.put(proposal.edits) and self._passes(station, tests, self._ample))

    def _measure(self, station: Station) -> None:
        station.clear()
        cold = self._run(station, self._tests[:1], self._limit)
        station.tree.check(cold)
        if self._is_alone and self._has_passed(cold, self._tests[:1]):
            self._is_alone = False
            self._measure(station)
            return
        self._status, self._errors = cold.record.finished.status, self._errors_in(cold)
        station.clear()
        self._lead = _memory_limit()
        warm = self._run(station, self._tests[:1], self._limit)
        if warm.record.finished.status != self._status or self._errors_in(warm) != self._errors:
            self._lead = ()
        # An edit may have to be compiled, as everything was in the first run.
        usual = max(LEAST_SECONDS, 4 * warm.record.finished.seconds, 2 * cold.record.finished.seconds)
        self._limit = min(self._recipe.slower_than + 1 if self._recipe.slower_than else usual, self._recipe.timeout)
        self._chances = SECOND_CHANCES if self._status and not (self._tests or self._recipe.slower_than) else 0
        self._lab.discard(cold)
        self._lab.discard(warm)

    def _passes(self, station: Station, tests: Sequence[str], limit: float) -> bool:
        is_patient = self._chances > 0 and limit < self._ample
        trial = self._run(station, tests, self._ample if is_patient else limit)
        finished = trial.record.finished
        if finished.status is None:
            station.cool()
        if is_patient and finished.status is None:
            self._chances -= 1
        elif is_patient:
            self._limit = max(self._limit, min(2 * finished.seconds, self._ample))
        has_passed = self._has_passed(trial, tests)
        self._lab.discard(trial)
        return has_passed

    def _run(self, station: Station, tests: Sequence[str], limit: float) -> Trial:
        bench = station.tree.bench

        def invoke(folder: Path) -> Invocation:
            found = bench.runner.only(tests, folder, measure=False) if self._is_alone else None
            found = found or bench.runner.whole(folder, measure=False)
            return replace(found, command=(*self._lead, *found.command))

        trial = self._lab.run(bench, invoke, limit)
        assert trial is not None
        return trial

    def _has_passed(self, trial: Trial, tests: Sequence[str]) -> bool:
        listing = trial.record.listing
        results = {listing.results.get(test) for test in tests} if listing else {None}
        if not results <= {Result.PASSED, None}:
            return False
        if self._tests and listing and listing.results.get(self._tests[0]) is Result.PASSED:
            return True
        status = trial.record.finished.status
        if status != 0 and self._recipe.fails_if is None and self._recipe.passes_if is None:
            # Some runners list only what fails, and other tests may fail as before.
            is_listed = listing is not None and not listing.obstacle and Result.FAILED in listing.results.values()
            return bool(status and self._tests and is_listed) and self._errors_in(trial) <= self._errors
        with self._lab.lock:
            if self._oracle.judge(trial).outcome is not Outcome.PASSED:
                return False
        if not status or self._recipe.passes_if is not None:
            return True
        # What crashes before it can print the wrong thing has mended nothing.
        return bool(self._status) and (status > 0 or status == self._status) and self._errors_in(trial) <= self._errors

    def _errors_in(self, trial: Trial) -> set[tuple[object, ...]]:
        with self._lab.lock:
            failures = trial.reading.failures
        return {(each.test, each.error_type) if each.test else (each.fingerprint,) for each in failures}

    def _is_malformed(self, proposal: Proposal) -> bool:
        """A file that cannot be parsed before the edit either is of a dialect that is not known here."""
        repository = self._lab.repository
        for path, text in contents(proposal.edits, repository).items():
            with self._lab.lock:
                if text and not _parses(path, text) and _parses(path, repository.read_bytes(path) or b"("):
                    return True
        return False


@lru_cache(maxsize=16)
def _parses(path: str, text: bytes) -> bool:
    if path.endswith(".py"):
        return compiles(text)
    grammar = grammar_of(path)
    return grammar is None or is_well_formed(grammar, with_line_feeds(path, text))


def _memory_limit() -> tuple[str, ...]:
    """Words before a command that hold each of its processes to half of the machine's memory."""
    if sys.platform != "linux":
        return ()
    kilobytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2048
    return "/bin/sh", "-c", f'ulimit -d {kilobytes} 2>/dev/null; exec env -- "$@"', "sh"
