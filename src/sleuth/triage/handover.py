"""A failing command, as Sleuth's own techniques take it."""

from dataclasses import dataclass

from sleuth.codebase.repository import Repository
from sleuth.triage.shell import as_path, command


@dataclass(frozen=True, slots=True, kw_only=True)
class Handover:
    command: tuple[str, ...]
    options: tuple[str, ...] = ()
    """Those that say where it runs and what counts as its failure."""
    folder: str = ""
    """Where to go first."""
    build: tuple[str, ...] = ()
    """A command that must come first. It builds into a folder that a scratch tree would lack."""
    can_be_profiled: bool = False
    input_file: str | None = None
    """An argument of the command that is a file of data."""

    def to(self, technique: str, *options: str) -> str | None:
        """The shell line. None if it cannot be written safely."""
        words = ("sleuth", technique, *options, *self.options, "--", *self.command)
        return in_folder(self.folder, self.build, words)


def handover_in(folder: str, repository: Repository, words: tuple[str, ...], build: tuple[str, ...] = ()) -> Handover:
    """For a command that runs in that folder of the repository. From outside, --repo alone leads to the root."""
    if folder == repository.here() and not build:
        return Handover(command=words, options=repository.option())
    return Handover(command=words, options=repository.option(folder), folder=repository.way_to(folder), build=build)


def in_folder(folder: str, *steps: tuple[str, ...]) -> str | None:
    lines = [command(*step) for step in (("cd", as_path(folder)) if folder else (), *steps) if step]
    return " && ".join(filter(None, lines)) if all(lines) else None


def value_of(word: str) -> str:
    """That of an option such as `--input=rows.csv`, else the word."""
    return word.partition("=")[2] if word.startswith("-") and "=" in word else word


def with_placeholder(command: tuple[str, ...], file: str) -> tuple[str, ...]:
    """As `reduce` takes it, with `{}` for the file."""
    return tuple(f"{word.removesuffix(file)}{{}}" if value_of(word) == file else word for word in command)
