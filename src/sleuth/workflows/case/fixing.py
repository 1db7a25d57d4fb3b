"""`fix --case`."""

from dataclasses import replace

from sleuth.case import bisections
from sleuth.case.entries import Opened
from sleuth.case.state import Case
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.repair.options import FixReport
from sleuth.trials.environment import site_in
from sleuth.trials.recipe import Recipe
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.case.verifying import is_same_check, record_options
from sleuth.workflows.fix.finding import FixOptions


def for_the_case(name: str, repository: Repository, options: FixOptions, recipe: Recipe | None) -> FixOptions:
    folder = Folder(name, repository)
    case = folder.read(to_work_on=True)
    marks = case.reproduction.marks if case.reproduction and case.is_reproduced else ()
    good = options.good or (case.last(Opened) or Opened()).good
    bisection = bisections.standing(case, repository) if marks and _is_its_own(recipe, folder, case) else None
    # A --good of the user's may lead past what stopped the earlier search.
    if bisection and options.good and not bisection.hunks:
        bisection = None
    return replace(options, redactor=folder.redactor, marks=marks, good=good, bisection=bisection)


def _is_its_own(recipe: Recipe | None, folder: Folder, case: Case) -> bool:
    """A --setup may make commits run that did not."""
    try:
        own, cwd = folder.recipe(case)
    except SleuthError:
        return False
    is_here = cwd == site_in(folder.repository).cwd
    return recipe is not None and is_here and is_same_check(recipe, own) and recipe.setup == own.setup


def told_to_the_case(name: str, repository: Repository, report: FixReport, recipe: Recipe | None) -> FixReport:
    try:
        return record_options(name, repository, report, True, recipe)
    except SleuthError as error:
        if report.applied is None:
            raise
        return replace(report, notes=(f"It is not recorded in the case {name}. {error.message}",))
