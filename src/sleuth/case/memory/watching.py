"""A case's failure in the logs, before its fix and after. The fields of `Watch` are the JSON's fields."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from sleuth.case.entries import Closed, Proposed, Verified
from sleuth.case.fixes import VERIFIED
from sleuth.case.memory.likeness import likeness
from sleuth.case.memory.model import Match
from sleuth.case.memory.past import Past
from sleuth.case.memory.quotations import Text, told_in
from sleuth.case.memory.search import code_at
from sleuth.case.state import Case
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure
from sleuth.phrasing import counted, shortened
from sleuth.techniques.report import Step
from sleuth.telemetry.files.grouping import Extent, iso, message_of
from sleuth.telemetry.files.identities import users_of, without_users
from sleuth.telemetry.files.model import Entry
from sleuth.telemetry.times import in_words

LEAST_EXPECTED = 3
"""A failure that goes on at its old rate is missed one time in twenty, where three were to be expected."""

_QUOTE_CHARS, _MOST_REMEMBERED = 300, 4096


class Finding(StrEnum):
    RECURRED = "recurred"
    QUIET = "quiet"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True, slots=True, kw_only=True)
class Occurrence:
    time: str | None
    source: str
    line: int
    """Or an event's id."""
    quote: str
    match: Match


@dataclass(frozen=True, slots=True, kw_only=True)
class Period:
    entries: int
    count: int
    first: Occurrence | None
    last: Occurrence | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Watch:
    case: str
    verdict: Finding
    summary: str
    since: str | None
    before: Period
    after: Period
    undated: Period
    sources: tuple[str, ...]
    notes: tuple[str, ...]
    next: Step | None
    redacted: dict[str, int]


@dataclass(slots=True)
class Stretch:
    log: Extent = field(default_factory=Extent)
    entries: Counter[str] = field(default_factory=Counter)
    """For each rotated set of files, or each service."""
    failed_in: Counter[str] = field(default_factory=Counter)
    times: Extent = field(default_factory=Extent)
    first: Occurrence | None = None
    last: Occurrence | None = None
    unsure: int = 0
    """Errors with its message, where that is a common one and no trace tells whose it is."""

    def add(self, entry: Entry, time: float | None, match: Match) -> None:
        is_first, is_last = self.first is None or (time or 0) < self.times.first, (time or 0) >= self.times.last
        if is_first or is_last:
            users = users_of(entry.event.attributes, entry.event.message)
            quote = shortened(without_users(message_of(entry, users), users), _QUOTE_CHARS)
            at = iso(time) if time else None
            seen = Occurrence(time=at, source=entry.source, line=entry.line, quote=quote, match=match)
            self.first = seen if self.first is None or (time and is_first) else self.first
            self.last = seen if is_last else self.last
        self.times.add(time)
        self.failed_in[entry.series] += 1

    def period(self) -> Period:
        return Period(entries=self.log.count, count=self.times.count, first=self.first, last=self.last)


def fixed_at(case: Case) -> tuple[float, str] | None:
    """When the latest fix was first shown to work, else when the case was closed; and which of these it is."""
    found: tuple[float, str] | None = None
    diff, is_fixed = None, False
    for record in case.records:
        entry = record.entry
        if isinstance(entry, Verified) and entry.is_own and entry.verdict == VERIFIED:
            found = found if is_fixed and entry.diff == diff else (record.time, "the fix was verified")
            diff, is_fixed = entry.diff, True
        elif isinstance(entry, Proposed) and entry.is_this_failure and entry.applied is not None:
            found, diff, is_fixed = (record.time, "the fix was applied"), None, True
        elif isinstance(entry, Closed):
            found, is_fixed = found if is_fixed else (record.time, "the case was closed"), False
    return found


class Watcher:
    def __init__(self, past: Past, since: float, repository: Repository, quoter: Quoter) -> None:
        self._past, self._since, self._repository, self._quoter = past, since, repository, quoter
        self._known: dict[Failure, Match | None] = {}
        self.before, self.after, self.undated = Stretch(), Stretch(), Stretch()

    def add(self, entry: Entry, is_dated: Callable[[Entry], bool]) -> None:
        time = entry.time if is_dated(entry) else None
        stretch = self.undated if not time else self.after if time > self._since else self.before
        stretch.log.add(time)
        stretch.entries[entry.series] += 1
        failure = self._past.failure
        if entry.failure and entry.failure.frames and failure and failure.frames:
            match = self._of_trace(entry.failure)
        elif entry.is_error or entry.failure or failure is None:
            text = Text(f"{message_of(entry, [])}\n{entry.event.message}")
            match = Match.SIMILAR if told_in(self._past, text) else None
            match = match or (self._of_trace(entry.failure) if entry.failure else None)
            stretch.unsure += bool(not match and failure and failure.message and text.quotes(failure.headline()))
        else:
            return
        if match:
            stretch.add(entry, time, match)

    def verdict(self) -> tuple[Finding, str]:
        before, after, undated = self.before, self.after, self.undated
        if after.times.count:
            return Finding.RECURRED, f"It has come back: {counted(after.times.count, 'time')} since the fix."
        if undated.times.count:
            return self._unknown(f"it occurs {counted(undated.times.count, 'time')} on lines without a date")
        if not (before.log.count or after.log.count):
            return self._unknown("no line has a date" if undated.log.count else "the logs are empty")
        if not after.log.count:
            return self._unknown("nothing was logged after the fix")
        if after.unsure or undated.unsure:
            return self._unknown("an error with its message was logged, without a trace to tell whose it is")
        if not before.times.count:
            return self._unknown("it is not in the logs from before the fix either, so they may be unable to show it")
        # The log of another service, which ran beside it all along, is no traffic.
        traffic = sum(
            count for name, count in after.entries.items() if name in before.failed_in or name not in before.entries
        )
        if not traffic:
            return self._unknown("the log in which it occurred has nothing after the fix")
        then = sum(before.entries[name] for name in before.failed_in)
        seconds, seconds_then = after.log.last - self._since, before.log.last - before.log.first
        share = min(traffic / then, seconds / seconds_then) if seconds_then else traffic / then
        expected, silence = before.times.count * share, f"{counted(traffic, 'entry')} over {in_words(seconds)}"
        if expected < LEAST_EXPECTED:
            return self._unknown(
                f"at its old rate, the {silence} since the fix would have shown it {expected:.1f} times"
            )
        return (
            Finding.QUIET,
            f"It has not come back in {silence}. At its old rate it would have, {expected:,.0f} times.",
        )

    def _unknown(self, why: str) -> tuple[Finding, str]:
        return Finding.INCONCLUSIVE, f"The logs cannot tell whether it has come back: {why}."

    def _of_trace(self, failure: Failure) -> Match | None:
        if failure not in self._known:
            if len(self._known) >= _MOST_REMEMBERED:
                self._known.clear()
            found = likeness(self._past, failure, code_at(failure, self._quoter), self._repository)
            self._known[failure] = found.match if found else None
        return self._known[failure]
