"""The tally of every setting's runs, how many runs can be afforded, and the one test that a cause must pass."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from sleuth.techniques.flaky.model import Cause, Dependence, Rate
from sleuth.techniques.flaky.setting import GIVEN, Setting
from sleuth.trials.statistics import Wager

FALSE_CAUSE_RISK = 0.01
"""The chance that any factor at all is blamed for nothing. The k-th suspect gets 1/(k(k+1)) of it."""

_SHARE_OF_TIME = 0.25
"""No one step may take more of the time that is left."""
_HOPELESS_ODDS = 0.05
_FEWEST_IN_AN_ARM = 3


class RunMaker(Protocol):
    """What makes the runs."""

    @property
    def seconds_left(self) -> float: ...

    def outcomes(self, settings: Sequence[Setting], *, is_experiment: bool = False) -> list[bool | None]:
        """True is the failure and False a pass. None is neither: nothing ran, or something else failed.

        An experiment's runs are made now, in the order that the coin chose. Others may be an earlier search's.
        """

    def seconds(self, setting: Setting) -> float:
        """How long a run is likely to take."""

    def doing(self, activity: str, runs: int | None = None) -> None: ...

    def narrowed(self, setting: Setting) -> Setting:
        """The same for the failing test alone, if one is known and can be singled out."""


@dataclass(frozen=True, slots=True)
class Tally:
    failed: int = 0
    passed: int = 0
    void: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.failed + other.failed, self.passed + other.passed, self.void + other.void)

    @classmethod
    def of(cls, *outcomes: bool | None) -> "Tally":
        return cls(outcomes.count(True), outcomes.count(False), outcomes.count(None))

    @property
    def runs(self) -> int:
        return self.failed + self.passed

    @property
    def is_mixed(self) -> bool:
        return bool(self.failed and self.passed)

    def count(self, outcome: bool) -> int:
        return self.failed if outcome else self.passed

    def share(self, outcome: bool) -> float:
        """A cautious estimate, for deciding how many runs are needed to see that outcome again."""
        return max(self.count(outcome), 0.5) / (self.runs + 1)

    def rate(self, condition: str) -> Rate:
        return Rate.of(condition, self.failed, self.runs)


@dataclass(frozen=True, slots=True)
class Arm:
    setting: Setting
    label: str
    """Words to follow "it failed", such as "with TZ=UTC"."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    cause: Cause
    worse: Arm
    evidence: tuple[Rate, ...]
    """Empty if no experiment confirmed it."""
    polluters: tuple[str, ...] = ()
    dependence: Dependence | None = None
    is_import: bool = False
    """Whether the polluters are files that need only be imported."""


class Evidence:
    def __init__(self, runs: RunMaker, coin: random.Random | None = None) -> None:
        self.runs = runs
        self.tallies: defaultdict[Setting, Tally] = defaultdict(Tally)
        self.tried: defaultdict[str, Tally] = defaultdict(Tally)
        self.lead: str | None = None
        """A sentence on what is suspected at the moment, for a report that is cut short."""
        self._coin = coin or random.Random(0)
        self._suspects = 0

    @property
    def given(self) -> Tally:
        return self.tallies[GIVEN]

    def fails(self, setting: Setting, topic: str | None = None) -> bool | None:
        """One run. `topic` is the name under which it is listed among what was tried."""
        return self.sample([setting], topic)[0]

    def sample(self, settings: Sequence[Setting], topic: str | None = None) -> list[bool | None]:
        outcomes = self.runs.outcomes(settings)
        for setting, outcome in zip(settings, outcomes, strict=True):
            self.tallies[setting] += Tally.of(outcome)
        if topic:
            self.tried[topic] += Tally.of(*outcomes)
        return outcomes

    def shows(self, setting: Setting, outcome: bool, tries: int, topic: str | None = None) -> bool:
        """Whether the outcome comes at least once."""
        return any(self.fails(setting, topic) is outcome for _ in range(tries))

    def keeps(self, setting: Setting, outcome: bool, times: int, topic: str | None = None) -> bool:
        """Whether the outcome comes every time."""
        return all(self.fails(setting, topic) is outcome for _ in range(times))

    def allowance(self, setting: Setting, least: int, most: int, seconds: float) -> int:
        """`least` runs, or up to `most` if they fit in `seconds`. Fewer where the time budget demands it."""
        cost = max(self.runs.seconds(setting), 0.001)
        wanted = max(least, min(most, int(seconds / cost)))
        return min(wanted, max(int(self.runs.seconds_left * _SHARE_OF_TIME / cost), 2))

    def confirm(self, cause: Cause, worse: Arm, better: Arm) -> Finding | None:
        """Fresh runs only, since those that raised the suspicion were picked for looking odd."""
        self._suspects += 1
        needed = self._suspects * (self._suspects + 1) / FALSE_CAUSE_RISK
        self.lead = f"The suspect was {cause.value}, which was not yet confirmed: it seemed to fail {worse.label}."
        self.runs.doing(f"Confirming {cause.value}")
        wager, tallies = Wager(), {True: Tally(), False: Tally()}
        most = max(self.allowance(worse.setting, 60, 150, 90), 14)
        for number in range(1, most + 1):
            is_worse = self._coin.random() < 0.5
            setting = (worse if is_worse else better).setting
            (outcome,) = self.runs.outcomes([setting], is_experiment=True)
            self.tallies[setting] += Tally.of(outcome)
            tallies[is_worse] += Tally.of(outcome)
            if outcome is not None:
                wager.add(in_worse_arm=is_worse, failed=outcome)
            both = tallies[True] + tallies[False]
            if wager.odds >= needed and both.is_mixed and min(x.runs for x in tallies.values()) >= _FEWEST_IN_AN_ARM:
                rates = (tallies[True].rate(worse.label), tallies[False].rate(better.label))
                return Finding(cause=cause, worse=worse, evidence=rates)
            if wager.odds < _HOPELESS_ODDS or (number >= max(most // 2, 14) and wager.odds < 1):
                break
        self.lead = None
        return None
