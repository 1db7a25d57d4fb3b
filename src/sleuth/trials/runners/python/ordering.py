"""The order in which a run's tests ran, and the plain command that runs chosen tests in a chosen order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sleuth.trials.runners.contract import Arrangement, Company
from sleuth.trials.runners.python.journals import records_by_process

_KEEPS_ORDER = {"randomly": "--randomly-dont-reorganize", "random_order": "--random-order-bucket=none", "xdist": "-n0"}


@dataclass(frozen=True, slots=True)
class Session:
    """What the runner made of the user's command."""

    selectors: tuple[str, ...] = ()
    """The words that chose the tests."""
    plugins: frozenset[str] = frozenset()
    """Those in use that decide the order."""


def session_in(folder: Path) -> Session | None:
    found = (each for records in records_by_process(folder) for each in records if each["kind"] == "session")
    return next((Session(tuple(each["selectors"]), frozenset(each["plugins"])) for each in found), None)


def company_in(folder: Path, test: str) -> Company | None:
    """Under xdist, only the tests of its own worker shared a process with it."""
    processes = records_by_process(folder)
    for kind in ("begin-in-worker", "begin"):
        for records in processes:
            order = list(dict.fromkeys(each["test"] for each in records if each["kind"] == kind))
            if test in order:
                files = (file for each in records if each["kind"] == "collected" for file in each["files"])
                others = tuple(file for file in files if file != test.partition("::")[0])
                return Company(tuple(order[: order.index(test)]), others)
    return None


def pytest_commands(command: Sequence[str], session: Session, wanted: Arrangement) -> Iterator[tuple[str, ...]]:
    flags = (flag for plugin, flag in _KEEPS_ORDER.items() if plugin in session.plugins)
    start = (*_without(command, session.selectors), *dict.fromkeys((*flags, *wanted.flags)))
    chosen = tuple(map(_as_operand, (*wanted.loaded, *(wanted.tests or ()))))
    if wanted.loaded:
        yield (*start, *chosen, *(f"--deselect={file}" for file in wanted.loaded))
    yield (*start, *chosen)


def unittest_commands(command: Sequence[str], wanted: Arrangement) -> Iterator[tuple[str, ...]]:
    if "unittest" in command:
        yield (*command[: command.index("unittest") + 1], *(wanted.tests or ()))


def _as_operand(name: str) -> str:
    return f"./{name}" if name.startswith(("-", "@")) else name


def _without(command: Sequence[str], selectors: Sequence[str]) -> list[str]:
    """Where a word comes twice, as in `--cov shop shop`, the one after an option is the option's."""
    words = list(command)
    for selector in selectors:
        places = [at for at, word in enumerate(words) if word == selector and at]
        if places:
            del words[max(places, key=lambda at: (not words[at - 1].startswith("-"), at))]
    return words
