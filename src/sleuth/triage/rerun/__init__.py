"""Commands that run just one failed test. They are only suggested; the input's names stay words within them."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Kind
from sleuth.triage.handover import Handover, in_folder
from sleuth.triage.rerun import compiled, javascript, jvm, php, python, ruby
from sleuth.triage.rerun.selection import Selection

_PYTHON_TEST = re.compile(r"(?:^|/)test_\w+\.py$|_test\.py$")

_Select = Callable[[Failure, Repository], Selection | None]
RUNNERS: dict[str, _Select] = {
    "pytest": python.pytest,
    "unittest": python.unittest,
    "jest": javascript.jest,
    "vitest": javascript.vitest,
    "mocha": javascript.mocha,
    "playwright": javascript.playwright,
    "node-test": javascript.node_test,
    "go-test": compiled.go,
    "go-test-json": compiled.go,
    "cargo-test": compiled.cargo,
    "ctest": compiled.ctest,
    "maven-surefire": jvm.maven,
    "gradle-test": jvm.gradle,
    "rspec": ruby.rspec,
    "minitest": ruby.minitest,
    "phpunit": php.phpunit,
}
"""By the format that read the failure."""
_EVIDENT: dict[str, _Select] = {
    "python": python.evident,
    "javascript": javascript.evident,
    "typescript": javascript.evident,
    "go": compiled.go,
    "java": jvm.evident,
    "kotlin": jvm.evident,
    "ruby": ruby.evident,
    "php": php.phpunit,
}
"""By language, for the formats that many runners write."""
_SHARED_FORMATS = ("junit-xml", "tap")


@dataclass(frozen=True, slots=True)
class Rerun:
    """Shell lines, from the current folder if that is in the repository, else from its root."""

    once: str
    closer_look: str
    """It reruns the test's file under `sleuth run`; where that is done or would add nothing, the test verbosely."""
    handover: Handover


def rerun_of(failure: Failure, repository: Repository, *, was_run: bool) -> Rerun | None:
    """None where the runner is not known, or the input does not say enough."""
    select = _EVIDENT.get(failure.language) if failure.format in _SHARED_FORMATS else RUNNERS.get(failure.format)
    # What a test prints under CTest is read by its own format, so any native test may be one of CTest's.
    select = select or (compiled.ctest if failure.language in ("c", "cpp", "unknown") else None)
    found = select(failure, repository) if select and failure.kind is Kind.TEST else None
    found = found and replace(found, folder=repository.way_to(found.folder))
    once = found and _line(found, found.words)
    if not found or not once:
        return None
    closer = ("sleuth", "run", "--", *found.measured) if found.measured and not was_run else found.words + found.verbose
    is_profiled = failure.language in ("python", "javascript", "typescript")
    handover = Handover(command=found.words, folder=found.folder, build=found.build, can_be_profiled=is_profiled)
    return Rerun(once=once, closer_look=_line(found, closer) or once, handover=handover)


def whole_suite(repository: Repository) -> str | None:
    """The command that runs all the tests, where the project's files leave little doubt."""
    if repository.has("go.mod"):
        return "go test ./..."
    if repository.has("Cargo.toml"):
        return "cargo test --workspace" if "[workspace]" in repository.text("Cargo.toml") else "cargo test"
    if _has_test_script(repository.text("package.json")):
        return "npm test"
    return "python -m pytest" if any(map(_PYTHON_TEST.search, repository.files)) else None


def _has_test_script(manifest: str) -> bool:
    """The script that `npm init` writes only says that there are no tests."""
    try:
        return "no test specified" not in json.loads(manifest)["scripts"]["test"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def _line(found: Selection, words: tuple[str, ...]) -> str | None:
    return in_folder(found.folder, found.build, words)
