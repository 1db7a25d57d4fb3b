"""`case test`: runs the reproduction under the frozen plan, and computes the verdicts."""

from dataclasses import replace

from sleuth.case.code import digests
from sleuth.case.entries import Gate, Planned, Reproduced, Run, Tested
from sleuth.case.experiment import Experiment
from sleuth.case.guidance import toward_a_plan
from sleuth.case.model import CaseReport
from sleuth.case.plan import Means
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
from sleuth.workflows.case.planning import edited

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
        step = toward_a_plan(case, repository)
        remedy = " ".join(filter(None, (step.action, step.command and f"Run: {step.command}")))
        raise SleuthError("no-plan", f"'{name}' has no frozen plan to test.", remedy)
    (recipe, cwd), changed = folder.recipe(case), edited(case, repository)
    faults = [f"the code has changed since the plan, by more than probes, in {listed(changed)}"] * bool(changed)
    skipped = tuple(replace(each, problems=tuple(faults)) for each in skips.values() if changed)
    with Lab.opened(repository, replace(conditions, stdin=bytes), folder.redactor) as lab:
        lab.site = replace(lab.site, cwd=cwd)
        experiment = Experiment(lab, recipe, case, planned.plan, repeat)
        if not changed or Gate.ADDITIVE in skips:
            with lab.bounded():
                experiment.run()
        # A run may write data files, but its code must hold still.
        touched = [each for each in edited(case, repository) if each not in changed]
        if since := [each for each in touched if language_of(each)]:
            faults = faults or [f"the code changed during the runs, in {listed(since)}"]
        tested = Tested(
            keys=planned.keys, runs=tuple(experiment.runs), faults=(*faults, *experiment.faults), skips=skipped
        )
        wrote = digests(repository, [each for each in touched if each not in since])
        tested = replace(tested, runs=_without_secrets(tested, folder), wrote=wrote)
        found = rulings(case.rows, [*case.since_the_reproduction(Tested), tested], of_the_last=True)
        verdicts = {row: found[row].verdict.value for row in planned.keys}
        with folder.journal.locked():
            if len(folder.read().all(Reproduced)) != len(case.all(Reproduced)):
                message = f"'{name}' got another reproduction during the test, so these runs were not recorded."
                raise SleuthError("case-busy", message, "Test it again.")
            folder.journal.append(replace(tested, verdicts=verdicts), seconds=lab.seconds)
    if tested.runs and any(each.means is Means.QUERY for each in planned.plan.observations.values()):
        with Writer.open(repository.root) as store:
            store.cite(name, [each.id for each in tested.runs])
    is_answer = Verdict.CONFIRMED.value in verdicts.values()
    return replace(
        folder.report(found),
        runs=tested.runs,
        notes=tuple(dict.fromkeys(map(lab.shown, filter(None, (_ENDINGS.get(lab.ending), *lab.notes))))),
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
