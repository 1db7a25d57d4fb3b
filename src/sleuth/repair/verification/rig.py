"""Runs one command on any version of the project, and tells what became of each test."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from sleuth.failure.model import Failure
from sleuth.phrasing import shortened
from sleuth.trials.model import Outcome
from sleuth.trials.oracle import Ground, Judgement, Oracle, marks_of
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners.contract import Arrangement, Invocation, Result
from sleuth.trials.scratch.tree import ScratchTree, Versions
from sleuth.trials.subject import patience
from sleuth.trials.totals import drops_instead, skips_instead, totals_of
from sleuth.trials.trial import Trial

WHOLE = ""
"""The name of the command itself, where its failure is no one test's."""

_SYMPTOM_CHARS = 300
_PARAMETERS = re.compile(r"\[.*\]$", re.DOTALL)
_CARGO_TARGET = re.compile(r"^(?:-p \S++ )?(?:--lib|--doc|--(?:bin|test|example|bench) \S++) (?=\S)")
_DOC_LINE = re.compile(r" \(line \d++\)$")
_NO_TEST = re.compile(r"\bhook\b|\.[cm]?[jt]sx?$")
_CARGO_STOPS = re.compile(r"\bcargo test\b(?!.*--no-fail-fast)")
_STOPS = re.compile(r"(?<![\w-])(?:-[qvs]*+x[qvs]*+|--bail|--?fail-?fast|--stepwise|--sw)(?![\w-])")


@dataclass(frozen=True, slots=True)
class Version:
    tree: str
    expected: str | None = None
    """The --expected file as this version has it, where the change edits that file."""


@dataclass(frozen=True)
class Ran:
    """One run. Its text is not redacted, except for its failures."""

    judgement: Judgement
    is_judged_whole: bool
    trial: Trial | None = None
    """None if the version could not be built."""
    command: str = ""
    left: tuple[str, ...] = ()
    """The files that it made, changed or deleted, from the top of the checkout."""

    @cached_property
    def listed(self) -> dict[str, Result] | None:
        listing = self.trial.record.listing if self.trial else None
        if listing is None:
            return None
        results: dict[str, Result] = {}
        for label, result in listing.results.items():
            if result is Result.FAILED or results.get(_lasting(label)) in (None, Result.SKIPPED):
                results[_lasting(label)] = result
        return results

    def may_have_stopped(self, others: Iterable[str]) -> bool:
        """Whether it may have ended at a failure, before its other tests. Another run of it had `others`."""
        if not self.failing:
            return False
        # pytest says so, wherever the option came from.
        has_said = self.trial is not None and b"! stopping after " in self.trial.record.finished.stdout
        if has_said or self.load_error or _STOPS.search(self.command) or _CARGO_STOPS.search(self.command):
            return True
        if self.listed is None:
            return False
        is_panic = any(each.language == "go" and each.error_type for each in self.failures)
        return is_panic or any(self.of(each) is None for each in others)

    @property
    def obstacle(self) -> str | None:
        """Why some or all of it did not run."""
        listing = self.trial.record.listing if self.trial else None
        if listing and listing.obstacle:
            return listing.obstacle
        return self.judgement.reason if self.is_void and not self.ran_no_test else None

    @property
    def is_void(self) -> bool:
        return self.judgement.outcome is Outcome.NOTHING_RAN

    @property
    def ran_no_test(self) -> bool:
        """The runner did its work, and found nothing to run."""
        return self.listed is not None and set(self.listed.values()) <= {Result.SKIPPED}

    @property
    def status(self) -> int | None:
        return self.trial.record.finished.status if self.trial else None

    @property
    def seconds(self) -> float:
        return self.trial.record.finished.seconds if self.trial else 0

    @cached_property
    def failures(self) -> tuple[Failure, ...]:
        return self.trial.reading.failures if self.trial else ()

    @cached_property
    def load_error(self) -> Failure | None:
        """What in the project kept its tests from being built or imported."""
        if not (self.obstacle and self.status):
            return None
        failed = [name for name, result in (self.listed or {}).items() if result is Result.FAILED]
        own = (each for each in self.failures if each.origin or each.test_file)
        return next((each for each in own if not any(_is_of(each, name) for name in failed)), None)

    @cached_property
    def failing(self) -> list[str]:
        """What makes the command fail."""
        if self.is_void:
            return [WHOLE] if self.load_error else []
        if self.judgement.outcome is Outcome.PASSED:
            return []
        if self.is_judged_whole:
            return [WHOLE]
        return [*self.failed_tests, *[WHOLE] * bool(self.load_error)] or [WHOLE]

    @cached_property
    def failed_tests(self) -> list[str]:
        """A runner without an adapter names those that fail, and no others."""
        if self.listed is not None:
            return [name for name, result in self.listed.items() if result is Result.FAILED]
        return list(dict.fromkeys(each.test for each in self.failures if each.test)) if self.status else []

    def of(self, test: str) -> Result | None:
        """None if it did not run."""
        if test in self.failing or test in self.failed_tests:
            return Result.FAILED
        if test != WHOLE and self.listed is not None:
            is_parent = any(name.startswith(f"{test}/") for name in self.failed_tests)
            return Result.FAILED if is_parent else self.listed.get(test)
        return None if self.is_void or (test != WHOLE and WHOLE in self.failing) else Result.PASSED

    def skips_what_fails_in(self, other: "Ran") -> bool:
        if self.trial is None or other.trial is None:
            return False
        return skips_instead(totals_of(other.trial), totals_of(self.trial))

    def drops_what_fails_in(self, other: "Ran") -> bool:
        """A hook or a file that fails is counted as a test, and once it is mended no longer."""
        is_of_tests = other.failed_tests and not any(map(_NO_TEST.search, other.failed_tests))
        if self.trial is None or other.trial is None or not is_of_tests:
            return False
        return drops_instead(totals_of(other.trial), totals_of(self.trial))

    def fails(self, tests: Iterable[str]) -> bool:
        return any(self.of(each) is Result.FAILED for each in tests)

    def passes(self, tests: Iterable[str]) -> bool:
        return all(self.of(each) is Result.PASSED for each in tests)

    def failure_of(self, test: str) -> Failure | None:
        if self.of(test) is not Result.FAILED or self.judgement.ground is not Ground.STATUS:
            return None
        if test == WHOLE:
            return self.load_error or next(iter(self.failures), None)
        return next((each for each in self.failures if _is_of(each, test)), None)

    def marks_of(self, test: str) -> tuple[str, ...]:
        failure = self.failure_of(test)
        return marks_of([failure]) if failure else self.judgement.marks

    def symptom_of(self, test: str) -> str:
        failure = self.failure_of(test)
        if failure and failure.expected is not None and failure.actual is not None:
            return shortened(f"expected {failure.expected}, got {failure.actual}", _SYMPTOM_CHARS)
        return shortened(failure.headline() if failure else self.judgement.reason, _SYMPTOM_CHARS)


