"""Whether the time zone, the locale or the timing changes the outcome."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from sleuth.techniques.flaky.evidence import Arm, Evidence, Finding, Tally
from sleuth.techniques.flaky.model import Cause
from sleuth.techniques.flaky.setting import Load, Setting
from sleuth.trials.statistics import chance_of_excess

_TOPICS = {Cause.TIMEZONE: "in other time zones", Cause.LOCALE: "in other locales"}
_WORTH_CONFIRMING = 0.08
"""Screening may be generous, since only fresh runs can confirm."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Variation:
    cause: Cause
    label: str
    variables: Mapping[str, str] = field(default_factory=dict)
    flags: tuple[str, ...] = ()
    load: Load | None = None

    def on(self, base: Setting) -> Setting:
        return replace(base.with_variables(self.variables).with_flags(*self.flags), load=self.load)

    @property
    def topic(self) -> str:
        return _TOPICS.get(self.cause, self.label)


def explain(evidence: Evidence, base: Setting, variations: Iterable[Variation]) -> Finding | None:
    for variation in variations:
        evidence.runs.doing(f"Running it {variation.label}")
        usual = evidence.tallies[base]
        screen = _shifts_the_rate if usual.is_mixed else _breaks_the_run
        is_worse = screen(evidence, base, variation)
        if is_worse is None:
            continue
        cheapest = _cheapest(evidence, base, variation) if is_worse and not usual.failed else base
        arms = (Arm(variation.on(cheapest), variation.label), Arm(cheapest, "unchanged"))
        if finding := evidence.confirm(variation.cause, *(arms if is_worse else arms[::-1])):
            return finding
    return None


def _breaks_the_run(evidence: Evidence, base: Setting, variation: Variation) -> bool | None:
    """For a command that always ended one way: the other outcome, if the variation brings it twice."""
    setting, wanted = variation.on(base), not evidence.tallies[base].failed
    tries = 1
    if variation.cause is Cause.TIMING:
        tries = evidence.allowance(setting, 5, 12, 3) if wanted else 2
    if evidence.shows(setting, wanted, tries, variation.topic):
        return wanted if evidence.shows(setting, wanted, 2 * tries, variation.topic) else None
    return None


def _shifts_the_rate(evidence: Evidence, base: Setting, variation: Variation) -> bool | None:
    """For a command with both outcomes: whether the variation seems to make it worse or better, if either."""
    setting, usual, seen = variation.on(base), evidence.tallies[base], Tally()
    is_timing = variation.cause is Cause.TIMING
    most = evidence.allowance(setting, 20, 30, 8) if is_timing else 5
    for _ in range(most):
        seen += Tally.of(evidence.fails(setting, variation.topic))
        # A zone or a locale that matters settles the outcome, and hardly ever just shifts its rate.
        if seen.void > seen.runs or (not is_timing and (seen.is_mixed or usual.share(bool(seen.failed)) > 0.6)):
            return None
        if _leaning(seen, usual, _WORTH_CONFIRMING / 10) is not None:
            break
    return _leaning(seen, usual, _WORTH_CONFIRMING if is_timing else _WORTH_CONFIRMING / 2)


def _leaning(seen: Tally, usual: Tally, chance: float) -> bool | None:
    for outcome in (True, False):
        if chance_of_excess(seen.count(outcome), seen.runs, usual.count(outcome), usual.runs) < chance:
            return outcome
    return None


def _cheapest(evidence: Evidence, base: Setting, variation: Variation) -> Setting:
    """The test alone, if that shows the same difference."""
    alone = evidence.runs.narrowed(base)
    is_same = alone != base and evidence.shows(variation.on(alone), True, 2) and evidence.fails(alone) is False
    return alone if is_same else base
