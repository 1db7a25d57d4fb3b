"""From a reproduction to what the sources of fixes go by."""

from dataclasses import dataclass, replace

from sleuth.codebase.repository import Repository
from sleuth.failure.execution import Observed
from sleuth.failure.redaction import Redactor
from sleuth.progress import Progress, silent
from sleuth.repair.clues import Clues
from sleuth.trials.recipe import Recipe
from sleuth.workflows.diagnoser import Options
from sleuth.workflows.diagnosis import RunReport
from sleuth.workflows.run import RunOptions, run

SUSPECTS = 15


@dataclass(frozen=True, slots=True)
class Reproduced:
    report: RunReport
    observed: Observed

    def clues(self, repository: Repository) -> Clues:
        report = self.report
        return Clues(
            repository=repository,
            symptom=report.reproduction.symptom,
            failures=report.failures,
            suspects=report.suspects,
            executed=self.observed.executed,
            values=report.values,
            advice=report.triage.advice,
            test_failure=report.test_failure,
        )


def reproduce(
    recipe: Recipe,
    repository: Repository,
    good: str | None = None,
    redactor: Redactor | None = None,
    progress: Progress = silent,
    running: RunOptions | None = None,
) -> Reproduced:
    seen: list[Observed] = []
    running = replace(running or RunOptions(), redactor=redactor, observes=seen.append)
    return Reproduced(run(recipe, repository, Options(good=good, top=SUSPECTS), running, progress), seen[0])
