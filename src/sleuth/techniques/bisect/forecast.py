"""How many runs the search for the commit should take: said before it begins, and again when that no longer holds."""

import math

from sleuth.phrasing import counted, shortened
from sleuth.techniques.bisect.ledger import Ledger
from sleuth.techniques.bisect.obstacles import by_kind
from sleuth.trials.lab import Lab

_REASON_CHARS = 160


class Forecast:
    def __init__(self, lab: Lab, commits: int, *, has_good: bool, deterministic: bool) -> None:
        self._lab, self._commits, self._has_good, self._deterministic = lab, commits, has_good, deterministic
        self._runs = _steps(commits) * (1 if has_good else 2) + (4 if deterministic else 7)

    def announce(self) -> None:
        flaky = "" if self._deterministic else f" ({_by_chance(self._commits)} if it fails one time in three)"
        about = "about" if self._has_good else "up to about"
        self._lab.say(
            f"Bisecting {counted(self._commits, 'commit')} in a scratch tree: {about} {self._runs} runs{flaky}, "
            "more if some cannot be tested, then some for the hunks."
        )

    def is_passed(self, spent: int) -> bool:
        return spent > self._runs

    def revise(self, spent: int, ledger: Ledger, candidates: int) -> None:
        """`candidates` counts the commits that may still be the culprit."""
        is_by_chance = any(each.failed and each.passed for each in ledger.tallies.values())
        left = _by_chance(candidates) if is_by_chance else _steps(candidates) + 4
        # To carry a test back, a commit may be run in several ways.
        visits = ledger.total(ledger.tallies).runs + len(ledger.skipped)
        left = math.ceil(left * max(spent / visits, 1))
        causes = ["it fails only sometimes"] * is_by_chance
        if ledger.skipped:
            reason, count = by_kind(ledger.skipped.values())[0]
            which = "" if count == len(ledger.skipped) else " for several reasons, such as"
            why = shortened(reason, _REASON_CHARS)
            causes.append(f"{counted(len(ledger.skipped), 'commit')} could not be tested{which}: {why}")
        self._runs = spent + left
        since = f", since {' and '.join(causes).rstrip('.…')}" if causes else ""
        self._lab.say(f"The commit takes more runs, now about {self._runs} in all{since}.")


def _steps(commits: int) -> int:
    return math.ceil(math.log2(max(commits, 1)))


def _by_chance(commits: int) -> int:
    return 8 * _steps(commits) + 10
