"""The step at which the optional model proposes a plan. Its code runs only with the user's leave."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sleuth.case.suggested import suggested_plan
from sleuth.phrasing import counted, listed
from sleuth.settings import load_settings
from sleuth.techniques.report import INTERRUPTED, Step, TechniqueReport, finished, shell_line
from sleuth.triage.shell import as_path
from sleuth.trials.lab import Conditions, Ending, Lab
from sleuth.workflows.case.planning import free_plan_file, freeze_plan
from sleuth.workflows.case.testing import run_plan
from sleuth.workflows.debug.inquiry import Inquiry
from sleuth.workflows.fix.finding import FixOptions, model_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Hypotheses(TechniqueReport):
    plan: str | None = None
    """The file, as the user would type it."""
    waiting: tuple[str, ...] = ()
    """What it would evaluate, while that is not allowed."""


def hypotheses(inquiry: Inquiry, known: Sequence[str], conditions: Conditions) -> Hypotheses:
    folder, options, repository = inquiry.folder, inquiry.options, inquiry.folder.repository
    with Lab.opened(repository, conditions, folder.redactor) as lab:
        model = model_of(FixOptions(model_url=options.model_url, model=options.model), lab)
        assert model is not None
        report = Hypotheses(summary="The model had not answered.")
        with lab.bounded():
            budget = load_settings(repository.text, budget=options.diagnosis.budget).budget
            found = suggested_plan(model, inquiry.reproduced.clues(repository), budget, known)
            report = Hypotheses(summary=found.reason or "")
            if found.plan:
                file = free_plan_file(folder)
                file.write_text(found.text, encoding="utf-8")
                shown, waiting = folder.shown_path(file), tuple(map(str, found.evaluated))
                line = shell_line(lab, "sleuth", "case", "plan", *repository.option(), folder.name, as_path(shown))
                step = Step("Read the model's conditions. If they may run, freeze the plan, and test it.", line)
                summary = f"The model wrote {counted(len(found.plan.hypotheses), 'rival')}; none of its code was run."
                report = Hypotheses(summary=summary, plan=shown, waiting=waiting, next=step)
                if options.allows_conditions:
                    report = _tested(inquiry, report, lab, replace(conditions, time_budget=max(lab.seconds_left, 1)))
        return finished(replace(report, notes=(*model.notes, *report.notes)), lab)


def _tested(inquiry: Inquiry, report: Hypotheses, lab: Lab, conditions: Conditions) -> Hypotheses:
    name, repository = inquiry.folder.name, inquiry.folder.repository
    for each in report.waiting:
        lab.say(f"Allowed: {each}")
    if refusals := freeze_plan(name, repository, report.plan or "").refusals:
        problems = listed([f"{each.row}: {each.problem}" for each in refusals], 2)
        return Hypotheses(summary=f"The model's plan was refused ({problems}).")
    tested = run_plan(name, repository, conditions)
    lab.runs += len(tested.runs)
    lab.ending = Ending.INTERRUPTED if tested.exit_status == INTERRUPTED else lab.ending
    verdicts = ", ".join(f"{row} {verdict}" for row, verdict in tested.verdicts.items())
    return Hypotheses(summary=f"The model's plan was tested: {verdicts}.", plan=report.plan, next=tested.next)
