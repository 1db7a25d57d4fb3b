"""Maven's Surefire and Gradle. Where the output gives a display name instead of a method, the whole class is run."""

import posixpath
import re
from dataclasses import dataclass

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure
from sleuth.triage.rerun.selection import Selection, file_of, folders_above, nearest, relative

_GRADLE_BUILDS = ("build.gradle", "build.gradle.kts")
_GRADLE_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_PACKAGE = re.compile(r"^package ++([\w.]++)", re.MULTILINE)
_FAILSAFE_CLASS = re.compile(r"^IT[A-Z]|IT(?:Case)?$")


@dataclass(frozen=True, slots=True)
class _Test:
    path: str
    owner: str
    """The class, with its package."""
    method: str | None
    has_cases: bool
    """Its name ends in a case's number, as in `total[2]`."""


def maven(failure: Failure, repository: Repository) -> Selection | None:
    """Not for Failsafe's tests, which need the phases around them."""
    test = _test(failure, repository)
    module = nearest(test.path, repository, "pom.xml") if test else None
    if not test or module is None or _FAILSAFE_CLASS.search(test.owner.rpartition(".")[2].partition("$")[0]):
        return None
    poms = {folder: repository.text(posixpath.join(folder, "pom.xml")) for folder in folders_above(module)}
    top = min((folder for folder, pom in poms.items() if "<module>" in pom), key=len, default=module)
    # The modules that it depends on are built too, and have no test of this name.
    reactor = ("-pl", relative(module, top), "-am", "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false")
    method = f"#{test.method}" + (f"+{test.method}[*]" if test.has_cases else "") if test.method else ""
    words = (_program("mvn", top, repository), "test", f"-Dtest={test.owner}{method}")
    return Selection(words if top == module else words + reactor, top)


def gradle(failure: Failure, repository: Repository) -> Selection | None:
    """Not for other source sets or for Android, whose tasks have names that the output need not give."""
    test = _test(failure, repository)
    project, is_test_set, _ = f"/{test.path}".rpartition("/src/test/") if test else ("", "", "")
    top = nearest(test.path, repository, *_GRADLE_SETTINGS) if test else None
    project = project.removeprefix("/")
    builds = [repository.text(posixpath.join(project, name)) for name in _GRADLE_BUILDS]
    if not test or not is_test_set or (top is None and not any(builds)) or any("android" in each for each in builds):
        return None
    top = project if top is None else top
    method = f".{test.method}" + ("[*]" if test.has_cases else "") if test.method else ""
    place = () if top == project else ("-p", relative(project, top))
    # Gradle does not run a test again once it has passed.
    tasks = ("--no-build-cache", "cleanTest", "test", "--tests", test.owner + method)
    return Selection((_program("gradle", top, repository), *place, *tasks), top)


def evident(failure: Failure, repository: Repository) -> Selection | None:
    found = [each for select in (maven, gradle) if (each := select(failure, repository))]
    return found[0] if len(found) == 1 else None


def _test(failure: Failure, repository: Repository) -> _Test | None:
    if not (path := file_of(failure, repository)):
        return None
    stem, source = posixpath.basename(path).partition(".")[0], repository.text(path)
    named = re.match(
        rf"(?:\w++\.)*?({re.escape(stem)}(?>\$\w++)*+)(?!\w)(?:(?:\.| > )(\w++)(.*+))?", failure.test or ""
    )
    if not named:
        return None
    owner, method, rest = named.groups()
    is_method = method and (not rest or rest[0] in "([{") and re.search(rf"\b{method}\s{{0,4}}\(", source)
    package = _PACKAGE.search(source)
    owner = f"{package[1]}.{owner}" if package else owner
    return _Test(path, owner, method if is_method else None, (rest or "").startswith("["))


def _program(name: str, folder: str, repository: Repository) -> str:
    """The project's wrapper script, where it has one."""
    return f"./{name}w" if repository.has(posixpath.join(folder, f"{name}w")) else name
