"""The work of `case_show`, `case_note` and `case_step`."""

import json
from pathlib import Path

from sleuth.case.entries import Noted, Topic
from sleuth.errors import SleuthError
from sleuth.mcp.work.job import Job, Shown
from sleuth.render.case import terminal
from sleuth.render.case.analysis import render_analysis, render_pull_request
from sleuth.workflows.case.choices import skippable
from sleuth.workflows.case.folder import Folder, list_cases


def case_show(job: Job) -> Shown:
    view = job.get("view", "state")
    if "name" not in job and view == "state":
        cases = list_cases(job.repository)
        return Shown(cases, terminal.render_cases(cases, job.view))
    if "name" not in job:
        raise SleuthError("bad-argument", f"The {view} is that of one case.", "Give its `name`.")
    found = Folder(job.get("name"), job.repository).report()
    if view == "spec":
        from sleuth.render.case.spec import spec_of

        return Shown(found, json.dumps(spec_of(found), indent=2))
    written = {"analysis": render_analysis, "pull_request": render_pull_request}.get(view)
    return Shown(found, written(found) if written else terminal.render_case(found, job.view))


def case_note(job: Job) -> Shown:
    from sleuth.workflows.case.keeping import add_note

    topic, columns = Topic(job.get("as", "observation")), job.those("text source supports contradicts")
    found = add_note(job.get("name"), job.repository, Noted(topic=topic, next_test=job.get("next"), **columns))
    return Shown(found, terminal.render_entry(found, job.view))


def case_step_open(job: Job) -> Shown:
    from sleuth.workflows.case.opening import Framing, open_case

    framing = Framing(symptom=job.symptom(), **job.those("changed ruled_out good severity repeat"))
    found = open_case(job.get("name"), job.repository, framing, job.recipe_if_any(), job.conditions())
    return Shown(found, terminal.render_case(found, job.view))


def case_step_draft(job: Job) -> Shown:
    from sleuth.workflows.case.planning import draft_plan

    found = draft_plan(job.get("name"), job.repository, None)
    draft = f"\n\n{Path(found.written).read_text(encoding='utf-8')}" if found.written else ""
    return Shown(found, terminal.render_plan(found, job.view) + draft)


def case_step_plan(job: Job) -> Shown:
    from sleuth.workflows.case.plan_text import saved_plan
    from sleuth.workflows.case.planning import freeze_plan

    job.either("text", "file", is_needed=True)
    gates = _gates(job)
    file = job.get("file") or saved_plan(job.get("text"), Folder(job.get("name"), job.repository))
    found = freeze_plan(job.get("name"), job.repository, file, gates, job.get("reason"))
    return Shown(found, terminal.render_plan(found, job.view))


def case_step_test(job: Job) -> Shown:
    from sleuth.workflows.case.testing import run_plan

    if not 2 <= job.get("repeat", 2) <= 1000:
        raise SleuthError("bad-argument", "A test needs 2 to 1,000 runs.", "Give another `repeat`.")
    chosen = job.get("repeat"), _gates(job), job.get("reason")
    found = run_plan(job.get("name"), job.repository, job.conditions(), *chosen)
    return Shown(found, terminal.render_test(found, job.view))


def case_step_reclassify(job: Job) -> Shown:
    from sleuth.workflows.case.keeping import reclassify

    found = reclassify(job.get("name"), job.repository, job.get("class"), job.get("reason"))
    return Shown(found, terminal.render_entry(found, job.view))


def case_step_close(job: Job) -> Shown:
    from sleuth.case.cleanup import Closing
    from sleuth.workflows.case.closing import close_case

    closing = Closing(regression_test=job.recipe_if_any(), no_seam=job.get("no_seam"), misfires=job.get("misfire", ()))
    skipped = _gates(job), job.get("reason")
    found = close_case(job.get("name"), job.repository, closing, job.conditions(), render_analysis, *skipped)
    return Shown(found, terminal.render_closing(found, job.view))


def _gates(job: Job) -> tuple[str, ...]:
    return skippable(job.mode, job.get("skip", ()))
