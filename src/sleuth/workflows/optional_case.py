"""`run`, the techniques, `verify` and `fix` as every front calls them: each records its work if a case is named.

Each loads only its own workflow, and a case's modules only for a case.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sleuth.codebase.repository import Repository
from sleuth.trials.recipe import Recipe
from sleuth.workflows.inputs import expected_output

if TYPE_CHECKING:
    from sleuth.repair.options import FixReport
    from sleuth.repair.verification.model import Verification
    from sleuth.techniques.report import Report
    from sleuth.trials.lab import Conditions
    from sleuth.workflows.fix.finding import FixOptions
    from sleuth.workflows.run import Runs
    from sleuth.workflows.verify import VerifyOptions


def recipe_of(case: str | None, repo: str | os.PathLike[str] | None, given: Mapping[str, Any]) -> Recipe:
    """`given` holds the options that were given, `expected` as a file's name. Without a command it is the case's."""
    chosen = dict(given)
    command = chosen.pop("command", ())
    if "expected" in given:
        name = given["expected"]
        chosen["expected"] = expected_output(name)
        # It is named again from the command's folder, which is not the current one for a project elsewhere.
        is_inside = Path.cwd().resolve().is_relative_to(Repository.open(repo).root)
        chosen["expected_file"] = name if is_inside else str(Path(name).resolve())
    if case is None or command:
        return Recipe(command=command, **chosen)
    from sleuth.workflows.case.recording import recipe_here

    return recipe_here(case, Repository.open(repo), chosen)


def runner(case: str | None, repository: Repository) -> "Runs":
    """A case that cannot be worked on is refused here, before anything runs."""
    if case is None:
        from sleuth.workflows.run import run

        return run
    from sleuth.workflows.case.recording import run_in

    return run_in(case, repository)


def technique(
    case: str | None,
    repo: str | os.PathLike[str] | None,
    name: str,
    command: Sequence[str],
    work: "Callable[[Conditions], Report]",
) -> "Callable[[Conditions], Report]":
    """`work`, which is the technique `name`. `command` is empty if none was given."""
    if case is None:
        return work
    from sleuth.workflows.case.recording import recorded

    return recorded(case, Repository.open(repo), name, command, work)


def verify(
    case: str | None, recipe: Recipe, repository: Repository, options: "VerifyOptions", conditions: "Conditions"
) -> "Verification":
    if case is None:
        from sleuth.workflows import verify as alone

        return alone.verify(recipe, repository, options, conditions)
    from sleuth.workflows.case.verifying import verify_in

    return verify_in(case, repository, recipe, options, conditions)


def fix(recipe: Recipe, repository: Repository, options: "FixOptions", conditions: "Conditions") -> "FixReport":
    from sleuth.workflows.fix.command import find_fixes

    report = find_fixes(recipe, repository, _informed(options, repository, recipe), conditions)
    return _told(options.case, repository, report, recipe)


def apply(
    number: int, recipe: Recipe | None, repository: Repository, options: "FixOptions", conditions: "Conditions"
) -> "FixReport":
    """It is recorded in the case that the search was made for, even if none is named now."""
    from sleuth.workflows.fix.command import apply_fix

    report, case = apply_fix(number, recipe, repository, _informed(options, repository, recipe), conditions)
    return _told(case, repository, report, recipe)


def _informed(options: "FixOptions", repository: Repository, recipe: Recipe | None) -> "FixOptions":
    if options.case is None:
        return options
    from sleuth.workflows.case.fixing import for_the_case

    return for_the_case(options.case, repository, options, recipe)


def _told(case: str | None, repository: Repository, report: "FixReport", recipe: Recipe | None) -> "FixReport":
    if case is None:
        return report
    from sleuth.workflows.case.fixing import told_to_the_case

    return told_to_the_case(case, repository, report, recipe)
