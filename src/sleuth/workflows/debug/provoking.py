"""The command that fails, as a step found it for one that passes as given."""

import shlex

from sleuth.techniques.environment.model import EnvReport
from sleuth.techniques.flaky.model import FlakyReport
from sleuth.techniques.report import TechniqueReport
from sleuth.triage.shell import command
from sleuth.trials.lab import Ending
from sleuth.trials.recipe import Recipe


def provoking_words(found: TechniqueReport, recipe: Recipe) -> tuple[str, ...] | None:
    """None too where they would hold a secret, or would have to reach a service."""
    if found.ending is not Ending.FINISHED or recipe.serve:
        return None
    if isinstance(found, FlakyReport) and found.reproducer:
        return found.reproducer.words
    causes = found.causes if isinstance(found, EnvReport) else ()
    lines = (each.failing_command for each in causes if each.confirmed and each.failing_command)
    return next(((*lead, *recipe.command) for lead in map(_leading_env, lines) if lead), None)


def _leading_env(line: str) -> list[str]:
    try:
        words = shlex.split(line)
    except ValueError:
        return []
    if words[0] != "env" or command(*words) != line:
        return []
    at = 1
    while at < len(words) and (words[at] == "-u" or "=" in words[at]):
        at += 2 if words[at] == "-u" else 1
    return words[:at]
