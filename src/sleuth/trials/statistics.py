"""What a number of runs does and does not show."""

import math

RISK = 0.05


def rarest_excluded(runs: int) -> float:
    """The rate above which an event would, with 95% certainty, have shown in this many runs."""
    return max(1 - float(RISK ** (1 / runs)), 0.01)


def runs_to_exclude(rate: float, risk: float = RISK) -> int:
    """How many runs must all pass before a failure of this rate is ruled out, at this risk."""
    return 1 if rate >= 1 else max(math.ceil(math.log(risk) / math.log1p(-rate)), 1)
