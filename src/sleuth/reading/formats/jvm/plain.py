"""Traces that the JVM or a logger printed, outside any test's report."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Related, Relation
from sleuth.reading.contract import Claim
from sleuth.reading.formats.jvm.stack import Trace, traces
from sleuth.reading.formats.layout import find

# With `-e` or `--stacktrace`, a build tool ends in a trace of its own that only says that something failed before.
_VERDICT = re.compile(
    r"There (?:are test failures|were failing tests)|Compilation (?:failure|failed|error)|Execution failed for task"
)
_BUILD_TOOLS = ("org.apache.maven.", "org.gradle.", "org.jetbrains.kotlin.")
_DEADLOCK = "Found one Java-level deadlock"
_DEADLOCKS_END = re.compile(r"\s*+Found (?:a total of )?\d++ deadlocks?\.")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    starts = [index for index, line in enumerate(lines) if _DEADLOCK in line]
    for start, following in zip(starts, [*starts, len(lines)][1:], strict=True):
        yield from _deadlock(lines[start : find(lines, _DEADLOCKS_END, start, following)], start)
    for trace in traces(lines):
        yield Claim(trace.start, trace.end, None if trace.thread or _is_verdict(trace) else trace.failure)


def _is_verdict(trace: Trace) -> bool:
    failure = trace.failure
    return bool(failure and (failure.error_type or "").startswith(_BUILD_TOOLS) and _VERDICT.match(failure.message))


def _deadlock(lines: Sequence[str], start: int) -> Iterator[Claim]:
    """The part of a thread dump that lists the threads of one deadlock."""
    threads = [trace.failure for trace in traces(lines) if trace.thread and trace.failure]
    if threads:
        others = tuple(Related(relation=Relation.CONTEXT, frames=each.frames) for each in threads[1:])
        yield Claim(start, start + 1, replace(threads[0], message=_DEADLOCK, related=others))
