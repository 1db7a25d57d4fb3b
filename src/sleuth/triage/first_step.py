"""The command that starts a class's technique. Without a test to rerun, it is a search of the code."""

import re
from collections.abc import Sequence

from sleuth.locate.budget import Suspect
from sleuth.triage.model import Advice, FailureClass
from sleuth.triage.rerun import Rerun
from sleuth.triage.shell import command

_SEARCHES = {
    FailureClass.CONFIGURATION: ("-E", "-e", r"environ|[gG]etenv|process\.env|ENV\[|env::var|GetEnvironmentVariable"),
    FailureClass.INTEGRATION: ("-iE", "-e", r"webhook|base_?url|endpoint|https?://"),
    FailureClass.TIMING_RACE: ("-iwE", "-e", "thread|threading|lock|mutex|sleep|setTimeout|go func|await"),
}


def first_command(
    class_: FailureClass, suspect: Suspect | None, rerun: Rerun | None, advice: Sequence[Advice], *, in_git: bool
) -> str | None:
    if class_ is FailureClass.UNCLASSIFIED:
        return command("git", "log", "--oneline", "-10") if in_git else None
    if checked := next((each.command for each in advice if each.command and each.class_ is class_), None):
        return checked
    if rerun and class_ not in (FailureClass.CONFIGURATION, FailureClass.TOOLING):
        special = {FailureClass.TIMING_RACE: rerun.repeated, FailureClass.PERFORMANCE: rerun.profiled}
        return special.get(class_) or rerun.verbose
    if class_ is FailureClass.TOOLING and in_git:
        return command("git", "status", "--short", "--ignored")
    grep = ("git", "grep", *(() if in_git else ("--no-index", "--exclude-standard")), "-nI")
    name = suspect and re.fullmatch(r"\w{3,80}", (suspect.symbol or "").rpartition(".")[2])
    if name and class_ is not FailureClass.CONFIGURATION:
        return command(*grep, "-w", name.group())
    return command(*grep, *_SEARCHES[class_]) if class_ in _SEARCHES else None
