"""The failures' frames and tests, as units of the index."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sleuth.codebase.index.view import Index
from sleuth.codebase.index.words import name_hash
from sleuth.failure.model import Failure, Frame, Kind, Phase, Relation
from sleuth.locate.reach import find_test

MAX_CAUSES = 40

_CHECK = re.compile(r"assert|expect|comparison|\bfail|should|mismatch", re.IGNORECASE)
_UNDEFINED = re.compile(r"NameError|ReferenceError|SyntaxError|UnboundLocal|ImportError|ModuleNotFound")


@dataclass(frozen=True, slots=True)
class Stop:
    """One frame of a stack."""

    unit: int
    line: int | None
    """None if the frame's line no longer lies in the function that it names."""
    depth: int
    """How many frames outside tests are further in."""
    relation: Relation | None
    """None in the root cause's own stack."""
    failure: Failure
    is_origin: bool
    inner: int | None
    """The unit of the next frame inwards."""


@dataclass(frozen=True, slots=True)
class FailedTest:
    unit: int
    line: int | None
    failure: Failure
    is_origin: bool
    """The failure never left test code."""

    @property
    def is_check(self) -> bool:
        """It failed by finding a wrong value, not by crashing."""
        failure = self.failure
        said = f"{failure.error_type} {failure.message[:80]}"
        judged = failure.expected is not None or not failure.error_type or bool(_CHECK.search(said))
        return failure.kind is not Kind.COMPILE and judged

    @property
    def is_broken(self) -> bool:
        """The test's own code is at fault: it does not compile, names what is not there, or could not be set up."""
        failure = self.failure
        outside = failure.kind is not Kind.TEST or failure.phase not in (None, Phase.CALL)
        undefined = bool(_UNDEFINED.search(failure.error_type or ""))
        return self.is_origin and (undefined or (outside and not self.is_check))


def trace(index: Index, failures: Sequence[Failure]) -> tuple[list[Stop], list[FailedTest]]:
    """The frames outside tests, and the tests, of the first failures with distinct causes or tests."""
    distinct = {(each.fingerprint or id(each), (each.test or "").partition("[")[0]): each for each in failures}
    stops, tests = [], []
    for failure in list(distinct.values())[:MAX_CAUSES]:
        found = list(_stops(index, failure))
        stops += [each for each in found if not index.is_test[each.unit]]
        inside = [each for each in found if index.is_test[each.unit]]
        tests += [FailedTest(each.unit, each.line, failure, each.is_origin) for each in inside]
        file = None if inside or not failure.test_file else index.file_number(failure.test_file)
        if file is not None and (unit := find_test(index, file, failure.test)) is not None:
            tests.append(FailedTest(unit, None, failure, is_origin=not found))
    return stops, tests


def _stops(index: Index, failure: Failure) -> Iterator[Stop]:
    origin = failure.origin_frame()
    for relation, frames in ((None, failure.frames), *((each.relation, each.frames) for each in failure.related)):
        depth, inner = 0, None
        for frame in frames:
            if place := _place(index, frame):
                yield Stop(*place, depth, relation, failure, frame is origin, inner)
                if place[0] != inner:
                    depth, inner = depth + (not index.is_test[place[0]]), place[0]


def _place(index: Index, frame: Frame) -> tuple[int, int | None] | None:
    words = re.findall(r"\w+", re.split(r" \[as |(?<=\w)\((?!\*)", frame.function or "")[0])
    if not frame.file and not frame.path and words:
        return _by_name_alone(index, words)
    file = index.file_number(frame.path) if frame.path else None
    if file is None:
        return None
    units, line = index.units_in([file]), frame.line or 1
    away = np.maximum(0, np.maximum(index["unit.start"][units] - line, line - index["unit.end"][units]))
    named = (index["unit.name"][units] == name_hash(words[-1] if words else " ")) & index.is_function[units]
    # A trace from another version of the code has the right names and the wrong lines.
    if named.any() and away[named].min() > 0:
        return int(units[named][np.argmin(away[named])]), None
    nearest = np.flatnonzero(away == away.min())[-1]
    return int(units[nearest]), None if away[nearest] else frame.line


def _by_name_alone(index: Index, words: list[str]) -> tuple[int, None] | None:
    """Without debug symbols a frame has a function and no file. It counts if just one definition fits."""
    units = np.flatnonzero((index["unit.name"] == name_hash(words[-1])) & index.is_function & index.is_product)
    if len(words) > 1:
        scope = name_hash(words[-2])
        units = units[(index["unit.scope"][units] == scope) | (index["file.module"][index.file[units]] == scope)]
    return (int(units[0]), None) if len(units) == 1 else None
