"""`fix --case`."""

from dataclasses import replace

from sleuth.case.entries import Opened
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.repair.options import FixReport
from sleuth.trials.recipe import Recipe
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.case.verifying import record_options
from sleuth.workflows.fix.finding import FixOptions


def for_the_case(name: str, repository: Repository, options: FixOptions) -> FixOptions:
    folder = Folder(name, repository)
    case = folder.read(to_work_on=True)
    marks = case.reproduction.marks if case.reproduction and case.is_reproduced else ()
    good = options.good or (case.last(Opened) or Opened()).good
    return replace(options, redactor=folder.redactor, marks=marks, good=good)


def told_to_the_case(name: str, repository: Repository, report: FixReport, recipe: Recipe | None) -> FixReport:
    try:
        return record_options(name, repository, report, True, recipe)
    except SleuthError as error:
        if report.applied is None:
            raise
        return replace(report, notes=(f"It is not recorded in the case {name}. {error.message}",))
