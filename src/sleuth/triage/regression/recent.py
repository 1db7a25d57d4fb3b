"""Searches the diff window for the hunks that bear on a failure."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from sleuth.codebase.changes.ahead import ReadAhead
from sleuth.codebase.changes.differences import Commit, Differences
from sleuth.codebase.changes.patch import Event, Hunk
from sleuth.codebase.changes.substance import changed_tokens, substantial, without_followed_renames
from sleuth.codebase.changes.window import Window
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.quoting import Quoter
from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure
from sleuth.locate.model import Lead
from sleuth.phrasing import cut
from sleuth.triage.regression.checks import new_check
from sleuth.triage.regression.model import Mode
from sleuth.triage.regression.scope import Known, Outlines, Scope, Stretch
from sleuth.triage.regression.symptoms import symptoms_of
from sleuth.triage.regression.ties import RELEVANT, Tie, Tied, Tier, holds

MAX_HUNKS = 3_000
KEPT = 5

_WORD = re.compile(r"[A-Z]?[a-z]{3,40}|\d{2,12}")
_LEAD_SHARE = 0.9
_SYNTAX = frozenset("return self this true false none null else with from import const function when that have".split())


@dataclass(frozen=True, slots=True)
class Suspected:
    """A relevant hunk, the commit that made it, and the line that matters most in it."""

    tied: Tied
    commit: Commit | None
    line: int


@dataclass(frozen=True, slots=True)
class Examined:
    """The last window that was searched, and what it held, most closely tied first."""

    differences: Differences | None
    suspected: tuple[Suspected, ...] = ()
    hunks: Sequence[Hunk] = ()
    """Every hunk of the window that is more than formatting."""
    modes: tuple[Mode, ...] = ()
    """Those whose signal the failure shows."""
    test: Stretch | None = None
    new_check: Suspected | None = None
    """The failing test, line or case, if it came within the window."""


class RecentChanges:
    def __init__(self, repository: Repository, windows: ReadAhead, quoter: Quoter, known: Known) -> None:
        self._known = known
        self._repository = repository
        self._ahead = windows
        self._quoter = quoter
        self._outlines = Outlines(repository)
        self._windows: dict[Window, tuple[Differences, list[Hunk]]] = {}

    def for_failure(self, failure: Failure) -> Examined:
        scope = Scope(failure, self._outlines, self._known)
        symptoms = symptoms_of(failure, scope)
        tier = Tier(failure, symptoms, scope, self._outlines)
        found = replace(self._search(tier.tie, lambda: scope.paths, scope.test_path), modes=symptoms.modes)
        if not found.differences or not found.hunks:
            return found
        check = new_check(failure, found.hunks, scope)
        tied = Tied(check, (Tie(0, "it adds the check that fails"),)) if check else None
        added = Suspected(tied, found.differences.commit_of(tied.hunk), tied.hunk.start) if tied else None
        return replace(found, test=scope.test, new_check=added)

    def for_report(self, text: str) -> Examined:
        """With no failure to go by, a hunk is tied by the words that it shares with the report."""
        words = _stems(text[:20_000])
        return self._search(lambda hunk: self._by_words(hunk, words), frozenset, None)

    def leads(self, examined: Examined) -> Iterator[Lead]:
        """The suspected hunks as evidence for the ranker. A change to a test shows the symptom, not the fault."""
        for each in examined.suspected:
            hunk = each.tied.hunk
            if hunk.event is Event.EDITED:
                share = _LEAD_SHARE / 2 if kind_of(hunk.path) is FileKind.TEST else _LEAD_SHARE
                start, end = (hunk.start, hunk.end) if hunk.added else (each.line, each.line)
                yield Lead(
                    path=hunk.path,
                    start=start,
                    end=end,
                    strength=each.tied.strength * share,
                    reason=f"changed {self.when(each.commit)}",
                    line=each.line,
                )

    def when(self, commit: Commit | None) -> str:
        if commit is None:
            return "and not yet committed"
        subject = self._quoter.text(commit.subject)
        return f'in {commit.hash[:7]} "{cut(subject, 60)}"'

    def notes(self) -> Iterator[str]:
        for window, (differences, hunks) in list(self._windows.items())[-1:]:
            if differences.unread_files or len(hunks) > MAX_HUNKS:
                left = f"{differences.unread_files:,} files and {max(len(hunks) - MAX_HUNKS, 0):,} further hunks"
                yield f"Of {window.description}, {left} were not examined. Give a nearer --good."

    def _search(
        self, tie: Callable[[Hunk], Tied], first: Callable[[], frozenset[str]], test_path: str | None
    ) -> Examined:
        examined = Examined(None)
        for differences in self._ahead:
            hunks = self._read(differences, first)
            tied = sorted(map(tie, _that_could_break(hunks, test_path)[:MAX_HUNKS]), key=lambda each: -each.strength)
            relevant = [each for each in tied[:KEPT] if each.strength >= RELEVANT]
            suspected = (Suspected(each, differences.commit_of(each.hunk), self._line(each)) for each in relevant)
            found = Examined(differences, tuple(suspected), hunks)
            # A narrow window that holds only a weak tie must not hide a close one just before it.
            if not examined.suspected or _strength(found) > _strength(examined) + 0.1:
                examined = found
            if _strength(examined) >= 0.85:
                break
        return examined

    def _read(self, differences: Differences, first: Callable[[], frozenset[str]]) -> list[Hunk]:
        window = differences.window
        if window not in self._windows:
            files = (substantial(hunks, self._repository.lines(hunks[0].path)) for hunks in differences.files(first))
            self._windows[window] = differences, without_followed_renames([hunk for hunks in files for hunk in hunks])
        return self._windows[window][1]

    def _line(self, tied: Tied) -> int:
        """The added line that a tie points to, else the first that really changed."""
        hunk = tied.hunk
        before = hunk.removed if len(hunk.removed) == len(hunk.added) else hunk.added
        marks = [tie.mark.strip() for tie in tied.ties if tie.mark and tie.mark.strip()]
        for mark in (*marks, *(token.strip('"') or token for token in list(changed_tokens(hunk)[1])[:1])):
            pairs = enumerate(zip(hunk.added, before, strict=True), hunk.start)
            if found := next((number for number, pair in pairs if holds(pair, mark)), 0):
                return found
        return max(min(hunk.start, len(self._repository.lines(hunk.path))), 1)

    def _by_words(self, hunk: Hunk, words: set[str]) -> Tied:
        if hunk.event is not Event.EDITED or kind_of(hunk.path) in (FileKind.TEST, FileKind.DOCS):
            return Tied(hunk, ())
        went, came = changed_tokens(hunk)
        shared = words & _stems(" ".join((*went, *came, hunk.path.rpartition("/")[2].partition(".")[0])))
        symbol = self._outlines.around(hunk.path, hunk.start)
        shared |= words & _stems(symbol.name if symbol else "")
        chance = min(0.3 + 0.1 * len(shared), 0.6) if shared else 0
        return Tied(hunk, (Tie(chance, "it shares words with the report"),))


def _that_could_break(hunks: Sequence[Hunk], test_path: str | None) -> Sequence[Hunk]:
    """A test file that is itself new never passed without the other new files, so their arrival broke nothing."""
    if any(each.path == test_path and each.event is Event.ADDED for each in hunks):
        return [each for each in hunks if each.event is not Event.ADDED]
    return hunks


def _strength(examined: Examined) -> float:
    return examined.suspected[0].tied.strength if examined.suspected else 0


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in map(str.lower, _WORD.findall(text)) if word not in _SYNTAX}
