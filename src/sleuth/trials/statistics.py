"""What a number of runs does and does not show."""

import math

RISK = 0.05


def rarest_excluded(runs: int) -> float:
    """The rate above which an event would, with 95% certainty, have shown in this many runs."""
    return max(1 - float(RISK ** (1 / runs)), 0.01)


def runs_to_exclude(rate: float, risk: float = RISK) -> int:
    """How many runs must all pass before a failure of this rate is ruled out, at this risk."""
    return 1 if rate >= 1 else max(math.ceil(math.log(risk) / math.log1p(-rate)), 1)


def interval(events: int, runs: int) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval for a rate. Unlike its approximations, it holds for few runs too."""
    return _lowest_rate(events, runs), 1 - _lowest_rate(runs - events, runs)


def chance_of_excess(events: int, runs: int, other_events: int, other_runs: int) -> float:
    """Fisher's one-sided test: how likely the first group is to get this many of the events, if the rates are equal."""
    total = events + other_events
    ways = sum(math.comb(runs, k) * math.comb(other_runs, total - k) for k in range(events, min(runs, total) + 1))
    return ways / math.comb(runs + other_runs, total)


def passes_to_trust(failed: int, runs: int, risk: float, most: int) -> int:
    """How many passes in a row are, at this risk, too many for code that still fails as it did. At most `most`."""
    chance = 1.0
    for passes in range(1, most):
        chance *= (runs + passes - failed) / (runs + passes)
        if chance <= risk:
            return passes
    return most


class Wager:
    """Evidence that one of two arms fails more often, when a fair coin picks the arm of each run.

    It bets on the coin, knowing only the run's outcome. If the arm makes no difference, the bet is fair however the
    failures come, in streaks or in turns, so `odds` ever reaches 1/r with a chance of at most r (Ville's inequality).
    The test may therefore stop as soon as it is convinced.
    """

    _THEORIES = (
        (0.6, 0.995, 0.005),
        (0.1, 0.6, 0.005),
        (0.1, 0.25, 0.005),
        (0.1, 0.995, 0.5),
        (0.1, 0.75, 0.25),
    )
    """Each with its share of the stake, and its failure rates for the worse arm and the better."""

    def __init__(self) -> None:
        self._stakes = [share for share, _, _ in self._THEORIES]

    @property
    def odds(self) -> float:
        return sum(self._stakes)

    def add(self, *, in_worse_arm: bool, failed: bool) -> None:
        for at, (_, *rates) in enumerate(self._THEORIES):
            worse, better = (rate if failed else 1 - rate for rate in rates)
            self._stakes[at] *= 2 * (worse if in_worse_arm else better) / (worse + better)


def _lowest_rate(events: int, runs: int) -> float:
    if not events:
        return 0.0
    ways = {k: math.lgamma(runs + 1) - math.lgamma(k + 1) - math.lgamma(runs - k + 1) for k in range(events, runs + 1)}
    low, high = 0.0, 1.0
    for _ in range(30):
        rate = (low + high) / 2
        hit, miss = math.log(rate), math.log1p(-rate)
        at_least = sum(math.exp(each + k * hit + (runs - k) * miss) for k, each in ways.items())
        low, high = (rate, high) if at_least < RISK / 2 else (low, rate)
    return low
