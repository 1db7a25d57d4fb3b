"""What the samples of each stage come to."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from sleuth.phrasing import counted
from sleuth.probes.model import Harvest, Sample
from sleuth.probes.watching.stages import Stage, facts_of

MOST_SAMPLES = 1000
MOST_ROWS = 50

_FACTS = re.compile(r"\[ ?(\d+)(?:, (\d+))?(?:, (\d+))? ?\]")


@dataclass(frozen=True, slots=True)
class Row:
    """Values that were seen together."""

    values: Mapping[str, str]
    count: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Measure:
    """One expression, over the sampled hits."""

    expression: str
    shortest: int | None
    """None unless it is a collection."""
    longest: int | None
    duplicates: int | None
    """The most items in one collection that repeat an earlier item."""
    repeats: int | None
    """How many hits repeat the value of an earlier hit. None if not all were compared."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    path: str
    line: int
    reached: int
    hits: int
    """How many of those times `--when` held."""
    sampled: int
    rows: tuple[Row, ...]
    rows_omitted: int
    measures: tuple[Measure, ...]
    breaches: int | None
    """At how many hits the expectation did not hold. None if there is none, or it could not be evaluated."""
    first_breach: Mapping[str, str] | None
    error: str | None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


def finding(stage: Stage, harvest: Harvest, shown: Callable[[str], str]) -> Finding:
    own, seen = stage.own, harvest.sightings[stage.own.name]
    breach = harvest.sightings[stage.breach.name] if stage.breach else None
    names = {each: shown(each) for each in own.capture}
    tally = Counter(tuple(each.values.get(name, "") for name in names) for each in seen.samples if names)
    rows = [Row(dict(zip(names.values(), values, strict=True)), count) for values, count in tally.items()]
    first = breach.samples[0].values if breach and breach.samples else None
    error = seen.error and seen.error.replace("its condition", "--when", 1)
    return Finding(
        path=own.path,
        line=own.line,
        reached=seen.reached,
        hits=seen.held,
        sampled=len(seen.samples),
        rows=tuple(rows[:MOST_ROWS]),
        rows_omitted=len(rows[MOST_ROWS:]),
        measures=tuple(_measure(name, facts_of(each), seen.samples) for each, name in names.items()),
        breaches=breach.held if breach and not breach.error else None,
        first_breach=None if first is None else {name: first.get(each, "") for each, name in names.items()},
        error=error or (breach.error.replace("its condition", "--expect", 1) if breach and breach.error else None),
    )


def first_breach(findings: Sequence[Finding]) -> int | None:
    """The stage's number, from 1."""
    return next((number for number, each in enumerate(findings, 1) if each.breaches), None)


def summary(findings: Sequence[Finding], expect: str | None, has_losses: bool) -> str:
    """It says that something held, or did not happen, only where nothing can have been missed."""
    number = first_breach(findings)
    if number is not None:
        stage, earlier = findings[number - 1], findings[: number - 1]
        if not earlier:
            return f"`{expect}` already fails at the first stage, {stage.place}."
        if has_losses or not all(each.hits and each.breaches == 0 for each in earlier):
            return f"`{expect}` fails at stage {number}, {stage.place}; it is not known to hold at every earlier one."
        return f"`{expect}` holds up to {earlier[-1].place}, and stops holding at stage {number}, {stage.place}."
    if failed := next((each for each in findings if each.error), None):
        return f"The probe at {failed.place} failed, so it is no evidence."
    hits, silent = sum(each.hits for each in findings), [each for each in findings if not each.hits]
    if has_losses:
        return f"{counted(hits, 'hit')} seen, and more may have been lost."
    if silent:
        what = "--when never held at" if silent[0].reached else "The command never reached"
        return f"{what} {silent[0].place}."
    if expect:
        return f"`{expect}` held at every stage, over {counted(hits, 'hit')}."
    where = findings[0].place if len(findings) == 1 else counted(len(findings), "stage")
    return f"{counted(hits, 'hit')} at {where}."


def _measure(name: str, facts: str, samples: Sequence[Sample]) -> Measure:
    found = [match for each in samples if (match := _FACTS.fullmatch(each.values.get(facts, "")))]
    lengths = [int(each[2]) for each in found if each[2]]
    is_compared = len(found) == len(samples) and all(each[1] != "0" for each in found)
    return Measure(
        expression=name,
        shortest=min(lengths, default=None),
        longest=max(lengths, default=None),
        duplicates=max((int(each[3]) for each in found if each[3]), default=None),
        repeats=len(found) - len({each[1] for each in found}) if is_compared else None,
    )
