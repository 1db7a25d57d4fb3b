"""`sleuth env`: a snapshot of the environment, the differences of two, or the variables that flip a command."""

from collections.abc import Sequence

from sleuth.codebase.repository import Repository
from sleuth.techniques.environment.inquiry import compare, record
from sleuth.techniques.environment.model import EnvReport
from sleuth.trials.lab import Conditions, Lab
from sleuth.trials.recipe import Recipe


def env(
    recipe: Recipe | None,
    repository: Repository,
    conditions: Conditions,
    files: Sequence[str] = (),
    output: str | None = None,
) -> EnvReport:
    with Lab.opened(repository, conditions) as lab:
        return compare(lab, files, recipe) if files or recipe else record(lab, output)
