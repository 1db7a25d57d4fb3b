"""Commands that run just one failed test. They are only suggested; the input's names stay words within them."""

import json
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Kind
from sleuth.triage.handover import Handover, handover_in, in_folder
from sleuth.triage.rerun import compiled, javascript, jvm, php, python, ruby
from sleuth.triage.rerun.selection import Selection, folders_above, nearest

_PYTHON_TEST = re.compile(r"(?:^|/)test_\w+\.py$|_test\.py$")
_MANIFESTS = ("go.mod", "Cargo.toml", "package.json", *python.MANIFESTS)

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
    """Shell lines, to be run from the current folder."""

    once: str
    closer_look: str
    """It reruns the test's file under `sleuth run`; where that is done or would add nothing, the test verbosely."""
    handover: Handover
    folder: str
    """Where the test runs, from the root."""


def rerun_of(failure: Failure, repository: Repository, *, was_run: bool) -> Rerun | None:
    """None where the runner is not known, or the input does not say enough."""
    select = _EVIDENT.get(failure.language) if failure.format in _SHARED_FORMATS else RUNNERS.get(failure.format)
    # What a test prints under CTest is read by its own format, so any native test may be one of CTest's.
    select = select or (compiled.ctest if failure.language in ("c", "cpp", "unknown") else None)
    found = select(failure, repository) if select and failure.kind is Kind.TEST else None
    way = repository.way_to(found.folder) if found else ""
    once = found and in_folder(way, found.build, found.words)
    if not found or not once:
        return None
    handover = handover_in(found.folder, repository, found.words, found.build)
    handover = replace(handover, can_be_profiled=failure.language in ("python", "javascript", "typescript"))
    if found.measured and not was_run:
        closer = replace(handover, command=found.measured).to("run")
    else:
        closer = in_folder(way, found.build, found.words + found.verbose)
    return Rerun(once=once, closer_look=closer or once, handover=handover, folder=found.folder)


def whole_suite(repository: Repository, folder: str) -> str | None:
    """The command that runs the nearest project's tests from `folder`, where its files leave little doubt."""
    inside = [each for each in repository.files if each.startswith(folder and f"{folder}/")]
    for above in (folder, *folders_above(folder)):
        go, cargo, npm = (posixpath.join(above, each) for each in ("go.mod", "Cargo.toml", "package.json"))
        if repository.has(go) and (above == folder or any(each.endswith("_test.go") for each in inside)):
            return "go test ./..."
        if repository.has(cargo):
            return "cargo test --workspace" if "[workspace]" in repository.text(cargo) else "cargo test"
        if _has_test_script(repository.text(npm)):
            return "npm test"
        if any(repository.has(posixpath.join(above, each)) for each in _MANIFESTS):
            break
    # The tests of a project further down need its own settings and imports.
    homes = (nearest(each, repository, *python.MANIFESTS) or "" for each in filter(_PYTHON_TEST.search, inside))
    is_project = any(repository.has(posixpath.join(folder, each)) for each in python.MANIFESTS)
    return "python -m pytest" if any(is_project or len(each) <= len(folder) for each in homes) else None


def suite_near(repository: Repository) -> Handover | None:
    """The tests of the project that the user stands in or below, else those of the repository's only project."""
    here = repository.here()
    projects = {posixpath.dirname(path) for each in _MANIFESTS for path in repository.named(each)}
    for folder in (here, *folders_above(here), *(projects if len(projects) == 1 else ())):
        if suite := whole_suite(repository, folder):
            return handover_in(folder, repository, tuple(suite.split()))
    return None


def _has_test_script(manifest: str) -> bool:
    """The script that `npm init` writes only says that there are no tests."""
    try:
        return "no test specified" not in json.loads(manifest)["scripts"]["test"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
