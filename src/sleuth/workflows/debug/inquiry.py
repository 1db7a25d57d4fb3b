"""All that is known of one failure during one `debug`."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from sleuth.case.entries import Applied
from sleuth.case.ladder import ROOT_CAUSE, cause_of, rung_of
from sleuth.codebase.changes.window import GitTimeline
from sleuth.failure.model import Failure
from sleuth.techniques.bisect.account import NO_FAILURE
from sleuth.techniques.bisect.model import Bisection, Result
from sleuth.techniques.environment.model import EnvReport
from sleuth.techniques.flaky.seeds import pins_a_seed
from sleuth.techniques.report import TechniqueReport
from sleuth.triage.model import FailureClass
from sleuth.trials.environment import site_in
from sleuth.trials.model import Verdict
from sleuth.trials.recipe import Recipe
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.debug.model import DebugOptions, Taken
from sleuth.workflows.debug.notebook import Notebook
from sleuth.workflows.debug.routing import Evidence
from sleuth.workflows.fix.clues import Reproduced
from sleuth.workflows.run import PROFILED, input_files

LARGE_INPUT_BYTES = 1000
LEGIBLE_BYTES = 200
"""A reduced input of this size is quoted, and its lines are left whole."""

_OF_CHANCE = re.compile(r"(?i)\b\d\d:\d\d\b|time ?zone|tzinfo|\bUTC\b|\blocale\b|Unicode\w{0,9}Error|\bseed\b")
_UNSTEADY = (Verdict.INTERMITTENT, Verdict.ORDER_DEPENDENT, Verdict.PASSED)

Found = TypeVar("Found", bound=TechniqueReport)


@dataclass(slots=True)
class Inquiry:
    folder: Folder
    recipe: Recipe
    reproduced: Reproduced
    notebook: Notebook
    options: DebugOptions
    taken: list[Taken] = field(default_factory=list)
    results: dict[str, TechniqueReport] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    is_provoked: bool = False
    stop_reason: str | None = None
    """Why the table was left before its end."""
    alone: Recipe | None = None
    """The command without the other failures, where those have other causes."""
    suite: str | None = None
    has_healed: bool = False
    """It passes, with the code as it was when it failed."""

    @property
    def followed(self) -> Recipe:
        return self.alone or self.recipe

    @property
    def level(self) -> int:
        return rung_of(self.folder.read()).level

    @property
    def has_cause(self) -> bool:
        return cause_of(self.folder.read()).level >= ROOT_CAUSE

    @property
    def failure(self) -> Failure | None:
        report = self.reproduced.report
        test = report.reproduction.test or ""
        return next(iter(sorted(report.failures, key=lambda e: not (e.test and test.endswith(e.test)))), None)

    def result(self, name: str, kind: type[Found]) -> Found | None:
        found = self.results.get(name)
        return found if isinstance(found, kind) else None

    @property
    def is_steady(self) -> bool:
        """A few failures in a row may be chance, which the many runs of a later step bring out."""
        bisection, flipped = self.result("bisect", Bisection), self.result("env", EnvReport)
        varies = (bisection and bisection.rate is not None and bisection.rate < 1) or (flipped and flipped.intermittent)
        return not varies and self.reproduced.report.reproduction.verdict not in _UNSTEADY

    @property
    def failing_elsewhere(self) -> EnvReport | None:
        """It fails with the variables of --env, but no command that a case may keep shows that."""
        found = self.result("env", EnvReport)
        is_flipped = found is not None and any(each.confirmed for each in found.causes)
        return found if is_flipped and not self.folder.read().is_reproduced else None

    @property
    def passes_in_a_copy(self) -> bool:
        """It fails every time in the checkout, and never in a scratch tree."""
        found = self.result("bisect", Bisection)
        return found is not None and self.is_steady and found.summary.startswith(NO_FAILURE)

    @property
    def is_otherwise_in_a_copy(self) -> bool:
        """Then what the bisection shows is not about this failure."""
        found = self.result("bisect", Bisection)
        if found is None or found.result is Result.NOT_REPRODUCED:
            return self.passes_in_a_copy
        entries = [each for each in self.folder.read().since_the_reproduction(Applied) if each.technique == "bisect"]
        return bool(found.symptom and entries) and not entries[-1].is_this_failure

    @property
    def input_file(self) -> str | None:
        return large_input(self.recipe, self.folder) if self.reproduced.report.reproduction.test is None else None

    def evidence(self) -> Evidence:
        case, report, failure = self.folder.read(), self.reproduced.report, self.failure
        said = f"{failure.message} {failure.error_type} {failure.test}" if failure else report.reproduction.symptom
        return Evidence(
            class_=FailureClass(case.failure_class),
            is_reproduced=case.is_reproduced,
            is_steady=self.is_steady,
            is_timed=self.recipe.slower_than is not None,
            hints_at_chance=pins_a_seed(self.recipe.command) or bool(_OF_CHANCE.search(said[:2000])),
            has_history=GitTimeline(self.folder.repository.root, None).has_history,
            has_large_input=self.input_file is not None,
            has_other_environment=self.options.env is not None,
            can_be_probed=report.reproduction.runner in PROFILED or self.recipe.serve is not None,
            has_model=self.options.model_url is not None,
            has_cause=self.has_cause or self.failing_elsewhere is not None,
            is_provoked=self.is_provoked,
        )


def large_input(recipe: Recipe, folder: Folder) -> str | None:
    cwd = site_in(folder.repository).cwd
    files = input_files(recipe, cwd, LARGE_INPUT_BYTES) if recipe.expected is None and Path.cwd().samefile(cwd) else []
    return max(files, key=lambda each: (cwd / each).stat().st_size, default=None)
