"""Reads a Python command line: what it runs, and whether Sleuth can get into it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.trials.runners.contract import Site
from sleuth.trials.runners.launchers import Launch, program_name

_INTERPRETER = re.compile(r"(?:pythonw?|pypy|py)(?:\d(?:\.\d{1,2})?[dt]?)?")
_COVERAGE = re.compile(r"coverage(?:-?\d(?:\.\d{1,2})?)?")
_COVERAGE_OPTIONS = "--concurrency --context --data-file --debug --include --omit --rcfile --source".split()
_WAITS_FOR_A_PERSON = frozenset("--pdb --trace -f --looponfail".split())
_NOT_WATCHED = frozenset("pdb ipdb pudb debugpy cProfile profile trace timeit".split())
_BARRIERS = {"I": "ignores PYTHONPATH", "E": "ignores PYTHONPATH", "S": "skips its start-up modules"}


class Framework(StrEnum):
    PYTEST = "pytest"
    UNITTEST = "unittest"
    SCRIPT = "script"


@dataclass(frozen=True, slots=True)
class Target:
    framework: Framework
    arguments: tuple[str, ...] | None
    """`sys.argv[1:]` as the process will start with it, which tells it from its launchers. None if a shell decides."""
    barrier: str | None = None
    """A clause on why nothing can be collected."""


def target_of(launch: Launch, site: Site) -> Target | None:
    """None for what is not Python, and for what is better left alone, such as a debugger."""
    flags, words = "", launch.program
    if _INTERPRETER.fullmatch(launch.name):
        flags, words = _past_options(words[1:])
    elif not (launch.name in ("pytest", "pytest-3", "py.test") or launch.name.endswith(".py")):
        is_module = launch.prefix[-1:] in (("-m",), ("--module",))
        if not is_module and not _COVERAGE.fullmatch(launch.name):
            return None
    framework = _framework(words, site) if words and "i" not in flags else None
    if framework is None:
        return None
    barrier = next((f"`python -{flag}` {why}" for flag, why in _BARRIERS.items() if flag in flags), None)
    return Target(framework, None if launch.package else words[1:], barrier)


def _past_options(words: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The interpreter's flags, then the module or script with its arguments; none for `-c` and standard input."""
    flags, rest = "", list(words)
    while rest and rest[0].startswith("-"):
        word = rest.pop(0)
        if word.startswith("--"):
            rest = rest[word == "--check-hash-based-pycs" :]
            continue
        switches, option, value = (*re.split(r"([cmWX])", word[1:], maxsplit=1), "", "")[:3]
        flags += switches
        if option == "c" or word == "-":
            return flags, ()
        if option == "m":
            return flags, (value, *rest) if value else tuple(rest)
        rest = rest[bool(option and not value) :]
    return flags, tuple(rest)


def _framework(words: Sequence[str], site: Site) -> Framework | None:
    name, arguments = program_name(words[0]), words[1:]
    if name in ("pytest", "pytest-3", "py.test"):
        given = {*arguments, *site.env.get("PYTEST_ADDOPTS", "").split()}
        return Framework.PYTEST if _WAITS_FOR_A_PERSON.isdisjoint(given) else None
    if name == "unittest" or _is_unittest_script(words[0], site):
        return Framework.UNITTEST
    if _COVERAGE.fullmatch(name):
        measured = _past_coverage_options(arguments[1:]) if list(arguments[:1]) == ["run"] else ()
        return _framework(measured, site) if measured else None
    return None if words[0] in _NOT_WATCHED else Framework.SCRIPT


def _past_coverage_options(words: Sequence[str]) -> Sequence[str]:
    while words and words[0].startswith("-"):
        words = words[2 if words[0] in _COVERAGE_OPTIONS else 1 :]
    return words


def _is_unittest_script(word: str, site: Site) -> bool:
    file, root = (site.cwd / word).resolve(), site.repository.root
    if not word.endswith(".py") or not file.is_relative_to(root):
        return False
    path = file.relative_to(root).as_posix()
    last = site.repository.text(path).rstrip().rpartition("\n")[2]
    return kind_of(path) is FileKind.TEST and last.lstrip().startswith("unittest.main(")