class Rig:
    """A run starts from a clean tree. The base and the changes have a tree each, so that builds are spared."""

    def __init__(self, versions: Versions, recipe: Recipe, base: str) -> None:
        self.lab, self.recipe = versions.lab, recipe
        self._versions, self._base = versions, base
        self._trees: dict[bool, ScratchTree] = {}
        self._clean: dict[bool, set[bytes]] = {}
        self._used: set[bool] = set()
        self._first: dict[Version, Ran] = {}
        self._usual_seconds: float | None = None

    def first(self, version: Version) -> Ran:
        """The whole command, run only the first time that it is asked for."""
        if version not in self._first:
            self._first[version] = self.run(version)
        return self._first[version]

    def run(self, version: Version, tests: Sequence[str] = (), *, without: Sequence[str] = (), on: bool = False) -> Ran:
        """Of only these tests, where the runner can single them out.

        The tree lacks the files of `without`. With `on`, it stays as this version's last run left it.
        """
        is_base = version.tree == self._base
        if is_base not in self._trees:
            self._trees[is_base] = ScratchTree(self._versions, self.recipe)
        tree, is_whole = self._trees[is_base], self.recipe.judges_the_whole_run
        if is_base in self._used and not on:
            tree.forget()
        was_shown = tree.shows(version.tree)
        if obstacle := tree.show(version.tree):
            return Ran(Judgement(Outcome.NOTHING_RAN, obstacle), is_whole)
        if not was_shown:
            self._clean[is_base] = tree.strays()
        runner = tree.bench.runner
        self._used.add(is_base)
        tree.drop(without)

        def invocation(folder: Path) -> Invocation:
            narrowed = runner.only(tests, folder, measure=False) if tests and WHOLE not in tests else None
            # Only this form of `go test` names the tests that pass.
            return narrowed or runner.arranged(Arrangement(), folder)

        trial = self.lab.run(tree.bench, invocation, patience(self.recipe, self._usual_seconds))
        assert trial is not None
        tree.check(trial)
        left = tuple(sorted(map(os.fsdecode, tree.strays() ^ self._clean[is_base])))
        if not left and not without:
            self._used.remove(is_base)
        recipe = self.recipe if version.expected is None else replace(self.recipe, expected=version.expected)
        judgement = Oracle(recipe, code_moves=True).judge(trial)
        judgement = replace(judgement, reason=tree.as_in_checkout(judgement.reason))
        ran = Ran(judgement, is_whole, trial, " ".join(self.recipe.command), left)
        # A run that stopped at a failure says little of how long a whole one takes.
        if not tests and not ran.is_void and (len(ran.listed or ()) > len(ran.failed_tests) or not ran.failing):
            self._usual_seconds = max(self._usual_seconds or 0, ran.seconds)
        return ran

    def shown(self, text: str) -> str:
        for tree in self._trees.values():
            text = tree.as_in_checkout(text)
        return self.lab.shown(text)


def stem_of(test: str) -> str:
    """The name that all the cases of a parametrized test share."""
    return _PARAMETERS.sub("", test) if "::" in test else test


def _lasting(label: str) -> str:
    """A name that holds in every version. Cargo names a test's binary only if it fails, and a doc test by its line."""
    name = _CARGO_TARGET.sub("", label)
    return _DOC_LINE.sub("", name) if ".rs - " in name else name


def _is_of(failure: Failure, test: str) -> bool:
    return failure.test is not None and test.endswith(_lasting(failure.test))
