"""What the runs of each commit showed."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from sleuth.techniques.bisect.belief import Tally
from sleuth.trials.model import Outcome

_MOST_VOID_IN_A_ROW = 3


@dataclass(frozen=True, slots=True)
class Sighting:
    outcome: Outcome
    reason: str = ""
    """Redacted."""
    is_like_the_first: bool = False
    """It is the same failure, and its output ends as the first one's did."""
    seconds: float | None = None
    """None if the run was cut short."""
    pattern: str | None = None
    """If nothing ran because of an error, a regular expression that finds that error in the output."""

    @property
    def is_evidence(self) -> bool:
        return self.outcome in (Outcome.SAME_FAILURE, Outcome.PASSED)


Examine = Callable[[Sequence[str]], Sequence[Sighting]]
"""Runs the command once on each commit."""


class Ledger:
    def __init__(self, examine: Examine) -> None:
        self._examine = examine
        self._void: Counter[str] = Counter()
        self.tallies: dict[str, Tally] = {}
        self.skipped: dict[str, str] = {}
        """Why each commit could not be tested."""
        self._seconds: dict[str, list[float]] = {}

    def examine(self, commits: Sequence[str]) -> None:
        for commit, observation in zip(commits, self._examine(commits), strict=True):
            self.record(commit, observation)

    def record(self, commit: str, observation: Sighting) -> None:
        """A commit that has given evidence before is not written off for one accident."""
        if observation.is_evidence:
            failed = observation.outcome is Outcome.SAME_FAILURE
            self.tallies[commit] = self.of(commit) + Tally(failed, not failed)
            self._seconds.setdefault(commit, []).append(observation.seconds or math.inf)
            self._void[commit] = 0
            self.skipped.pop(commit, None)
            return
        self._void[commit] += 1
        if commit not in self.tallies or self._void[commit] >= _MOST_VOID_IN_A_ROW:
            self.skipped[commit] = observation.reason

    def of(self, commit: str | None) -> Tally:
        return self.tallies.get(commit or "", Tally())

    def seconds(self, commit: str) -> float | None:
        """The median. None if most of its runs were cut short, or it had none."""
        middle = median(self._seconds.get(commit, [math.inf]))
        return round(middle, 3) if math.isfinite(middle) else None

    def total(self, commits: Iterable[str]) -> Tally:
        return sum(map(self.of, commits), Tally())

    def was_tried_once(self, commit: str) -> bool:
        return self._void[commit] == 1
