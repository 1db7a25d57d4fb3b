"""`sleuth reduce`: the smallest input that gives the same failure."""

from sleuth.codebase.repository import Repository
from sleuth.techniques.reduce.model import ReduceReport
from sleuth.techniques.reduce.reduction import reduce as reduce_in
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe


def reduce(
    recipe: Recipe,
    repository: Repository,
    conditions: Conditions,
    file: str,
    output: str | None = None,
    enough: int = 0,
) -> ReduceReport:
    with Lab.opened(repository, conditions) as lab:
        return reduce_in(lab, recipe, file, output, enough)
