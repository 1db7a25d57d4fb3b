"""Whether a seed decides the outcome: that of Python's hashes, or that of the random numbers."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sleuth.techniques.flaky.evidence import Arm, Evidence, Finding
from sleuth.techniques.flaky.model import Cause
from sleuth.techniques.flaky.setting import GIVEN, RANDOM_SEED, Setting
from sleuth.trials.statistics import runs_to_exclude

HASH_SEED = "PYTHONHASHSEED"
TOPIC = "with fixed seeds"

_REPLICATES = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Seeder:
    has_hashes: bool
    flags: Callable[[int], tuple[str, ...]] = lambda seed: ()
    is_pinned: bool = False
    """Whether the command as given fixes a seed, so that its own runs say nothing about other seeds."""

    def pinned(self, base: Setting, hashes: int | None, numbers: int | None) -> Setting:
        if hashes is not None and self.has_hashes:
            base = base.with_variables({HASH_SEED: str(hashes)})
        if numbers is not None:
            base = base.with_variables({RANDOM_SEED: str(numbers)}).with_flags(*self.flags(numbers))
        return base


def pins_a_seed(command: Sequence[str]) -> bool:
    words = (*command, os.environ.get("PYTEST_ADDOPTS", ""))
    is_set = os.environ.get(HASH_SEED, "random") not in ("", "random") or RANDOM_SEED in os.environ
    return is_set or any("seed" in word.lower() for word in words)


def explain(evidence: Evidence, base: Setting, seeder: Seeder) -> Finding | None:
    """Both seeds are fixed at once, so that one series of runs clears both. Only then are they told apart."""
    pair = _opposite_seeds(evidence, base, seeder)
    if pair is None:
        return None
    bad, good = pair
    base = _cheapest(evidence, base, seeder, bad, good)
    by_hash = seeder.has_hashes and evidence.fails(seeder.pinned(base, bad, good))
    choices: list[tuple[tuple[int | None, int | None], ...]]
    if by_hash:
        choices = [((bad, None), (good, None)), ((bad, good), (good, good))]
    else:
        choices = [((None, bad), (None, good)), ((bad, bad), (bad, good))]
    arms = [[seeder.pinned(base, *seeds) for seeds in choice] for choice in choices]
    # The command for the user fixes the other seed too only if that matters.
    is_enough = arms[0] == arms[1] or evidence.keeps(arms[0][0], True, 3)
    worse, better = arms[0] if is_enough else arms[1]
    name = f"{HASH_SEED}=" if by_hash else "random seed "
    cause = Cause.HASH_SEED if by_hash else Cause.RANDOM_SEED
    return evidence.confirm(cause, Arm(worse, f"with {name}{bad}"), Arm(better, f"with {name}{good}"))


def _opposite_seeds(evidence: Evidence, base: Setting, seeder: Seeder) -> tuple[int, int] | None:
    """One with which it keeps failing, and one with which it keeps passing."""
    tally = evidence.tallies[base] + evidence.given if base != GIVEN else evidence.given
    if tally.is_mixed:
        needed = runs_to_exclude(min(tally.share(True), tally.share(False)) / 2, 0.02)
        most = min(needed, evidence.allowance(base, 60, 400, 45))
    elif tally.failed or seeder.is_pinned:
        most = evidence.allowance(base, 30, 100, 10)
    else:
        return None
    evidence.runs.doing("Trying seeds", most)
    found: dict[bool, int] = {}
    for seed in range(1, most + 1):
        outcome = evidence.fails(seeder.pinned(base, seed, seed), TOPIC)
        if outcome is not None:
            found.setdefault(outcome, seed)
        if len(found) == 2:
            is_fixed = all(evidence.keeps(seeder.pinned(base, x, x), y, _REPLICATES, TOPIC) for y, x in found.items())
            return (found[True], found[False]) if is_fixed else None
    return None


def _cheapest(evidence: Evidence, base: Setting, seeder: Seeder, bad: int, good: int) -> Setting:
    alone = evidence.runs.narrowed(base)
    if alone == base or not evidence.fails(seeder.pinned(alone, bad, bad)):
        return base
    return alone if evidence.fails(seeder.pinned(alone, good, good)) is False else base
