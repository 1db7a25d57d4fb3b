"""Runs a case's own reproduction under a plan, and says what each run showed. It draws no conclusion."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from sleuth.case import queries
from sleuth.case.entries import Run, Seen
from sleuth.case.freezing import probes_of, thawed
from sleuth.case.plan import Means, Observation, Plan
from sleuth.case.state import Case
from sleuth.case.verdicts import FEWEST_RUNS, SILENT_CONTROL, UNWRITTEN
from sleuth.errors import SleuthError
from sleuth.phrasing import counted, shortened
from sleuth.probes import injected
from sleuth.probes.model import Sighting
from sleuth.telemetry.capture import Capture, capturing, new_run
from sleuth.trials.bench import Bench
from sleuth.trials.lab import Lab
from sleuth.trials.model import Outcome
from sleuth.trials.recipe import Recipe
from sleuth.trials.reproduction import Attempt
from sleuth.trials.runners.contract import Invocation
from sleuth.trials.statistics import runs_to_exclude
from sleuth.trials.subject import Subject

RUNS_IF_INTERMITTENT = 4
MOST_RUNS = 200

_LEAST_PATIENCE = 8
_QUOTED = 3


class Experiment:
    """`runs` and `faults` stay whole if it is interrupted."""

    def __init__(self, lab: Lab, recipe: Recipe, case: Case, plan: Plan, repeat: int | None) -> None:
        reproduced = case.reproduction
        assert reproduced is not None
        self._lab, self._recipe, self._plan = lab, recipe, plan
        self._subject = Subject(lab, recipe)
        self._subject.resume(reproduced.marks, reproduced.test, alone=reproduced.fails_alone)
        self._tally = case.tally
        self._is_steady = self._tally.is_steady
        self._rate = 1.0 if self._is_steady else self._tally.rate
        self._repeat = repeat
        usual = FEWEST_RUNS if self._is_steady else RUNS_IF_INTERMITTENT
        self._wanted = max(round(repeat * self._rate), 1) if repeat else usual
        found = {name: thawed(name, each, lab.repository) for name, each in plan.observations.items()}
        self._errors = {name: each for name, each in found.items() if isinstance(each, str)}
        self._observations = {name: each for name, each in found.items() if isinstance(each, Observation)}
        self._errors |= injected.problems(probes_of(plan, self._observations), lab.repository)
        self._unwritten = queries.unwritten(self._observations, lab.repository)
        self._probes = probes_of(plan, self._of(Means.PROBE))
        self._capture: Capture | None = None
        self.runs: list[Run] = []
        self.faults: list[str] = []

    def run(self) -> None:
        lab = self._lab
        with contextlib.ExitStack() as stack:
            if fault := self._preflight(stack):
                self.faults.append(lab.shown(f"the preflight failed, so nothing was run: {fault}"))
                return
            changes = self._wanted * len(self._of(Means.CHANGE)) * runs_to_exclude(self._tally.rate)
            plain = self._repeat or round(self._wanted / self._rate)
            about = "" if self._is_steady and not changes else "about "
            lab.say(f"Running the reproduction: {about}{counted(plain + changes, 'run')}.")
            bench = lab.bench(self._recipe)
            bench.set_up(None)
            lab.doing("Testing the plan")
            while self._needs_more():
                self.runs.append(self._one(bench))

    def _of(self, means: Means) -> dict[str, Observation]:
        return {
            name: each for name, each in self._observations.items() if each.means is means and name not in self._errors
        }

    def _preflight(self, stack: contextlib.ExitStack) -> str | None:
        """A defect of the capture must show here, where it costs no run."""
        lab = self._lab
        if self._plan.control in self._errors:
            return f"the control cannot be observed: {self._errors[str(self._plan.control)]}"
        control = self._observations.get(self._plan.control or "")
        if control and control.tag in self._unwritten and not queries.is_quoted(control.tag or "", lab.repository):
            return f"no code holds the control's tag {control.tag}; {UNWRITTEN}"
        if self._of(Means.QUERY):
            try:
                self._capture = stack.enter_context(capturing(lab.repository, lab.site.env))
                broken = [each for each in self._capture.check() if not each.ok]
            except SleuthError as error:
                return error.message.rstrip(".")
            if broken:
                return "a DEBUG line did not make the round trip through the sink"
        return injected.preflight(self._probes, self._recipe, lab, lab.site) if self._probes else None

    def _needs_more(self) -> bool:
        """One failure was all that opening may have seen, so a pass now is no reason to give up at once."""
        failed = [each for each in self.runs if each.failed]
        if len(failed) >= FEWEST_RUNS and any(each.faults for each in failed):
            return False
        if self._repeat:
            return len(self.runs) < self._repeat
        if len(failed) >= self._wanted:
            return False
        since = len(self.runs) - (self.runs.index(failed[-1]) + 1 if failed else 0)
        is_proven_steady = self._is_steady and not failed and self._subject.test is not None
        patience = FEWEST_RUNS if is_proven_steady else max(runs_to_exclude(self._rate, 0.005), _LEAST_PATIENCE)
        return since < patience and len(self.runs) < MOST_RUNS

    def _one(self, bench: Bench) -> Run:
        run = self._observed(bench)
        if run.failed and not run.faults:
            changes = {name: self._changed(each) for name, each in self._of(Means.CHANGE).items()}
            return replace(run, seen=run.seen | changes)
        return run

    def _observed(self, bench: Bench) -> Run:
        lab = self._lab
        capture = self._capture and self._capture.another()
        run = capture.run if capture else new_run()
        attempt = self._attempt(bench, run, capture.env if capture else {})
        seen = {name: Seen(error=lab.shown(error)) for name, error in self._errors.items()}
        faults: list[str] = []
        if self._probes:
            harvest = injected.harvest(attempt.trial, self._probes, lab.site, lab.redactor)
            seen |= {name: _of_a_probe(each) for name, each in harvest.sightings.items()}
            faults += (f"events were lost: {each}" for each in harvest.losses)
            lab.notes += harvest.notes
        if capture:
            answers, lost = queries.asked(self._of(Means.QUERY), self._unwritten, capture, lab.repository)
            seen |= answers
            faults += (f"events were lost: {each}" for each in lost)
        control = seen.get(self._plan.control or "")
        if control is None or control.error:
            faults.append(f"the control failed: {control.error}" if control else "the control is missing")
        elif not control.present:
            faults.append(SILENT_CONTROL)
        if (listing := attempt.trial.record.listing) and listing.ran > 1:
            lab.notes.append("Several tests ran, and any of them can trip a probe. Make each `when` name its input.")
        ending, outcome = self._subject.describe(attempt), attempt.judgement.outcome
        # A slip in a hand-written probe stops the build, and only the compiler's words say where.
        for error in attempt.trial.reading.failures[:1] if outcome is Outcome.NOTHING_RAN else ():
            where = f"{error.origin.path}:{error.origin.line}: " if error.origin else ""
            ending += lab.shown(f" ({where}{shortened(error.headline(), 200)})")
        lab.discard(attempt.trial)
        failed, passed = outcome is Outcome.SAME_FAILURE, outcome is Outcome.PASSED
        return Run(id=run, failed=failed, passed=passed, ending=ending, faults=tuple(faults), seen=seen)

    def _attempt(self, bench: Bench, run: str, env: Mapping[str, str]) -> Attempt:
        def invoke(folder: Path) -> Invocation:
            usual = self._subject.invocation(bench, folder)
            usual = replace(usual, env={**usual.env, **env})
            return injected.probed(usual, self._probes, bench.runner.site, folder, run) if self._probes else usual

        return self._subject.attempt(bench, invoke)

    def _changed(self, change: Observation) -> Seen:
        """The same run but for one thing. An intermittent failure must stay away for long enough."""
        lab, recipe = self._lab, self._recipe
        if change.variable and any(f"{change.variable}=" in each for each in (*recipe.command, recipe.serve or "")):
            return Seen(error=f"the command itself sets {change.variable}, so it cannot be changed from outside")
        if change.flag and recipe.command[1:2] in (("-c",), ("-ec",), ("-lc",)) and recipe.command[0].endswith("sh"):
            return Seen(error="the command is a shell line, which a flag at its end would not reach")
        env = {name: value for name, value in lab.site.env.items() if name != change.variable}
        env |= {change.variable: change.value} if change.variable and change.value is not None else {}
        if env == lab.site.env and not change.flag:
            return Seen(error=f"{change.variable} is like that already, so nothing would change")
        bench = lab.bench(replace(recipe, command=(*recipe.command, *change.flag)), replace(lab.site, env=env))
        # A few failures in a row do not show that it always fails, so even then one pass is not enough.
        needed = runs_to_exclude(self._tally.plus([*self.runs, Run(id="", failed=True)]).rate)
        for number in range(1, needed + 1):
            run = self._observed(bench)
            if run.failed:
                return Seen(present=not change.passes, detail=f"the changed command failed in run {number}")
            if not run.passed:
                return Seen(error=f"the changed run neither passed nor failed as before: {run.ending}")
            if not run.seen[self._plan.control or ""].present:
                return Seen(error="the changed run passed without reaching the control, so it may have done nothing")
        return Seen(present=change.passes, detail=f"the changed command passed in {counted(needed, 'run')}")


def _of_a_probe(sighting: Sighting) -> Seen:
    quotes = (", ".join(f"{name} = {text}" for name, text in each.values.items()) for each in sighting.samples)
    reached = f"held {sighting.held:,} of {counted(sighting.reached, 'time')}" if sighting.reached else "never reached"
    shown = tuple(shortened(each, 300) for each in dict.fromkeys(filter(None, quotes)))[:_QUOTED]
    return Seen(present=sighting.held > 0, error=sighting.error, detail=reached, quotes=shown)
