"""Which results in a tree of tests are failures of their own. node:test's reporters and TAP all nest this way."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sleuth.failure.model import Failure, Frame, Phase
from sleuth.reading.contract import Claim
from sleuth.reading.formats.javascript import traces
from sleuth.reading.formats.javascript.failures import as_test

_SUBTESTS_FAILED = re.compile(r"\d++ subtests? failed")
_CANCELLED = "test did not finish before its parent"
_FILE_FAILED = "test failed"


@dataclass(slots=True)
class Result:
    """A test or a suite that did not pass."""

    start: int
    end: int
    path: tuple[str, ...]
    """Its suites' names, then its own."""
    failure: Failure
    place: Frame | None = None
    """Where it is declared."""
    output: Sequence[str] = ()
    """What was printed since the result before it."""
    is_suite: bool = False
    """The reporter showed it, even if none of its tests is among the results."""


def own_failures(results: Sequence[Result]) -> Iterator[Claim]:
    """Not a suite that failed for its tests, nor the tests that were cancelled because their suite's hook failed."""
    parents = {result.path[:-1] for result in results}
    broken = {result.path for result in results if _has_own_error(result, parents)}
    # A list with no tree above it does not say whose tests they are.
    flat = parents == {()} and any(_is_hook(result.failure) for result in results)
    for result in results:
        cancelled = result.failure.message.startswith(_CANCELLED)
        excused = cancelled and (flat or any(result.path[:length] in broken for length in range(1, len(result.path))))
        if not excused and (_has_own_error(result, parents) or (cancelled and result.path not in parents)):
            yield Claim(result.start, result.end, _failure(result))


def _has_own_error(result: Result, parents: set[tuple[str, ...]]) -> bool:
    message = result.failure.message
    if message.startswith(_CANCELLED) or _SUBTESTS_FAILED.fullmatch(message):
        return False
    if result.is_suite and not message and not result.failure.error_type:
        return False
    return result.path not in parents or bool(result.failure.error_type or "timed out" in message)


def _is_hook(failure: Failure) -> bool:
    return any((frame.function or "").startswith("SuiteContext.") for frame in failure.frames)


def _failure(result: Result) -> Failure:
    failure, phase = result.failure, result.failure.phase or Phase.CALL
    if failure.message == _FILE_FAILED:
        # A file that cannot be loaded counts as one test, and the reason is only in what its process printed.
        crashes = [claim.failure for claim in traces.read(result.output) if claim.failure]
        failure, phase = (crashes[-1], Phase.COLLECTION) if crashes else (failure, phase)
    elif phase is Phase.CALL and _is_hook(failure):
        phase = Phase.SETUP
    if result.place and not failure.frames:
        failure = replace(failure, frames=(result.place,))
    return as_test(failure, " > ".join(result.path), result.place.file if result.place else None, phase)
