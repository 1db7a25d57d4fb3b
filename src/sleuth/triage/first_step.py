"""The command that starts a class's technique."""

import re
from collections.abc import Sequence

from sleuth.locate.budget import Suspect
from sleuth.triage.model import Advice, FailureClass
from sleuth.triage.rerun import Rerun
from sleuth.triage.shell import command


def first_check(class_: FailureClass, advice: Sequence[Advice]) -> str | None:
    """A known error's own check takes a moment, so it comes before any technique."""
    return next((each.command for each in advice if each.command and each.class_ is class_), None)


def first_command(class_: FailureClass, suspect: Suspect | None, rerun: Rerun | None, *, in_git: bool) -> str | None:
    """Without a test to rerun, it finds the first suspect's callers; without a suspect, the latest changes."""
    if class_ is FailureClass.TOOLING:
        return command("git", "status", "--short", "--branch", "--ignored") if in_git else None
    if rerun:
        return rerun.closer_look
    if suspect and (name := re.fullmatch(r"[A-Za-z_]\w{2,80}", (suspect.symbol or "").rpartition(".")[2])):
        return command(
            "git", "grep", *(["--untracked"] if in_git else ["--no-index", "--exclude-standard"]), "-nIw", name[0]
        )
    return command("git", "log", "--oneline", "-10") if in_git else None
