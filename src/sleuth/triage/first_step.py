"""The command that starts a class's technique."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sleuth.locate.budget import Suspect
from sleuth.triage.experiments import Setting, investigation, own_experiment, profile_options
from sleuth.triage.model import Advice, FailureClass, Technique
from sleuth.triage.rerun import Rerun
from sleuth.triage.routes import DATA_FLOW, Route
from sleuth.triage.shell import command, git_line

_BROKEN_CONTRACT = ("http-bad-request", "payload-shape", "schema-violation")


def first_step(
    route: Route, setting: Setting, advice: Sequence[Advice], rerun: Rerun | None, suspect: Suspect | None
) -> Technique:
    """A known error's own check takes a moment, so it comes before any technique."""
    class_, in_git = setting.class_, setting.timeline.has_commits
    step = Technique(name=route.technique, cost=route.cost, action=route.action, command=None)
    if check := next((each.command for each in advice if each.command and each.class_ is class_), None):
        return replace(step, command=check)
    if class_ is FailureClass.TOOLING:
        status = git_line(setting.repository, "status", "--short", "--branch", "--ignored")
        return replace(step, command=status if in_git else None)
    if class_ is FailureClass.CONFIGURATION and setting.unset_variable:
        return replace(step, command=_search_for(setting.unset_variable, setting))
    own = own_experiment(setting)
    # Coverage chooses the function to watch better than a failed test's words do.
    if own and not (class_ in DATA_FLOW and not setting.was_run):
        is_ready = class_ is not FailureClass.INTEGRATION or setting.handover is not None
        return replace(step, action=own.action, command=own.command, template=None if is_ready else _boundary(advice))
    if setting.was_run and route.can_be_handed_over and (whole := investigation(setting.handover)):
        return replace(step, action=f"{route.action} Sleuth can run the experiments for that.", command=whole.command)
    if rerun:
        return replace(step, command=rerun.closer_look)
    template = command("sleuth", *_wanting_a_command(route, setting), *setting.repository.option(), "--", "CMD")
    return replace(step, command=_meanwhile(suspect, setting), template=None if setting.was_run else template)


def _boundary(advice: Sequence[Advice]) -> str:
    is_rejected = any(each.pattern in _BROKEN_CONTRACT for each in advice)
    return "sleuth boundary RECORDING --schema SCHEMA" if is_rejected else "sleuth boundary SENT RECEIVED"


def _wanting_a_command(route: Route, setting: Setting) -> tuple[str, ...]:
    class_ = setting.class_
    if not route.can_be_handed_over:
        return ("run",)
    if class_ is FailureClass.TIMING_RACE:
        return ("flaky",)
    if class_ is FailureClass.PERFORMANCE:
        return ("profile", *profile_options(setting)) if setting.is_profiled else ("debug", "--slower-than", "SECONDS")
    if class_ in DATA_FLOW and setting.stages:
        return ("probes", "watch", *setting.stages)
    # A wrong result that raises nothing ends with status 0.
    return ("debug", "--fails-if", "REGEX") if class_ in DATA_FLOW and not setting.has_failure else ("debug",)


def _meanwhile(suspect: Suspect | None, setting: Setting) -> str | None:
    """What needs no reproduction: the first suspect's callers where a value is at fault, else the latest changes."""
    class_, in_git = setting.class_, setting.timeline.has_commits
    name = re.fullmatch(r"[A-Za-z_]\w{2,80}", (suspect.symbol or "").rpartition(".")[2]) if suspect else None
    if name and (class_ in (*DATA_FLOW, FailureClass.RUNTIME_CRASH) or not in_git):
        return _search_for(name[0], setting)
    return git_line(setting.repository, "log", "--oneline", "-10") if in_git else None


def _search_for(name: str, setting: Setting) -> str | None:
    scope = ["--untracked"] if setting.timeline.has_commits else ["--no-index", "--exclude-standard"]
    return git_line(setting.repository, "grep", *scope, "-nIw", name)
