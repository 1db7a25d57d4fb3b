"""Completes the failures that the formats read, and holds them to the limits."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from sleuth.codebase.repository import Repository
from sleuth.failure.fingerprint import fingerprint
from sleuth.failure.inert import inert
from sleuth.failure.limits import MAX_FAILURES, MAX_FRAMES, MAX_MESSAGE_CHARS
from sleuth.failure.model import Failure, Frame, Location
from sleuth.failure.redaction import Redactor, rewritten
from sleuth.phrasing import cut
from sleuth.reading.anchoring.anchor import Anchor

_REMEMBERED_FAILURES = 256


class Fate(NamedTuple):
    """What became of a failure."""

    fingerprint: str
    is_new: bool = False
    """It is the first to be listed with its cause."""
    is_surplus: bool = False
    """Its cause is listed, but it was only counted."""


class Findings:
    def __init__(self, repository: Repository, redactor: Redactor) -> None:
        self._anchor = Anchor(repository)
        self._redactor = redactor
        self._listed: list[Failure] = []
        self._causes: set[str] = set()
        self._cuts: Counter[str] = Counter()
        self._complete = lru_cache(_REMEMBERED_FAILURES)(self._completed)
        self.unlisted: Counter[str] = Counter()

    def add(self, failure: Failure, place: Location, package: str | None, *, decoded: bool) -> Fate:
        """`decoded` says that its format undid an escaping, as XML's."""
        failure, cuts = self._complete(failure, package, decoded)
        is_new = failure.fingerprint not in self._causes
        if len(self._listed) >= (2 * MAX_FAILURES if is_new else MAX_FAILURES):
            # Causes without a listed failure are counted as one, so that their number cannot fill the memory.
            self.unlisted["" if is_new else failure.fingerprint] += 1
            return Fate(failure.fingerprint, is_surplus=not is_new)
        self._causes.add(failure.fingerprint)
        self._listed.append(replace(failure, input=place))
        self._cuts.update(cuts)
        return Fate(failure.fingerprint, is_new=is_new)

    def failures(self, *, recall: bool) -> tuple[Failure, ...]:
        """With `recall`, also without the secrets that were recognised only later in the input."""
        return tuple(rewritten(each, self._redactor.recall) if recall else each for each in self._listed)

    def notes(self) -> list[str]:
        notes = [f"{what}: {count:,}." for what, count in self._cuts.items()]
        if total := self.unlisted.total():
            others = f", {self.unlisted['']:,} of them with causes that are not shown" if self.unlisted[""] else ""
            notes.append(f"Only {len(self._listed):,} failures are listed; there are {total:,} more{others}.")
        return notes

    def _completed(self, failure: Failure, package: str | None, decoded: bool) -> tuple[Failure, set[str]]:
        if decoded:
            failure = rewritten(failure, lambda text: self._redactor.redact(inert(text)))
        if failure.expected and failure.actual:
            self._redactor.compared(failure.expected, failure.actual)
        cuts: set[str] = set()
        related = (
            replace(each, message=_short(each.message, cuts), frames=_stack(each.frames, package, cuts))
            for each in failure.related
        )
        failure = replace(
            failure,
            message=_short(failure.message, cuts),
            expected=failure.expected and _short(failure.expected, cuts),
            actual=failure.actual and _short(failure.actual, cuts),
            frames=_stack(failure.frames, package, cuts),
            related=tuple(related),
        )
        failure = self._anchor.failure(failure)
        return replace(failure, fingerprint=fingerprint(failure)), cuts


def _short(message: str, cuts: set[str]) -> str:
    if len(message) <= MAX_MESSAGE_CHARS:
        return message
    cuts.add(f"Failures whose message or values were cut at {MAX_MESSAGE_CHARS:,} characters")
    return cut(message, MAX_MESSAGE_CHARS)


def _stack(frames: tuple[Frame, ...], package: str | None, cuts: set[str]) -> tuple[Frame, ...]:
    if len(frames) > MAX_FRAMES:
        cuts.add(f"Failures whose stack lost its middle, past {MAX_FRAMES} frames")
        outermost = MAX_FRAMES // 4
        frames = (*frames[: MAX_FRAMES - outermost], *frames[-outermost:])
    return tuple(replace(frame, package=package) if package and not frame.package else frame for frame in frames)
