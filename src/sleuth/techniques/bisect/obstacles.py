"""Why commits cannot be tested, and what that tells of those that were not tried."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sleuth.failure.fingerprint import stable_text
from sleuth.process import Finished
from sleuth.trials.scratch.store import Store


@dataclass(frozen=True, slots=True)
class _Patience:
    """When the rest of a stretch is taken to be broken too."""

    skips: int
    alike: int
    """Fewer skips do if they have one reason."""


_AFTER_A_PASS = _Patience(40, 16)
_IN_THE_DARK = _Patience(16, 5)
"""While no commit has passed: old code seldom runs with today's dependencies."""
_WIDEST_GAP = 0.3
"""Tries crowd at a stretch's edges, and say nothing of a gap that is wider than this share of it."""
_LOST_BEFORE_A_SHORTCUT = 2
_COMPLAINT = re.compile(r"(?i)\b(?:error|fatal|cannot|can't|could not|not found|no such|no required|missing|unknown)\b")
_READ_BYTES = 16384


def complaint_in(finished: Finished, shown: Callable[[str], str]) -> str | None:
    """A tool's first line of complaint, for output in which no failure could be read."""
    for stream in (finished.stderr, finished.stdout):
        lines = shown(stream[:_READ_BYTES].decode(errors="replace")).split("\n")
        if found := next(filter(_COMPLAINT.search, lines), None):
            return " ".join(found.split())
    return None


def by_kind(reasons: Iterable[str]) -> list[tuple[str, int]]:
    """One example of each kind of reason, and its count. The commonest is first."""
    kinds = defaultdict(list)
    for each in reasons:
        kinds[stable_text(each)].append(each)
    return sorted(((each[0], len(each)) for each in kinds.values()), key=lambda each: -each[1])


def with_hopeless(skipped: Mapping[int, str], tested: Collection[int], *, has_pass: bool) -> set[int]:
    """The skipped positions, and those among them that are taken to be broken too."""
    most = _AFTER_A_PASS if has_pass else _IN_THE_DARK
    stretches: list[list[int]] = [[]]
    for at in sorted({*skipped, *tested}):
        if at in skipped:
            stretches[-1].append(at)
        else:
            stretches.append([])
    found, everywhere = set(skipped), Counter(skipped.values())
    for stretch in (each for each in stretches if len(each) >= most.alike):
        kind, count = Counter(skipped[at] for at in stretch).most_common(1)[0]
        span = stretch[-1] - stretch[0]
        if len(stretch) >= most.skips:
            found.update(range(stretch[0], stretch[-1]))
        # An obstacle that also occurs outside the stretch comes and goes, so it may do that within.
        elif count >= most.alike and count == everywhere[kind] and span >= most.skips:
            narrow = (range(low, high) for low, high in pairwise(stretch) if high - low <= span * _WIDEST_GAP)
            found.update(*narrow)
    return found


class Incurable:
    """The obstacles that no carrying of files has removed. Each way of carrying costs a run."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lost: dict[str, dict[str, bool]] = {}
        """For each obstacle, the commits that had it, and whether carrying then brought up another."""
        self._cured: set[str] = set()

    def cured(self, reasons: Iterable[str]) -> None:
        self._cured.update(map(stable_text, reasons))

    def was_cured(self, reason: str) -> bool:
        return stable_text(reason) in self._cured

    def lost(self, commit: str, reasons: Sequence[str]) -> None:
        """`reasons` has one for each way of carrying."""
        kinds = list(map(stable_text, reasons))
        for kind in dict.fromkeys(kinds[:-1]):
            hid_another = any(each != kind for each in kinds[kinds.index(kind) :])
            self._lost[kind] = {**self._lost.get(kind, {}), commit: hid_another}

    def holds(self, commit: str, reason: str) -> bool:
        """An obstacle that hid another may hide none in a later commit."""
        lost = self._lost.get(stable_text(reason), {})
        if self.was_cured(reason) or len(lost) < _LOST_BEFORE_A_SHORTCUT:
            return False
        is_older = (self._store.ask("merge-base", "--is-ancestor", commit, each) is not None for each in lost)
        return not any(lost.values()) or any(is_older)
