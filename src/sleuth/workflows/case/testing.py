"""`case test`: runs the reproduction under the frozen plan, and computes the verdicts."""

from dataclasses import replace

from sleuth.case.code import changed_since
from sleuth.case.entries import Gate, Planned, Run, Tested
from sleuth.case.experiment import Experiment
from sleuth.case.model import CaseReport
from sleuth.case.plan import Hypothesis, Means
from sleuth.case.verdicts import Verdict, rulings
from sleuth.codebase.kinds import language_of
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.failure.redaction import rewritten
from sleuth.phrasing import listed
from sleuth.techniques.report import INTERRUPTED
from sleuth.telemetry.store.writing import Writer
from sleuth.trials.lab import Conditions, Ending, Lab
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.case.planning import plan_files

_ENDINGS = {
    Ending.INTERRUPTED: "It was interrupted; the runs that had ended are recorded.",
    Ending.OUT_OF_TIME: "The time budget ran out; the runs that had ended are recorded.",
}


def run_plan(
    name: str,
    repository: Repository,
    conditions: Conditions,
    repeat: int | None = None,
    gates: tuple[str, ...] = (),
    reason: str | None = None,
) -> CaseReport:
    folder = Folder(name, repository)
    case, skips = folder.read(to_work_on=True), folder.skips(gates, reason)
    planned = case.last(Planned)
    if planned is None:
        raise SleuthError("no-plan", f"'{name}' has no plan to test.", f"Start one with: sleuth case draft {name}")
    (recipe, cwd), reproduced = folder.recipe(case), case.reproduction
    assert reproduced is not None
    changed = changed_since(planned.code, repository, plan_files(case))
    faults = [f"the code has changed since the plan, by more than probes, in {listed(changed)}"] * bool(changed)
    skipped = tuple(replace(each, problems=tuple(faults)) for each in skips.values() if changed)
    with Lab.opened(repository, replace(conditions, stdin=bytes), folder.redactor) as lab:
        lab.site = replace(lab.site, cwd=cwd)
        experiment = Experiment(lab, recipe, reproduced, planned.plan, repeat)
        if not changed or Gate.ADDITIVE in skips:
            with lab.bounded():
                experiment.run()
        # A run may write data files, but its code must hold still.
        if since := [each for each in changed_since(planned.code, repository, plan_files(case)) if language_of(each)]:
            faults = faults or [f"the code changed during the runs, in {listed(since)}"]
        tested = Tested(
            keys=planned.keys, runs=tuple(experiment.runs), faults=(*faults, *experiment.faults), skips=skipped
        )
        tested = replace(tested, runs=_without_secrets(tested, folder))
        found = rulings(case.rows, [*case.since_the_reproduction(Tested), tested], of_the_last=True)
        verdicts = {row: found[row].verdict.value for row in planned.keys}
        folder.journal.append(replace(tested, verdicts=verdicts), seconds=lab.seconds)
    if tested.runs and any(each.means is Means.QUERY for each in planned.plan.observations.values()):
        with Writer.open(repository.root) as store:
            store.cite(name, [each.id for each in tested.runs])
    is_answer = Verdict.CONFIRMED.value in verdicts.values()
    return replace(
        folder.report(found),
        runs=tested.runs,
        notes=tuple(
            dict.fromkeys(
                map(lab.shown, filter(None, (_ENDINGS.get(lab.ending), *lab.notes, *_doubts(planned, tested))))
            )
        ),
        redacted=folder.redactor.counts,
        exit_status=INTERRUPTED if lab.ending is Ending.INTERRUPTED else int(not is_answer),
    )


def _without_secrets(tested: Tested, folder: Folder) -> tuple[Run, ...]:
    """A secret may be recognised only in a later run."""
    recall = folder.redactor.recall
    return tuple(
        replace(rewritten(run, recall), seen={name: rewritten(each, recall) for name, each in run.seen.items()})
        for run in tested.runs
    )


def _doubts(planned: Planned, tested: Tested) -> list[str]:
    """What a passing run shows too may be needed for the failure, but is not enough for it."""
    passing = [run for run in tested.runs if not run.failed and not run.faults]
    return [
        f"The signature of {name} also showed in {sum(shows)} of {len(passing)} runs without the failure."
        for name, row in planned.plan.hypotheses.items()
        if any(shows := [_shows(row, run) for run in passing])
        and all(_shows(row, run) for run in tested.runs if run.failed)
    ]


def _shows(row: Hypothesis, run: Run) -> bool:
    return all(name in run.seen and run.seen[name].present == (name in row.present) for name in row.needs)
