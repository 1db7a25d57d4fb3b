"""Tries a batch of proposals in forks of one run of pytest or unittest; see `injected/python/screening`."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sleuth.repair.screening.model import MOST_TESTS, Candidate, Target, Way
from sleuth.repair.screening.station import Station
from sleuth.trials.lab import Lab
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners.contract import Invocation
from sleuth.trials.runners.python.adapter import PythonRunner
from sleuth.trials.runners.python.journals import records
from sleuth.trials.workspace import remove

LEAST_AMPLE_SECONDS = 10
BATCH_SECONDS = 4
"""A batch ends after this long, or after ten times as long as its runner took to start."""


class Forked:
    def __init__(self, lab: Lab, recipe: Recipe, target: Target) -> None:
        self._lab, self._recipe, self._target = lab, recipe, target
        self._ample = min(max(LEAST_AMPLE_SECONDS, 3 * target.seconds), recipe.timeout)
        self._error: object = None
        self._survivors = 0
        self.ways: set[Way] = set()
        """Those that have not been found unfaithful."""

    def prepare(self, station: Station) -> None:
        """Learns how the leading test fails without a fork. A fork in which it fails otherwise is not trusted."""
        recipe = self._recipe
        if recipe.setup or recipe.reset or recipe.serve or recipe.judges_the_whole_run or not self._target.tests:
            return
        station.clear()
        runner = station.tree.bench.runner
        if isinstance(runner, PythonRunner) and runner.can_fork:
            report = next(iter(self._run(station, self._target.tests[:1], {"stage": "unforked"})), {})
            if report.get("failed") and not report["late"]:
                self._error, self.ways = report.get("error"), {Way.SWAPPED, Way.IMPORTED}

    def takes(self, candidate: Candidate) -> bool:
        """Other files may be read before any fork is made, as the runner's settings are."""
        is_python = all(each.path.endswith(".py") and each.text is not None for each in candidate.proposal.edits)
        return candidate.way in self.ways and is_python

    def judge(self, station: Station, batch: Sequence[Candidate], guards: Sequence[str]) -> None:
        """Judges or hands on the first of them, as many as there is time for. They all have the same way."""
        way = batch[0].way
        files: dict[str, str] = {}
        edits: list[dict[str, list[tuple[int, int, str]]]] = []
        station.clear()
        for candidate in batch:
            edits.append({})
            for edit in sorted(candidate.proposal.edits, key=lambda each: (each.start, each.end))[::-1]:
                file = station.file(edit.path)
                if file not in files:
                    files[file] = (self._lab.repository.read_bytes(edit.path) or b"").decode("latin-1")
                edits[-1].setdefault(file, []).append((edit.start, edit.end, (edit.text or b"").decode("latin-1")))
        tests = [*self._target.tests[:MOST_TESTS], *guards]
        screen = {"stage": way, "guards": guards, "error": self._error, "files": files, "edits": edits}
        # The more have survived and the caller still asks, the less reason there is to hurry back with the next.
        answers = self._run(station, tests, {**screen, "lingering": 1 + 2 * self._survivors})
        if not answers:
            self.ways.discard(way)
        for answer in answers:
            candidate = batch[answer["number"]]
            candidate.survived = answer["survived"]
            if candidate.survived is None:
                candidate.hand_on()
        with self._lab.lock:
            self._survivors += sum(bool(each["survived"]) for each in answers)
            self._lab.runs += sum(each["survived"] is not None for each in answers)

    def _run(self, station: Station, tests: Sequence[str], screen: dict[str, Any]) -> list[dict[str, Any]]:
        bench = station.tree.bench
        # Its name is short, since a test may put a socket there.
        temporary = tempfile.mkdtemp(prefix="", dir=self._lab.folder)
        place = {"top": str(station.tree.top), "temporary": temporary}
        screen = {**screen, **place, "tests": tests, "ample": self._ample, "seconds": BATCH_SECONDS}

        def invoke(folder: Path) -> Invocation:
            assert isinstance(bench.runner, PythonRunner)
            found = bench.runner.screening(tests if self._target.fails_alone else None, screen, folder)
            return replace(found, env={**found.env, "TMPDIR": temporary})

        trial = self._lab.run(bench, invoke, BATCH_SECONDS + 20 * self._ample)
        assert trial is not None
        found = list(records(trial.record.folder, "answers"))
        self._lab.discard(trial)
        remove(Path(temporary))
        return found
