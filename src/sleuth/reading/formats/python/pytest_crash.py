"""What ends a pytest process: a fatal signal, pytest-timeout's thread method, or an error in pytest itself."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sleuth.failure.model import Failure, Kind
from sleuth.reading.contract import Claim
from sleuth.reading.formats.python import faulthandler
from sleuth.reading.formats.python.errors import failure_of
from sleuth.reading.formats.python.pytest_outcomes import started
from sleuth.reading.formats.python.stack import HEADER, traces

_INTERNAL = "INTERNALERROR>"
_TIMEOUT = re.compile(r"\+{5} Timeout \+{5}")
_MAIN_STACK = re.compile(r"\s*+~++ Stack of MainThread ")


def crashes(lines: Sequence[str]) -> Iterator[Claim]:
    """Fatal signals and timeouts, each with the test that was running if the stack or the progress line tells."""
    for claim in (*faulthandler.read(lines), *_timeouts(lines)):
        if claim.failure:
            yield replace(claim, failure=_named(claim.failure, lines[max(claim.start - 1, 0) : claim.start + 1]))


def internal_error(lines: Sequence[str]) -> Claim | None:
    marked = [index for index, line in enumerate(lines) if line.lstrip().startswith(_INTERNAL)]
    trace = next(traces([lines[index].lstrip()[len(_INTERNAL) :] for index in marked], bounded=True), None)
    return Claim(marked[0], marked[-1] + 1, failure_of(trace.chain)) if trace else None


def _timeouts(lines: Sequence[str]) -> Iterator[Claim]:
    opening = main = None
    for index, line in enumerate(lines):
        if _MAIN_STACK.match(line):
            main = index
        elif _TIMEOUT.search(line):
            if opening is not None and main is not None:
                trace = next(traces([HEADER, *lines[main + 1 : index]]), None)
                frames = trace.chain[0].frames if trace else ()
                failure = Failure(language="python", kind=Kind.CRASH, message="Timeout", frames=frames)
                yield Claim(opening, index + 1, failure)
            opening, main = index, None


def _named(failure: Failure, progress: Sequence[str]) -> Failure:
    frame = next((each for each in reversed(failure.frames) if (each.function or "").startswith("test")), None)
    running = (started(line.strip()) for line in reversed(progress) if " PASSED" not in line and " FAILED" not in line)
    node = next(filter(None, running), None) or (frame and f"{frame.file}::{frame.function}")
    return replace(failure, kind=Kind.TEST, test=node, test_file=node.partition("::")[0]) if node else failure
