"""`flaky`: how often a command fails, and what that depends on."""

from sleuth.codebase.repository import Repository
from sleuth.techniques.flaky.investigation import investigate
from sleuth.techniques.flaky.model import FlakyReport
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe


def flaky(recipe: Recipe, repository: Repository, conditions: Conditions, repeat: int | None = None) -> FlakyReport:
    with Lab.opened(repository, conditions) as lab:
        return investigate(lab, recipe, repeat)
