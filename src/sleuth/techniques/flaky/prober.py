"""Runs the user's command under a setting, and judges the run."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median

from sleuth.failure.model import Failure
from sleuth.techniques.flaky.evidence import Tally
from sleuth.techniques.flaky.setting import GIVEN, Setting, applied, load_words
from sleuth.trials.bench import Bench
from sleuth.trials.lab import Lab
from sleuth.trials.model import Outcome
from sleuth.trials.oracle import Ground, failures_of
from sleuth.trials.recipe import Recipe
from sleuth.trials.reproduction import Attempt
from sleuth.trials.runners.contract import Arrangement, Company, Invocation, Result
from sleuth.trials.subject import Subject

_SLOWDOWN_UNDER_LOAD = 4
_TRIES_FOR_AN_EXAMPLE = 20


@dataclass(frozen=True, slots=True)
class _Ran:
    """As much of a run as is replayed."""

    outcome: bool | None
    seconds: float
    is_news: bool
    """It first showed the failure, or that another test changes. A search needs the whole of such a run."""


class Prober:
    def __init__(self, lab: Lab, recipe: Recipe) -> None:
        self.lab = lab
        self.recipe = recipe
        self.bench = lab.bench(recipe)
        self.runner = self.bench.runner
        self.subject = Subject(lab, recipe)
        self.examples: dict[tuple[Setting, bool | None], Attempt] = {}
        """The first attempt with each outcome under each setting. Only their folders are kept."""
        self.history: list[bool | None] = []
        """The outcomes of the command as given."""
        self.by_test: defaultdict[str, Tally] = defaultdict(Tally)
        """Every test's results in those runs."""
        self.race: Failure | None = None
        self._first_failures: dict[str, Attempt] = {}
        self._given: list[Attempt] = []
        self._replayed: set[tuple[Setting, bool | None]] = set()
        self._seconds: defaultdict[tuple[bool, bool], list[float]] = defaultdict(list)

    @property
    def seconds_left(self) -> float:
        return self.lab.seconds_left

    def doing(self, activity: str, runs: int | None = None) -> None:
        self.lab.doing(activity, runs)

    def outcomes(self, settings: Sequence[Setting], *, is_experiment: bool = False) -> list[bool | None]:
        return self.lab.together(partial(self._outcome, is_experiment=is_experiment), settings)

    def example(self, setting: Setting, outcome: bool) -> Attempt | None:
        """A run that ended so. If the only ones were replayed, it is sought in runs that count in no tally."""
        for _ in range(_TRIES_FOR_AN_EXAMPLE):
            if (setting, outcome) in self.examples or (setting, outcome) not in self._replayed:
                break
            attempt = self.attempt(setting)
            self.examples.setdefault((setting, self._judged(attempt, setting)), attempt)
        return self.examples.get((setting, outcome))

    def seconds(self, setting: Setting) -> float:
        if known := self._seconds[_size(setting)]:
            return median(known)
        usual = self._seconds[setting.arrangement.tests is None, False] or self._seconds[_size(GIVEN)] or [1.0]
        return median(usual) * (_SLOWDOWN_UNDER_LOAD if setting.load else 1)

    def narrowed(self, setting: Setting) -> Setting:
        """Unchanged where the test is all that the command runs."""
        test, first = self.subject.test, self.subject.first
        company = self.runner.company(first.trial.record, test) if test and first else None
        listing = first.trial.record.listing if first else None
        if test is None or company is None or listing is None or (len(listing.results) == 1 and not company.loaded):
            return setting
        return replace(setting, arrangement=Arrangement(tests=(test,), flags=setting.arrangement.flags))

    def company(self, setting: Setting, outcome: bool) -> Company | None:
        """What came before the test in a run that ended so."""
        example, test = self.example(setting, outcome), self.subject.test
        return self.runner.company(example.trial.record, test) if example and test else None

    def follow(self, test: str) -> Tally:
        """From now on the failure is that of another test. Gives its tally in the runs so far, all as given."""
        self.subject = Subject(self.lab, self.recipe)
        self.subject.first, self.subject.failing = self._first_failures[test], [test]
        self.examples.clear()
        self._replayed.clear()
        self.history.clear()
        for attempt in self._given:
            result = attempt.trial.record.listing.results.get(test) if attempt.trial.record.listing else None
            outcome = None if result in (None, Result.SKIPPED) else result is Result.FAILED
            self.examples.setdefault((GIVEN, outcome), attempt)
        return self.by_test[test]

    def attempt(self, setting: Setting) -> Attempt:
        def invoke(folder: Path) -> Invocation:
            chosen = _arranged(self.bench, setting.arrangement, folder)
            return applied(setting, chosen, self.runner.site.env, self.runner.name)

        return self.subject.attempt(self.bench, invoke)

    def replayer(self, words: Sequence[str], setting: Setting) -> Callable[[object], bool | None]:
        """Runs a command that was written out for the user, as any command of theirs would be run."""
        bench = self.lab.bench(replace(self.recipe, command=tuple(words)))

        def invoke(folder: Path) -> Invocation:
            chosen = _arranged(bench, Arrangement(), folder)
            return replace(chosen, command=(*load_words(setting), *chosen.command))

        return lambda _: self._judged(self.subject.attempt(bench, invoke), setting)

    def race_in(self, attempt: Attempt) -> Failure | None:
        """A report of the race detector in the test that is followed."""
        if b"WARNING: DATA RACE" not in attempt.trial.record.finished.output:
            return None
        own = (self.subject.test or "").partition(" ")[2].partition("/")[0]
        with self.lab.lock:
            races = [each for each in attempt.trial.reading.failures if "DATA RACE" in each.headline()]
        return next((each for each in races if not own or (each.test or own).partition("/")[0] == own), None)

    def _outcome(self, setting: Setting, *, is_experiment: bool) -> bool | None:
        """The first run is always made, since it lists the tests. So is one whose race report is wanted."""
        replay, first = None if is_experiment or setting.seeks_race else self.lab.replay, self.subject.first
        trial = ("setting", setting, first.judgement.marks if first else None, self.subject.test)
        ran = replay.take(trial, _Ran, unless=lambda each: each.is_news) if replay and self.examples else None
        if ran:
            self._replayed.add((setting, ran.outcome))
        else:
            ran = self._run(setting)
            if replay:
                replay.keep(trial, ran)
        with self.lab.lock:
            self._seconds[_size(setting)].append(ran.seconds)
            self.history += [ran.outcome] * (setting == GIVEN)
        return ran.outcome

    def _run(self, setting: Setting) -> _Ran:
        is_open = self.subject.first is None
        attempt = self.attempt(setting)
        outcome = None if self._was_refused(attempt, setting) else self._judged(attempt, setting)
        with self.lab.lock:
            is_kept, changing = self.examples.setdefault((setting, outcome), attempt) is attempt, self._changing()
            if setting == GIVEN:
                is_kept = self._note_tests(attempt) or is_kept
            is_news = bool(is_open and outcome) or self._changing() != changing
        if not is_kept and attempt is not self.subject.first:
            self.lab.discard(attempt.trial)
        return _Ran(outcome, round(attempt.trial.record.finished.seconds, 4), is_news)

    def _changing(self) -> set[str]:
        return {test for test in self._first_failures if self.by_test[test].is_mixed and test != self.subject.test}

    def _was_refused(self, attempt: Attempt, setting: Setting) -> bool:
        """A runner that is too old for one of the flags exits before any test. That is not the failure to follow."""
        is_listed = bool(self.by_test) and not self.recipe.judges_the_whole_run
        if attempt.trial.record.listing or not is_listed or setting.arrangement == Arrangement():
            return False
        if attempt is self.subject.first:
            self.subject = Subject(self.lab, self.recipe)
        return True

    def _note_tests(self, attempt: Attempt) -> bool:
        """Whether any test ended as it had not before, which makes the attempt worth keeping."""
        listing, is_new = attempt.trial.record.listing, False
        for test, result in listing.results.items() if listing else ():
            if result is not Result.SKIPPED:
                failed = result is Result.FAILED
                is_new |= not self.by_test[test].count(failed)
                self.by_test[test] += Tally.of(failed)
                if failed:
                    self._first_failures.setdefault(test, attempt)
        self._given += [attempt] * is_new
        return is_new

    def _judged(self, attempt: Attempt, setting: Setting) -> bool | None:
        outcome = attempt.judgement.outcome
        if setting.seeks_race and outcome is not Outcome.NOTHING_RAN:
            race = self.race_in(attempt)
            self.race = self.race or race
            return race is not None
        if outcome is Outcome.ANOTHER_FAILURE and self._differs_only_in_words(attempt):
            return True
        return {Outcome.SAME_FAILURE: True, Outcome.PASSED: False}.get(outcome)

    def _differs_only_in_words(self, attempt: Attempt) -> bool:
        """A flaky script prints the value that it happened to get, and the oracle would go by that."""
        first = self.subject.first
        if first is None or {first.judgement.ground, attempt.judgement.ground} != {Ground.STATUS}:
            return False
        with self.lab.lock:
            shapes = [
                (
                    each.trial.record.finished.status,
                    [(failure.error_type, failure.origin) for failure in failures_of(each.trial, self.subject.test)],
                )
                for each in (first, attempt)
            ]
        return shapes[0] == shapes[1]


def _arranged(bench: Bench, arrangement: Arrangement, folder: Path) -> Invocation:
    """Where the output is what is judged, nothing may be added to it."""
    if bench.recipe.judges_the_whole_run and arrangement == Arrangement():
        return bench.runner.whole(folder, measure=False)
    return bench.runner.arranged(arrangement, folder)


def _size(setting: Setting) -> tuple[bool, bool]:
    tests = setting.arrangement.tests
    return tests is None or len(tests) > 10, setting.load is not None
