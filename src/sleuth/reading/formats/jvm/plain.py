"""Traces that the JVM or a logger printed, outside any test's report."""

import re
from collections.abc import Iterator, Sequence

from sleuth.reading.contract import Claim
from sleuth.reading.formats.jvm.stack import traces

# With `-e` or `--stacktrace`, a build tool ends in a trace of its own that only says that something failed before.
_VERDICT = re.compile(r"There (?:are test failures|were failing tests)|Compilation (?:failure|failed|error)")
_BUILD_TOOLS = ("org.apache.maven.", "org.gradle.", "org.jetbrains.kotlin.")


def read(lines: Sequence[str]) -> Iterator[Claim]:
    for trace in traces(lines):
        failure = trace.failure
        verdict = failure and (failure.error_type or "").startswith(_BUILD_TOOLS) and _VERDICT.match(failure.message)
        yield Claim(trace.start, trace.end, None if verdict else failure)
