"""The work of the tools that run a command: `run`, `debug`, `technique`, `probes_watch`, `fix` and `verify`."""

import io
import time
from collections.abc import Callable
from dataclasses import replace

from sleuth.mcp.work.job import Job, Shown
from sleuth.reading.reader import Input
from sleuth.render.view import View
from sleuth.techniques.report import Report, Step
from sleuth.trials.lab import Conditions
from sleuth.workflows import optional_case

_RESUME = Step("Call `debug` again with the same arguments: it resumes. If it gets no further, raise `time_budget`.")


def run(job: Job) -> Shown:
    from sleuth.render.terminal import render_terminal
    from sleuth.workflows.run import RunOptions

    recipe, symptom, deadline = job.recipe(), job.symptom(), time.monotonic() + job.get("time_budget")
    running = RunOptions(
        report=Input.of("symptom", symptom) if symptom else None,
        stop_reruns=lambda: time.monotonic() > deadline,
        **job.those("repeat capture"),
    )
    work = optional_case.runner(job.get("case"), job.repository)
    found = work(recipe, job.repository, job.options(), running, job.progress)
    return Shown(found, render_terminal(found, job.view))


def debug(job: Job) -> Shown:
    from sleuth.render.case.analysis import render_analysis
    from sleuth.render.debug import render_debug, render_dry_run
    from sleuth.workflows.debug import command as workflow
    from sleuth.workflows.debug.model import DebugOptions

    recipe = job.recipe()
    chosen = DebugOptions(
        diagnosis=job.options(),
        write_up=render_analysis,
        symptom=job.symptom(),
        is_fresh="fresh" in job,
        **job.those("case env suite repeat"),
    )
    if "dry_run" in job:
        foreseen = workflow.dry_run(recipe, job.repository, chosen, job.conditions())
        return Shown(foreseen, render_dry_run(foreseen, job.view))
    found = workflow.debug(recipe, job.repository, chosen, job.conditions(), ("debug",))

    def as_a_call(step: Step | None) -> Step | None:
        return _RESUME if step and (step.command or "").startswith("sleuth debug") else step

    findings = tuple(replace(each, next=as_a_call(each.next)) for each in found.findings)
    found = replace(found, findings=findings, next=as_a_call(found.next))
    return Shown(found, render_debug(found, job.view))


def technique_bisect(job: Job) -> Shown:
    from sleuth.render.bisect import render_bisection
    from sleuth.techniques.bisect.investigation import BisectOptions
    from sleuth.workflows.bisect import bisect

    recipe, chosen = job.recipe(), BisectOptions(**job.those("good bad deterministic repeat"))
    return _performed(job, lambda told: bisect(recipe, job.repository, chosen, told), render_bisection)


def technique_flaky(job: Job) -> Shown:
    from sleuth.render.flaky import render_flaky
    from sleuth.workflows.flaky import flaky

    recipe = job.recipe()
    return _performed(job, lambda told: flaky(recipe, job.repository, told, job.get("repeat")), render_flaky)


def technique_env(job: Job) -> Shown:
    from sleuth.render.env import render_env
    from sleuth.workflows.env import env

    recipe = job.recipe() if "case" in job else job.recipe_if_any()
    return _performed(job, lambda told: env(recipe, job.repository, told, job.get("files", ())), render_env)


def technique_reduce(job: Job) -> Shown:
    from sleuth.render.reduce import render_reduce
    from sleuth.workflows.reduce import reduce

    recipe, files = job.recipe(), (job.get("file"), job.get("output"))
    return _performed(job, lambda told: reduce(recipe, job.repository, told, *files), render_reduce)


def technique_profile(job: Job) -> Shown:
    from sleuth.render.profile import render_profile
    from sleuth.techniques.profile.model import Measure, ProfileOptions
    from sleuth.workflows.profile import profile

    recipe, measure = job.recipe(), Measure.MEMORY if "memory" in job else Measure.TIME
    chosen = ProfileOptions(measure=measure, **job.those("good top"))
    return _performed(job, lambda told: profile(recipe, job.repository, told, chosen), render_profile)


def technique_boundary(job: Job) -> Shown:
    from sleuth.render.boundary import render_boundary
    from sleuth.workflows.boundary import boundary

    found = boundary(job.get("files"), io.BytesIO(), schema=job.get("schema"), entries=job.get("entry", ()))
    return Shown(found, render_boundary(found, job.view))


def probes_watch(job: Job) -> Shown:
    from sleuth.render.probes_watch import render_watch
    from sleuth.workflows.probes_watch import watch

    recipe, words = job.recipe(), [word for each in job.get("stages") for word in (each["at"], *each["capture"])]
    tests = job.get("when"), job.get("expect")
    return _performed(job, lambda told: watch(recipe, job.repository, told, words, *tests), render_watch)


def fix(job: Job) -> Shown:
    from sleuth.render.fix import render_fixes
    from sleuth.workflows.fix.finding import FixOptions

    recipe, chosen = job.recipe(), FixOptions(**job.those("good suite case"))
    found = optional_case.fix(recipe, job.repository, chosen, job.conditions())
    return Shown(found, render_fixes(found, job.view))


def verify(job: Job) -> Shown:
    from sleuth.render.verify import render_verification
    from sleuth.workflows.verify import VerifyOptions

    recipe = job.recipe()
    chosen = VerifyOptions(accepted=job.get("accept_test", ()), **job.those("base suite repeat"))
    found = optional_case.verify(job.get("case"), recipe, job.repository, chosen, job.conditions())
    return Shown(found, render_verification(found, job.view))


def _performed(job: Job, work: Callable[[Conditions], Report], render: Callable[[Report, View], str]) -> Shown:
    work = optional_case.technique(job.get("case"), job.root, job.mode, job.get("command", ()), work)
    found = work(job.conditions())
    return Shown(found, render(found, job.view))
