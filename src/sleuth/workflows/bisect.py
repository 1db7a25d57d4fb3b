"""`bisect`: the commit that brought a failure, and the hunks of it that cause the failure."""

from sleuth.codebase.repository import Repository
from sleuth.techniques.bisect.account import account_of
from sleuth.techniques.bisect.investigation import BisectOptions, Investigation
from sleuth.techniques.bisect.model import Bisection
from sleuth.techniques.report import finished
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe
from sleuth.workflows.scrutiny import Functions, scrutinized


def bisect(
    recipe: Recipe, repository: Repository, options: BisectOptions, conditions: Conditions, suspects: Functions = ()
) -> Bisection:
    with Lab.opened(repository, conditions) as lab:
        investigation = Investigation(lab, recipe, options)
        with lab.bounded():
            investigation.run()
        found = account_of(investigation)
        with lab.bounded():
            found = scrutinized(investigation, found, suspects)
        return finished(found, lab)
