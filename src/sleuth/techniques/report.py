"""What the report of every technique holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from sleuth.failure.redaction import rewritten
from sleuth.triage.shell import command
from sleuth.trials.lab import Ending, Lab
from sleuth.trials.recipe import Recipe

INTERRUPTED = 130


@dataclass(frozen=True, slots=True)
class Step:
    """What to do next."""

    action: str
    command: str | None = None
    """A shell line, to be run from where Sleuth was."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TechniqueReport:
    """Its fields are the JSON's fields. All its text is redacted; `finished` fills in those that have defaults."""

    summary: str
    """The answer in a sentence, or why there is none."""
    next: Step | None = None
    runs: int = 0
    seconds: float = 0
    ending: Ending = Ending.FINISHED
    notes: tuple[str, ...] = ()
    redacted: dict[str, int] | None = None

    @property
    def is_answer(self) -> bool:
        """False for a negative answer, such as no culprit."""
        return True

    @property
    def exit_status(self) -> int:
        return INTERRUPTED if self.ending is Ending.INTERRUPTED else int(not self.is_answer)


Report = TypeVar("Report", bound=TechniqueReport)


def finished(report: Report, lab: Lab) -> Report:
    """With the lab's counts and notes, and without any secret that was recognised after its text was written."""
    notes = tuple(dict.fromkeys(map(lab.shown, (*report.notes, *lab.notes))))
    report = replace(report, runs=lab.runs, seconds=round(lab.seconds, 2), ending=lab.ending, notes=notes)
    if lab.redactor.remembered:
        report = rewritten(report, lab.redactor.recall)
    return replace(report, redacted=lab.redactor.counts)


def shell_line(lab: Lab, *words: str) -> str | None:
    """A command for the user to copy. None if it holds a secret."""
    line = command(*words)
    return line if line and lab.shown(line) == line else None


def sleuth_line(lab: Lab, name: str, *words: str) -> str | None:
    """Another Sleuth command for the same repository."""
    return shell_line(lab, "sleuth", name, *lab.repository.option(), *words)


def with_its_service(lab: Lab, recipe: Recipe, words: Sequence[str]) -> tuple[str, ...]:
    """A command that needs the recipe's service goes through `sleuth run`. A leading `env` then holds for both."""
    if recipe.serve is None:
        return tuple(words)
    at = int(words[0] == "env")
    while at and at < len(words) - 1 and "=" in words[at]:
        at += 1
    inner = replace(recipe, command=tuple(words[at:]), setup=None, reset=None)
    return (*words[:at], "sleuth", "run", *lab.repository.option(), *inner.words())
