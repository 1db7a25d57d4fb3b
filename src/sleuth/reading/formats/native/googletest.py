"""googletest's console output, brief or full."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Kind, Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.native import crashes
from sleuth.reading.formats.native.googletest_checks import CHECK, checked
from sleuth.reading.formats.native.signals import notice

_EVENT = re.compile(r"\[ *+(RUN|OK|FAILED|SKIPPED|PASSED|={10}|-{10}) *+\] ?(.*)")
_TEST = re.compile(r"([\w/]++\.[\w/]++)(?:, where .*?)?( \(\d++ ms\))?\s*+$")
_SUITE_HOOK = re.compile(r"([\w/]++): SetUpTestSuite or TearDownTestSuite")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    events = [(index, event) for index, line in enumerate(lines) if (event := _EVENT.search(line))]
    reported: set[str] = set()
    start, running = 0, None
    for index, event in events:
        test = _TEST.match(event[2]) or _SUITE_HOOK.match(event[2])
        name = test[1] if test else None
        if running and (name != running or event[1] == "RUN"):
            yield from _unfinished(lines, start, index, running)
        if name and event[1] == "FAILED" and (name not in reported or running):
            reported.add(name)
            yield _failed(lines, start, index, name, announced=running == name)
        elif running and name == running and event[1] != "RUN":
            yield _not_failed(lines, start, index, running)
        else:
            yield Claim(index, index + 1)
        start, running = (index, name) if event[1] == "RUN" else (index + 1, None)
    if running:
        yield from _unfinished(lines, start, len(lines), running)
    elif not events:
        yield from _excerpt(lines)
    yield from _passes(events)


def _failed(lines: Sequence[str], start: int, result: int, name: str, *, announced: bool) -> Claim:
    if not announced:
        start = next((index for index in range(start, result) if CHECK.match(lines[index])), result)
    body = lines[start:result]
    failure = checked(body) or _crash(body)[1] or Failure(language="cpp", kind=Kind.TEST)
    return Claim(start, result + 1, replace(failure, kind=Kind.TEST, test=name))


def _not_failed(lines: Sequence[str], start: int, result: int, name: str) -> Claim:
    """A sanitizer that lets the test go on still fails the program."""
    failure = _crash(lines[start:result])[1] if result - start > 1 else None
    sanitized = failure and failure.format == "sanitizer"
    return Claim(start, result + 1, replace(failure, kind=Kind.TEST, test=name) if failure and sanitized else None)


def _unfinished(lines: Sequence[str], start: int, stop: int, name: str) -> Iterator[Claim]:
    """A test with no result either killed the program, or the output is cut off."""
    body = lines[start:stop]
    end, crash = _crash(body)
    check = checked(body[:end] if crash else body)
    if crash:
        earlier = (Related(relation=Relation.SIBLING, message=check.message, frames=check.frames),) if check else ()
        yield Claim(start, start + end, replace(crash, kind=Kind.TEST, test=name, related=crash.related + earlier))
    elif check:
        yield Claim(start, stop, replace(check, test=name))


def _crash(body: Sequence[str]) -> tuple[int, Failure | None]:
    claims = list(crashes.read(body)) or [
        Claim(at, at + 1, failure) for at, failure in enumerate(map(notice, body)) if failure
    ]
    failure = next((claim.failure for claim in claims if claim.failure), None)
    if failure and failure.language == "unknown":
        failure = replace(failure, language="cpp")
    return max((claim.end for claim in claims), default=0), failure


def _excerpt(lines: Sequence[str]) -> Iterator[Claim]:
    """Checks that were pasted without their test's name. With no event, Visual C++'s form could be a compiler's."""
    found = [index for index, line in enumerate(lines) if line.rstrip().endswith(": Failure") and CHECK.match(line)]
    if found:
        yield Claim(found[0], found[-1] + 1, checked(lines[found[0] :]))


def _passes(events: Sequence[tuple[int, re.Match[str]]]) -> Iterator[Claim]:
    if not any(event[1] == "FAILED" for _, event in events):
        totals = (index for index, event in events if event[1] == "PASSED" and re.match(r"[1-9]\d*+ test", event[2]))
        yield from (Claim(index, index + 1, passed=True) for index in totals)
