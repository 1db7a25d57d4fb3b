"""`go test`, plain or verbose, and gotestsum's summary of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Frame, Kind, Phase, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.go import compiler
from sleuth.reading.formats.go.checks import has_failed_check, logged_failure
from sleuth.reading.formats.go.packages import TIMED_OUT, GoTest, PackageRun, is_framing, package_runs

_TEST_FUNCTION = re.compile(r"\.((?:Test(?!Main\b)|Example|Benchmark|Fuzz)\w*+)(?:\.|$)")
_RUNNING_TEST = re.compile(r"^[ \t]*+((?:Test|Example|Fuzz)\S*+) \(\d[\w.]*+\)$", re.MULTILINE)
_AFTER_TEST = re.compile(r"in goroutine after (\S++) has completed")
_LAST_WORDS = 5


def read(lines: Sequence[str]) -> Iterator[Claim]:
    runs = list(package_runs(lines))
    unbuilt = any(run.result in ("build", "setup") for run in runs)
    explained = unbuilt and any(claim.failure for claim in compiler.read(lines))
    reported: set[str] = set()
    for run in runs:
        if run.result in ("build", "setup"):
            yield Claim(run.end - 1, run.end, None if explained else _unbuilt(lines, run))
        elif run.result == "ok" and (run.package or not any(case.verdict == "FAIL" for case in run.cases)):
            yield Claim(run.start, run.end, passed=True)
        else:
            yield Claim(run.start, run.end)
            run.cases = [case for case in run.cases if not (case.package and case.name in reported)]
            reported.update(case.name for case in run.cases if case.verdict == "FAIL")
            yield from _failures(lines, run)


def _failures(lines: Sequence[str], run: PackageRun) -> list[Claim]:
    """One for each test, however often `-count` or a summary repeats it."""
    found: dict[str, Claim] = {}
    parents = {
        case.name[: slash.start()]
        for case in run.cases
        if case.verdict == "FAIL"
        for slash in re.finditer("/", case.name)
    }
    for case in run.cases:
        if case.verdict == "FAIL" and (case.name not in parents or has_failed_check(case.output)):
            failure = _placed(logged_failure(case.output), case.name, case.package or run.package)
            found.setdefault(case.name, Claim(case.start, case.start + 1, failure))
    strays = _add_races(run, found)
    if run.crashes:
        strays += _add_crash(lines, run, found)
    if run.result and not found and not strays:
        return [_exited(lines, run)]
    return sorted([*found.values(), *strays], key=lambda claim: claim.start)


def _add_races(run: PackageRun, found: dict[str, Claim]) -> list[Claim]:
    """Gives each report to the test that the detector failed for it. Returns those outside any test."""
    blamed = sorted(
        (case for case in run.cases if case.name in found and any("race detected" in line for line in case.output)),
        key=lambda case: -case.start,
    )
    strays: list[Claim] = []
    reports: dict[str, list[Failure]] = {}
    for race in run.races:
        while blamed and blamed[-1].start < race.start:
            blamed.pop()
        if blamed and race.failure:
            reports.setdefault(blamed[-1].name, []).append(race.failure)
        else:
            strays.append(race)
    for name, (first, *rest) in reports.items():
        more = (Related(relation=Relation.SIBLING, message=each.message, frames=each.frames) for each in rest)
        failure = replace(first, related=(*first.related, *more))
        found[name] = replace(found[name], failure=_placed(failure, name, run.package))
    return strays


def _add_crash(lines: Sequence[str], run: PackageRun, found: dict[str, Claim]) -> list[Claim]:
    """Only the last crash can have ended the process; one that a later test outlived was merely logged."""
    crash = run.crashes[-1]
    if crash.failure is None or any(case.start > crash.start and not case.package for case in run.cases):
        return []
    recovered = "[recovered" in lines[crash.start]
    name = _crashed_test(run, crash.failure, recovered=recovered)
    if name is None:
        return [crash]
    earlier = found[name].failure if name in found else None
    failure = crash.failure
    if earlier and earlier.frames:
        check = Related(relation=Relation.SIBLING, message=earlier.message, frames=earlier.frames)
        failure = replace(failure, related=(*failure.related, check))
    found[name] = replace(found.get(name, crash), failure=_placed(failure, name, run.package))
    return []


def _crashed_test(run: PackageRun, crash: Failure, *, recovered: bool) -> str | None:
    if late := _AFTER_TEST.search(crash.message):
        return late[1]
    functions = (_TEST_FUNCTION.search(frame.function or "") for frame in crash.frames)
    owner = next((match[1] for match in functions if match), None)
    failed = sorted((case for case in run.cases if case.verdict == "FAIL"), key=lambda case: case.start)
    # The runner prints the verdict of a test that panics, and of its parents, just before the panic.
    in_a_test = recovered or any(frame.function == "testing.tRunner" for frame in crash.frames)
    if failed and in_a_test and crash.error_type == "panic" and TIMED_OUT not in crash.message:
        name = failed[-1].name
        # The events of `-json` give the subtest's verdict before its parents'.
        for case in reversed(failed[:-1]):
            if not case.name.startswith(f"{name}/"):
                break
            name = case.name
        return name
    running = _RUNNING_TEST.findall(crash.message) or [case.name for case in _unfinished(run)]
    own = [name for name in running if name.partition("/")[0] == owner]
    if own or not owner:
        return max(reversed(own or running), key=lambda name: name.count("/"), default=None)
    return owner


def _unfinished(run: PackageRun) -> list[GoTest]:
    return [case for case in run.cases if case.verdict is None]


def _placed(failure: Failure, name: str, package: str | None) -> Failure:
    def within(frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
        return tuple(frame if frame.function else replace(frame, package=package) for frame in frames)

    files = (frame.file for frame in reversed(failure.frames) if (frame.file or "").endswith("_test.go"))
    return replace(
        failure,
        kind=Kind.TEST,
        test=name,
        test_file=next(files, package),
        phase=Phase.CALL,
        frames=within(failure.frames),
        related=tuple(replace(other, frames=within(other.frames)) for other in failure.related),
    )


def _exited(lines: Sequence[str], run: PackageRun) -> Claim:
    """The package failed and no test did: something called `os.Exit`, as `log.Fatal` does, or it was killed."""
    before = [line.strip() for line in lines[max(0, run.end - 1 - _LAST_WORDS) : run.end - 1]]
    said = [line for line in before if line and not is_framing(line)]
    said = [line for line in said if line.startswith(("panic: ", "fatal error: "))] or said
    message = said[-1] if said else " ".join(lines[run.end - 1].split())
    running = _unfinished(run)
    failure = Failure(language="go", kind=Kind.CRASH, message=message, test_file=run.package)
    if running:
        failure = _placed(failure, running[-1].name, run.package)
    # The last words are a frame where a crash lost its head, and that stack tells more.
    return Claim(run.end - 1, run.end, failure, last_resort=" +0x" in message)


def _unbuilt(lines: Sequence[str], run: PackageRun) -> Failure:
    """With no error that names a line, what stands under the package's heading is the reason."""
    before = lines[max(0, run.end - 1 - 2 * _LAST_WORDS) : run.end - 1]
    heading = max((index for index, line in enumerate(before) if compiler.PACKAGE_HEADING.match(line)), default=None)
    said = [] if heading is None else [line.strip() for line in before[heading + 1 :] if not is_framing(line)]
    return Failure(
        language="go",
        kind=Kind.COMPILE,
        message="\n".join(said) or f"{run.result} failed",
        test_file=run.package,
        phase=Phase.COLLECTION,
    )
