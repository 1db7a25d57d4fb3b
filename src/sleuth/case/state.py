"""A case as its journal has left it. Nothing here is stored; all of it is derived."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from sleuth.case.entries import Closed, Diagnosed, Entry, Opened, Planned, Reclassified, Reproduced, Run, Skip, Tested
from sleuth.case.journal import Record
from sleuth.case.plan import Hypothesis
from sleuth.case.verdicts import Row, Ruling, is_excluded, rulings

Kind = TypeVar("Kind")


@dataclass(frozen=True, slots=True)
class Tally:
    failed: int
    runs: int

    @property
    def is_steady(self) -> bool:
        return self.failed == self.runs

    @property
    def rate(self) -> float:
        """By Laplace's rule, which never takes a few failures for a certainty."""
        return (self.failed + 1) / (self.runs + 2)

    def plus(self, runs: Iterable[Run]) -> "Tally":
        judged = [each.failed for each in runs if each.failed or each.passed]
        return Tally(self.failed + sum(judged), self.runs + len(judged))


class Case:
    def __init__(self, name: str, records: Sequence[Record]) -> None:
        self.name, self.records = name, records

    @property
    def entries(self) -> list[Entry]:
        return [each.entry for each in self.records]

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [each.entry for each in self.records if isinstance(each.entry, kind)]

    def last(self, kind: type[Kind]) -> Kind | None:
        return next(iter(reversed(self.all(kind))), None)

    def since_the_reproduction(self, kind: type[Kind]) -> list[Kind]:
        """Evidence about a lookalike does not outlive it."""
        start = max((at for at, each in enumerate(self.records) if isinstance(each.entry, Reproduced)), default=0)
        return [each.entry for each in self.records[start:] if isinstance(each.entry, kind)]

    def since_it_was_opened(self) -> list[Entry]:
        """Since the last time, if it was opened again."""
        start = max((at for at, each in enumerate(self.records) if isinstance(each.entry, Opened)), default=0)
        return [each.entry for each in self.records[start:]]

    @property
    def reproduction(self) -> Reproduced | None:
        return self.last(Reproduced)

    @property
    def is_reproduced(self) -> bool:
        return bool(self.reproduction and self.reproduction.is_faithful)

    @property
    def tally(self) -> Tally:
        """How often it fails."""
        first = self.reproduction
        failed, runs = (first.failed, first.runs) if first else (0, 0)
        return Tally(failed, failed if first and first.verdict == "order-dependent" else runs).plus(self.later_runs)

    @property
    def later_runs(self) -> list[Run]:
        """Those that failed or passed. A test in which none failed may have lacked the conditions, and is left out."""
        tests = (each for each in self.since_the_reproduction(Tested) if not each.faults)
        runs = (run for each in tests if any(run.failed for run in each.runs) for run in each.runs)
        return [each for each in runs if each.failed or each.passed]

    @property
    def symptom(self) -> str | None:
        return next((each.symptom for each in reversed(self.all(Opened)) if each.symptom), None)

    @property
    def is_closed(self) -> bool:
        marks = (each.entry for each in reversed(self.records) if isinstance(each.entry, Opened | Closed))
        return isinstance(next(marks, None), Closed)

    @property
    def is_reproduction_old(self) -> bool:
        """It was closed, and its command has not been tried since."""
        marks = (each.entry for each in reversed(self.records) if isinstance(each.entry, Reproduced | Closed))
        return isinstance(next(marks, None), Closed)

    def as_it_was_closed(self) -> "Case":
        """The last time."""
        end = max(at for at, each in enumerate(self.records) if isinstance(each.entry, Closed))
        return Case(self.name, self.records[: end + 1])

    @property
    def failure_class(self) -> str:
        """A later diagnosis does not silently overrule the first, or a person."""
        chosen = self.last(Reclassified) or next(iter(self.since_the_reproduction(Diagnosed)), None)
        return chosen.failure_class if chosen else "unclassified"

    @cached_property
    def rows(self) -> dict[str, Row]:
        """The latest plan's in its order, then the earlier ones that it left behind."""
        found: dict[str, Row] = {}
        for planned in reversed(self.all(Planned)):
            for name, hypothesis in planned.plan.hypotheses.items():
                found.setdefault(name, Row(hypothesis, planned.keys[name]))
        return found

    @cached_property
    def hypotheses(self) -> dict[str, Hypothesis]:
        return {name: row.hypothesis for name, row in self.rows.items()}

    @cached_property
    def rulings(self) -> dict[str, Ruling]:
        return rulings(self.rows, self.since_the_reproduction(Tested))

    def earlier_forms(self, name: str) -> list[tuple[Hypothesis, str]]:
        """What it said before it was rewritten, if it was tested so, with the last verdict on that."""
        verdicts = {each.keys.get(name): each.verdicts.get(name) for each in self.all(Tested)}
        now, found = self.hypotheses[name], {}
        for planned in self.all(Planned):
            row, verdict = planned.plan.hypotheses.get(name), verdicts.get(planned.keys.get(name))
            if row and verdict and verdict != "VOID" and planned.keys[name] != self.rows[name].key:
                found[row] = verdict
        latest = self.rulings[name].verdict if name in self.rulings else None
        return [
            (row, verdict)
            for row, verdict in found.items()
            if row.mechanism != now.mechanism or (latest and verdict != latest)
        ]

    def is_excluded(self, name: str) -> bool:
        return is_excluded(name, self.hypotheses, self.rulings)

    def skips(self) -> Iterator[Skip]:
        for record in self.records:
            if isinstance(record.entry, Planned | Tested | Closed):
                yield from record.entry.skips
