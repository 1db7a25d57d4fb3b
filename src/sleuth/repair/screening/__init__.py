"""Tries many proposals cheaply, so that few need a whole verification."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from sleuth.repair.proposal import Proposal
from sleuth.repair.screening.forked import Forked
from sleuth.repair.screening.model import MOST_TESTS, Candidate, Target, Way
from sleuth.repair.screening.plain import Plain
from sleuth.repair.screening.station import Station
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.tree import Versions

__all__ = ["Screen", "Target"]

FIRST_BATCH, LARGEST_BATCH = 32, 512


class Screen:
    """It is no evidence: it may let a wrong proposal through, and should never hold a right one back."""

    def __init__(self, versions: Versions, recipe: Recipe, target: Target) -> None:
        self._versions, self._lab, self._recipe, self._target = versions, versions.lab, recipe, target
        self._forked, self._plain = Forked(self._lab, recipe, target), Plain(self._lab, recipe, target)
        self._stations: list[Station] = []
        self._guards: tuple[str, ...] = ()
        self._runs = 0
        self.judged: Counter[Way] = Counter()
        """How many proposals each way has decided."""

    def guard(self, tests: Sequence[str]) -> None:
        """An earlier survivor broke these, so from now on a proposal must pass them too."""
        new = [test for test in dict.fromkeys(tests) if test not in (*self._target.tests, *self._guards)]
        self._guards = (*new[: MOST_TESTS // 4], *self._guards)[:MOST_TESTS]

    def sift(self, proposals: Iterable[Proposal]) -> Iterator[tuple[Proposal, bool]]:
        """Each in order, with whether it survived. It reads only a little ahead, so the caller may stop at any time."""
        try:
            yield from self._sift(proposals)
        finally:
            for station in self._stations:
                station.cool()

    def _sift(self, proposals: Iterable[Proposal]) -> Iterator[tuple[Proposal, bool]]:
        source, batch, guards = map(Candidate, proposals), FIRST_BATCH, self._guards
        waiting = deque(islice(source, 1))
        while waiting:
            if guards != self._guards:
                guards = self._guards
                for each in (each for each in waiting if each.survived):
                    each.survived = None
            if (first := waiting[0]).survived is None:
                self._lab.doing("Trying edits", done=self._runs)
                before = self._lab.runs
                self._prepare()
                waiting += islice(source, max(0, (batch if self._forked.ways else self._lab.jobs) - len(waiting)))
                self._advance([each for each in waiting if each.survived is None])
                self._runs += self._lab.runs - before
                batch = min(4 * batch, LARGEST_BATCH)
            else:
                self.judged[waiting.popleft().way] += 1
                # The caller may never come back from a survivor, so no process is left waiting.
                for station in self._stations if first.survived else ():
                    station.cool()
                yield first.proposal, first.survived
                waiting += islice(source, 0 if waiting else 1)

    def _prepare(self) -> None:
        if not self._stations:
            station = Station(self._versions, self._recipe)
            station.clear()  # It makes the bench, which may bring the jobs down.
            self._forked.prepare(station)
            self._stations = [station, *(Station(self._versions, self._recipe) for _ in range(self._lab.jobs - 1))]

    def _advance(self, undecided: Sequence[Candidate]) -> None:
        """Takes the first of them a step further, with as many others as can share the cost."""
        for each in undecided:
            while each.way is not Way.PLAIN and not self._forked.takes(each):
                each.hand_on()
        alike = [each for each in undecided if each.way is undecided[0].way]
        stations = self._stations[: min(self._lab.jobs, len(alike))]
        if alike[0].way is Way.PLAIN:
            self._plain.prepare(stations[0], self._guards)

        def work(number: int) -> None:
            if (own := alike[number :: len(stations)])[0].way is Way.PLAIN:
                own[0].survived = self._plain.survives(stations[number], own[0].proposal)
            else:
                self._forked.judge(stations[number], own, self._guards)

        self._lab.together(work, range(len(stations)))
