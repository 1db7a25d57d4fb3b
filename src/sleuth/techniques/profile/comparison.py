"""Finds what got slower, or takes more memory, from interleaved runs of two versions."""

from dataclasses import replace
from statistics import median

from sleuth.errors import SleuthError
from sleuth.phrasing import counted, listed
from sleuth.process import Stopped
from sleuth.techniques.profile import speedscope
from sleuth.techniques.profile.charging import calls_in, charge
from sleuth.techniques.profile.difference import WHOLE, Difference, Measured
from sleuth.techniques.profile.model import Measure, Profile, ProfileOptions
from sleuth.techniques.profile.premises import caveats, distortion, refuse_unmeasured, trouble_in
from sleuth.techniques.profile.recording import Mode, Recording, record
from sleuth.techniques.profile.significance import LEAST_ROUNDS, LOOKS, Shift
from sleuth.techniques.profile.suspects import Finding, as_suspects
from sleuth.techniques.profile.versions import Version, commit_named, workload
from sleuth.techniques.report import Step, sleuth_line
from sleuth.trials.lab import Ending, Lab
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.tree import Versions

_CONFIRMING_RUNS = 3
_DOUBTFUL_SHARE = 0.1


class Comparison:
    def __init__(self, lab: Lab, recipe: Recipe, options: ProfileOptions, good: str) -> None:
        self._lab, self._recipe, self._options, self._measure = lab, recipe, options, options.measure
        self._versions = Versions(lab)
        self._store = self._versions.store
        self._commit, self._name = commit_named(good, lab), good[:9] if len(good) >= 40 else good
        if self._store.tree_of(self._commit) == self._store.tree_of(self._store.snapshot):
            message = f"The code at {lab.shown(self._name)} is the same as the current code."
            raise SleuthError("same-version", message, "Give --good an earlier commit, at which it was fast.")
        self._good, self._now = (Version(self._versions, recipe, name) for name in (self._name, "the current code"))
        self._measured: dict[Version, Measured] = {}
        self._last: dict[Version, Recording] = {}
        self._parts: dict[Version, speedscope.Part] = {}
        self._mode = Mode.MEMORY if self._measure is Measure.MEMORY else Mode.SAMPLE
        self._looks = (LEAST_ROUNDS, *LOOKS[:2]) if self._measure is Measure.MEMORY else LOOKS

    def report(self) -> Profile:
        fewest, most = (2 * each + 2 for each in (self._looks[0], self._looks[-1]))
        self._lab.say(f"Comparing with {self._name}: expect {fewest} to {most + 2 + _CONFIRMING_RUNS} runs.")
        with self._lab.bounded():
            self._prepare()
            self._compare()
        difference = self._difference()
        report = self._verdict(difference) if difference else self._without_answer()
        profilers = {each for recording in self._last.values() for each in recording.samples.profilers}
        file = speedscope.save(list(self._parts.values()), self._lab, self._options)
        report = replace(report, summary=self._lab.shown(report.summary), profilers=tuple(sorted(profilers)))
        with self._lab.bounded():
            if difference and difference.grown and self._lab.ending is Ending.FINISHED:
                report = replace(report, confirmed=self._confirm(difference))
        return replace(report, good=self._commit, speedscope=file)

    def _prepare(self) -> None:
        """The first run of each version counts calls, fills the caches, and shows that both do the work."""
        lab, store = self._lab, self._store
        lacking, tests = workload(store, self._commit, self._recipe, lab.site.cwd)
        lab.doing("Trying both versions", 2)
        self._now.show(store.snapshot)
        now = self._first_run(self._now)
        for borrowed in ({**lacking, **tests}, lacking):
            self._good.show(store.edited(self._commit, borrowed), self._commit)
            good = self._first_run(self._good)
            if not (tests and good and not now):
                break
            lab.notes.append(f"Today's tests fail at {self._name}, so it ran its own; their work may differ.")
            tests = {}
        if good and not now:
            remedy = "Give a --good at which it runs, or a --setup that builds it."
            raise SleuthError("good-fails", lab.shown(f"At {self._name}, the command fails: {good}."), remedy)
        if borrowed:
            names = listed(sorted(map(store.in_project, borrowed)))
            lab.notes.append(f"So that both versions do the same work, {self._name} ran today's {names}.")
        if now:
            lab.notes += self._versions.differences()

    def _first_run(self, version: Version) -> str | None:
        """A clause, if it failed."""
        self._measured[version] = Measured(version.project)
        trial = self._count(version).trial
        trouble = trouble_in(trial, self._recipe) if trial else None
        return trouble and version.tree.as_in_checkout(trouble)

    def _count(self, version: Version) -> Recording:
        recording = self._run(version, Mode.COUNT)
        calls, calls_from = calls_in(recording.samples, version.project)
        # Counts that a time limit cut short say nothing about the code.
        if not recording.timed_out and self._measure is Measure.TIME:
            self._measured[version].calls.append(calls)
            self._measured[version].calls_from = calls_from
        return recording

    def _compare(self) -> None:
        self._lab.doing("Measuring both versions", 2 * self._looks[0])
        for number in range(1, self._looks[-1] + 1):
            # The order alternates, so that a machine that warms up or gets busier favours neither.
            for version in (self._now, self._good)[:: 1 if number % 2 else -1]:
                self._measure_once(version)
            if number in self._looks and (difference := self._difference()):
                if difference.is_settled:
                    break
                self._lab.doing("Measuring more, since the runs scatter")
        if (difference := self._difference()) and difference.busier():
            self._lab.doing("Counting the calls again", 2)
            for version in (self._good, self._now):
                self._count(version)

    def _measure_once(self, version: Version) -> None:
        recording = self._last[version] = self._run(version, self._mode)
        samples, measured = recording.samples, self._measured[version]
        self._parts[version] = (f"{version.name}: ", samples.threads, version.project)
        if version is self._now or recording.timed_out:
            notes = (*caveats(recording, self._recipe), *distortion(recording))
            self._lab.notes += map(version.tree.as_in_checkout, notes)
        seconds = recording.trial.record.finished.seconds if recording.trial else self._recipe.timeout
        measured.ledgers.append(charge(samples.threads, version.project, with_imports=True))
        measured.wholes.append(samples.highest if self._measure is Measure.MEMORY else seconds)

    def _run(self, version: Version, mode: Mode) -> Recording:
        recording = record(self._lab, version.tree.bench, version.project, mode)
        if self._lab.ending is not Ending.FINISHED:
            raise KeyboardInterrupt if self._lab.ending is Ending.INTERRUPTED else Stopped
        refuse_unmeasured(self._lab, recording, self._recipe, self._measure)
        if recording.trial:
            version.tree.check(recording.trial)
        version.check_origin(recording.samples)
        return recording

    def _difference(self) -> Difference | None:
        sides = [self._measured.get(each) for each in (self._good, self._now)]
        good, now = (each if each and len(each.ledgers) >= LEAST_ROUNDS else None for each in sides)
        return Difference(good, now, self._measure) if good and now else None

    def _without_answer(self) -> Profile:
        summary = f"No verdict: a comparison needs {LEAST_ROUNDS} measured runs of each version."
        return Profile(summary=summary, measure=self._measure)

    def _verdict(self, difference: Difference) -> Profile:
        good, now = self._measured[self._good], self._measured[self._now]
        if len(now.calls) < 2 and not difference.grown:
            now.calls.clear()  # A count that was not repeated may be luck.
        findings = difference.findings()
        before, after = (median(each.total for each in side.ledgers) for side in (good, now))
        summary, regressed = self._summary(difference, findings, max(before, after))
        return Profile(
            summary=summary,
            next=self._bisect_step() if regressed else None,
            measure=self._measure,
            suspects=as_suspects(findings, self._lab, self._options.top),
            total=round(after, 4),
            total_before=round(before, 4),
            regressed=regressed,
        )

    def _summary(self, difference: Difference, findings: list[Finding], total: float) -> tuple[str, bool | None]:
        is_time, since = self._measure is Measure.TIME, f"since {self._name}"
        grew, whole = "got slower" if is_time else "takes more memory", difference.describe(WHOLE)
        rounds = counted(len(self._measured[self._good].ledgers), "run")
        if findings:
            key, blamed = (*difference.grown, *difference.busier())[0], findings[0].function
            what = f"{grew} {since}: {difference.describe(key)}" if difference.grown else f"runs far more often {since}"
            place = f"The function {key}" if key.name else f"The top level of {key.path}"
            return f"{place} {what}" + ("." if blamed == key else f", because of {blamed}."), True
        if difference.shifts[WHOLE] is Shift.UP:
            return f"The command {grew} {since}, {whole}, but no function of the project accounts for it.", True
        if difference.unsure:
            key = difference.unsure[0]
            hint = f"{key} went {difference.describe(key)}"
            doubt = f"{hint}, but {rounds} of each version scatter too much to tell that from noise."
            # Among many functions, some small one nearly always strays.
            if difference.pairs[key].growth >= total * _DOUBTFUL_SHARE:
                return f"No verdict: {doubt}", None
            self._lab.notes.append(f"The nearest case: {doubt}")
        if total < difference.least:
            self._lab.notes.append(f"The project's code took only {self._measure.shown(total)}; give it more work.")
        least = self._measure.shown(difference.least)
        self._lab.notes.append(f"A function counts once it grows by 20% and by {least}.")
        return f"Nothing {grew} {since}. The whole command: {whole}, in {rounds} of each version.", False

    def _bisect_step(self) -> Step | None:
        good, now = (median(self._measured[each].wholes) for each in (self._good, self._now))
        commits = self._store.ask("rev-list", "--count", f"{self._commit}..{self._store.snapshot}")
        # A profiler's overhead is in both times, so only a wide gap gives a limit that holds without it.
        if self._measure is Measure.MEMORY or now < good * 3 or int(commits or 0) < 2:
            return None
        recipe = replace(self._recipe, slower_than=float(f"{(good * now) ** 0.5:.2g}"))
        return Step("Find the commit:", sleuth_line(self._lab, "bisect", "--good", self._name, *recipe.words()))

    def _confirm(self, difference: Difference) -> bool:
        """Takes the first suspect's file back, and sees whether the growth goes."""
        lab, store, key, first = self._lab, self._store, difference.grown[0], difference.findings()[0]
        path, pair = store.from_project(first.function.path), difference.pairs[key]
        before, now = store.entries(self._commit).get(path), store.entries(store.snapshot).get(path)
        if not before or before == now or self._now.tree.show(store.edited(store.snapshot, {path: before})):
            return False
        lab.doing(f"Trying the old {first.function.path}", _CONFIRMING_RUNS)
        self._now.show(store.edited(store.snapshot, {path: before}))
        total = median(each.total for each in self._measured[self._now].ledgers)
        amounts, totals = [], []
        for _ in range(_CONFIRMING_RUNS):
            recording = self._run(self._now, self._mode)
            if not recording.trial or recording.samples.lost or trouble_in(recording.trial, self._recipe):
                return False
            ledger = charge(recording.samples.threads, self._now.project, with_imports=True)
            amounts.append(difference.folded(ledger)[key])
            totals.append(ledger.total)
        return max(amounts) < median(pair.before) + pair.growth / 2 and median(totals) < total - pair.growth / 2
