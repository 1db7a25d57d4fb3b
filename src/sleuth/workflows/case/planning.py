"""`case draft` and `case plan`."""

import io
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from sleuth.case import freezing, gate
from sleuth.case.code import code_of, plan_files, stale_files
from sleuth.case.draft import draft
from sleuth.case.entries import Gate, Planned
from sleuth.case.model import CaseReport
from sleuth.case.plan import Refusal
from sleuth.case.plan_file import MAX_BYTES, read_plan
from sleuth.case.plan_places import free_file, unfrozen
from sleuth.case.state import Case
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.techniques.report import Step
from sleuth.triage.shell import as_path, command
from sleuth.workflows.case.folder import Folder
from sleuth.workflows.inputs import opened

_NO_LOOP = "it takes no hypotheses, since its failure is not reproduced"


def draft_plan(name: str, repository: Repository, output: str | None) -> CaseReport:
    """It never writes over a file, since that may be a plan in the making."""
    folder = Folder(name, repository)
    case = folder.read(to_work_on=True)
    if not case.is_reproduced and not case.last(Planned):
        return replace(folder.report(), refusals=(Refusal("case", _NO_LOOP),), exit_status=1)
    file = Path(output) if output else free_plan_file(folder)
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(draft(case, repository))
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SleuthError("bad-output", f"'{file}' cannot be made: {cause}.", "Give --output a new file.") from None
    shown = folder.shown_path(file)
    return replace(folder.report(), written=shown, next=_freeze(folder, "Fill it in, then freeze it.", shown))


def free_plan_file(folder: Folder) -> Path:
    return free_file(folder.journal)


def drafted(folder: Folder) -> Path:
    """The plan file that waits to be frozen. A new draft if there is none."""
    case = folder.read()
    if (file := unfrozen(case, folder.journal)) is None:
        file = free_plan_file(folder)
        file.write_text(draft(case, folder.repository), encoding="utf-8")
    return file


def freeze_plan(
    name: str, repository: Repository, file: str, gates: tuple[str, ...] = (), reason: str | None = None
) -> CaseReport:
    folder = Folder(name, repository)
    folder.read(to_work_on=True)
    skips = folder.skips(gates, reason)
    with opened([file], io.BytesIO()) as inputs:
        new, refusals = read_plan(inputs[0].content.read(MAX_BYTES + 1), inputs[0].name, repository)
    place = Path(file).resolve()
    stored_name = place.relative_to(repository.root).as_posix() if place.is_relative_to(repository.root) else str(place)
    with folder.journal.locked():
        case = folder.read(to_work_on=True)
        changed, files = edited(case, repository), plan_files(case) | {stored_name}
        plan = freezing.joined(new, case, is_other_code=bool({*changed} - files))
        refusals += gate.refusals(
            plan, {row: each for row, each in case.hypotheses.items() if row not in plan.hypotheses}
        )
        refusals += freezing.unfit(plan, new, changed, repository)
        refusals = [replace(each, row=folder.safe(each.row), problem=folder.safe(each.problem)) for each in refusals]
        stopped: dict[Gate | None, list[Refusal]] = defaultdict(list)
        for each in refusals:
            stopped[Gate.SEPARATION if each.can_be_skipped else None].append(each)
        if not case.is_reproduced:
            stopped[Gate.REPRODUCTION].append(Refusal("case", _NO_LOOP, can_be_skipped=True))
        if standing := [each for at, some in stopped.items() if at not in skips for each in some]:
            report = replace(folder.report(), refusals=tuple(dict.fromkeys(standing)), exit_status=1)
            is_looped = case.is_reproduced or Gate.REPRODUCTION in skips
            return (
                replace(report, next=_freeze(folder, "Mend those rows, and freeze it again.", file))
                if is_looped
                else report
            )
        used = (
            replace(skips[at], problems=tuple(f"{e.row}: {e.problem}" for e in some))
            for at, some in stopped.items()
            if at
        )
        code = code_of(repository, files, [each.path for each in freezing.probes_of(plan, plan.observations)])
        planned = freezing.frozen(plan, new, stored_name, code, repository, folder.safe)
        folder.journal.append(replace(planned, skips=tuple(used)))
    return replace(folder.report(), redacted=folder.redactor.counts)


def edited(case: Case, repository: Repository) -> list[str]:
    """The files that have changed since the last plan, other than by probes or by the case's own runs."""
    planned = case.last(Planned)
    return stale_files(case, planned.code, repository) if planned else []


def _freeze(folder: Folder, action: str, file: str) -> Step:
    return Step(action, command("sleuth", "case", "plan", *folder.repository.option(), folder.name, as_path(file)))
