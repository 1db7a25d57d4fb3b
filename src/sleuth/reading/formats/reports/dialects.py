"""The text of a failure in JUnit XML is what its runner prints on a console, less the heading."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sleuth.failure.model import Failure, Frame, Kind, Phase
from sleuth.reading.formats.dotnet import frames as dotnet_frames
from sleuth.reading.formats.dotnet import verdicts as dotnet
from sleuth.reading.formats.embedded import embedded
from sleuth.reading.formats.javascript import failures as javascript
from sleuth.reading.formats.jvm import frames as jvm_frames
from sleuth.reading.formats.jvm import stack as jvm_stack
from sleuth.reading.formats.jvm import verdicts as jvm
from sleuth.reading.formats.native.googletest_checks import checked
from sleuth.reading.formats.python.pytest_body import MARKED, read_body

_PYTEST_PHASES = {
    "collection failure": Phase.COLLECTION,
    "failed on setup": Phase.SETUP,
    "test setup failure": Phase.SETUP,
    "failed on teardown": Phase.TEARDOWN,
    "test teardown failure": Phase.TEARDOWN,
}
_JAVASCRIPT_FRAME = re.compile(r"\s*+(?:at|❯) .{0,600}\.[cm]?[jt]sx?:\d++:\d")
_JAVASCRIPT_FILE = re.compile(r"\.[cm]?[jt]sx?$")
_GOOGLETEST_PLACE = re.compile(r"unknown file$|.{1,400}\.(?:cc|cpp|cxx|h|hpp):\d++$")
_GO_LINE = re.compile(r"\s*+\S{1,400}\.go:\d")
_PHP_PLACE = re.compile(r".{1,400}\.php:\d++$")
_RUBY_PLACE = re.compile(r".{1,400}?\.rb:\d")


@dataclass(frozen=True, slots=True)
class Problem:
    """One `failure` or `error` element, with what its test case says."""

    name: str
    owner: str
    """The `classname`: a class, a module, a package or a file."""
    file: str | None
    is_error: bool
    error_type: str | None
    message: str
    lines: Sequence[str]

    @property
    def qualified(self) -> str:
        return self.name if not self.owner or self.name.startswith(self.owner) else f"{self.owner}.{self.name}"


def in_dialect(problem: Problem) -> Failure | None:
    """The failure, read as its runner's. None where nothing tells which runner that is."""
    return next(filter(None, (dialect(problem) for dialect in _DIALECTS)), None)


def first_failure(lines: Sequence[str]) -> Failure | None:
    return next((claim.failure for claim in embedded(lines) if claim.failure), None)


def _pytest(problem: Problem) -> Failure | None:
    phase = next((phase for words, phase in _PYTEST_PHASES.items() if problem.message.startswith(words)), None)
    marked = any(map(MARKED.match, problem.lines))
    failure = read_body(problem.lines) if marked or phase else None
    if not failure:
        return None
    module = (problem.owner or problem.name).split(".")
    classes: list[str] = []
    while len(module) > 1 and module[-1][:1].isupper():
        classes.insert(0, module.pop())
    file = problem.file or f"{'/'.join(module)}.py"
    name = "::".join((file, *classes, problem.name)) if problem.owner else file
    return replace(failure, test=name, test_file=file, phase=phase or Phase.CALL)


def _jvm(problem: Problem) -> Failure | None:
    if not any(map(jvm_frames.frame_of, problem.lines)):
        return None
    thrown = jvm_stack.stated(problem.lines).failure
    if thrown and not thrown.error_type:
        thrown = replace(thrown, error_type=problem.error_type, message=thrown.message or problem.message)
    return jvm.failed_test(thrown, problem.qualified.removesuffix("."), problem.owner, problem.name)


def _dotnet(problem: Problem) -> Failure | None:
    frames = [dotnet_frames.frame_of(line) for line in problem.lines]
    if not any(frames):
        return None
    return dotnet.failed_test(problem.qualified, [*(problem.message.split("\n") if frames[0] else ()), *problem.lines])


def _javascript(problem: Problem) -> Failure | None:
    file = problem.file or (problem.owner if _JAVASCRIPT_FILE.search(problem.owner) else None)
    if not _JAVASCRIPT_FILE.search(file or "") and not any(map(_JAVASCRIPT_FRAME.match, problem.lines)):
        return None
    # Mocha and Playwright put a message or a title before the error.
    start = next((at for at, line in enumerate(problem.lines) if re.match(r"\s*+\w*Error\b[^:]{0,60}+:", line)), 0)
    lines = problem.lines[start:] or problem.message.split("\n")
    suite = "" if problem.owner in (file, "test") or problem.name.startswith(problem.owner) else problem.owner
    return javascript.failed_test(lines, f"{suite} {problem.name}".strip(), file)


def _googletest(problem: Problem) -> Failure | None:
    if not problem.lines or not _GOOGLETEST_PLACE.match(problem.lines[0]):
        return None
    failure = checked([f"{problem.lines[0]}: Failure", *problem.lines[1:]])
    return failure and replace(failure, test=problem.qualified)


def _go(problem: Problem) -> Failure | None:
    if not any(map(_GO_LINE.match, problem.lines)):
        return None
    headed = any("--- FAIL: " in line for line in problem.lines)
    body = [line for line in problem.lines if headed or not line.startswith("=== ")]
    failure = first_failure(
        body if headed else [f"--- FAIL: {problem.name} (0.00s)", *(f"    {line}" for line in body)]
    )
    if not failure or not (failure.frames or failure.message):
        failure = first_failure(problem.lines) or failure
    if not failure:
        return None

    def placed(frame: Frame) -> Frame:
        return replace(frame, package=frame.package or problem.owner or None)

    return replace(
        failure, test=problem.name, test_file=problem.owner or None, frames=tuple(map(placed, failure.frames))
    )


def _phpunit(problem: Problem) -> Failure | None:
    if not any(map(_PHP_PLACE.match, problem.lines)) or "::" not in problem.lines[0]:
        return None
    heading = f"There was 1 {'error' if problem.is_error else 'failure'}:"
    return first_failure([heading, "", f"1) {problem.lines[0]}", *problem.lines[1:]])


def _rspec(problem: Problem) -> Failure | None:
    if not problem.lines or not problem.lines[0].lstrip().startswith("Failure/Error:"):
        return None
    body = (
        f"     # {line}" if _RUBY_PLACE.match(line) and ":in " in line else f"     {line}" for line in problem.lines
    )
    return first_failure(["Failures:", "", f"  1) {problem.name}", *body])


def _any_trace(problem: Problem) -> Failure | None:
    failure = first_failure(problem.lines)
    return failure and replace(failure, kind=Kind.TEST, test=problem.qualified)


_DIALECTS: tuple[Callable[[Problem], Failure | None], ...] = (
    _pytest,
    _jvm,
    _googletest,
    _go,
    _phpunit,
    _rspec,
    _javascript,
    _dotnet,
    _any_trace,
)
