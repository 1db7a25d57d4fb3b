"""What grew between the runs of two versions, and which function to blame for it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median

from sleuth.locate.model import Confidence
from sleuth.techniques.profile.charging import Ledger, mean_of
from sleuth.techniques.profile.model import Measure
from sleuth.techniques.profile.project import Function, Project
from sleuth.techniques.profile.significance import Pair, Shift, shifts
from sleuth.techniques.profile.suspects import Finding, main_spot

WHOLE = Function("", "the whole command")
_LEAST_GROWTH = {Measure.TIME: 0.015, Measure.MEMORY: 250_000}
_LEAST_SHARE = 0.01
_MORE_CALLS = 1.5
_FAR_MORE_CALLS, _LEAST_MORE_CALLS = 10, 100


@dataclass(slots=True)
class Measured:
    """One version's runs."""

    project: Project
    ledgers: list[Ledger] = field(default_factory=list)
    wholes: list[float] = field(default_factory=list)
    """The time or the peak of the whole command."""
    calls: list[Counter[Function]] = field(default_factory=list)
    calls_from: Counter[tuple[Function, Function]] = field(default_factory=Counter)


class Difference:
    def __init__(self, good: Measured, now: Measured, measure: Measure) -> None:
        self._good, self._now, self._measure = good, now, measure
        self._is_shared: dict[Function, bool] = {}
        self._before, self._after = mean_of(good.ledgers), mean_of(now.ledgers)
        # The current version comes first, so that each key carries its current lines.
        after, before = ([self.folded(each) for each in side.ledgers] for side in (now, good))
        keys = dict.fromkeys(key for run in (*after, *before) for key in run)
        self._current = {each: each for chain in self._after.chains for each in chain}
        self._current |= {each: each for calls in now.calls for each in calls}
        self.pairs = {key: Pair([run[key] for run in before], [run[key] for run in after]) for key in keys}
        self.pairs[WHOLE] = Pair(good.wholes, now.wholes)
        self.least = max(_LEAST_GROWTH[measure], self._before.total * _LEAST_SHARE)
        self.shifts = shifts(self.pairs, self.least)

    def folded(self, ledger: Ledger) -> dict[Function, float]:
        """A function that only one version has counts for its caller, so extracting or renaming one changes nothing."""
        amounts: dict[Function, float] = defaultdict(float)
        for chain, amount in ledger.chains.items():
            amounts[self._holder(chain)] += amount
        return amounts

    @cached_property
    def grown(self) -> list[Function]:
        """Most first."""
        up = (key for key, shift in self.shifts.items() if shift is Shift.UP and key != WHOLE)
        return sorted((key for key in up if not self._has_moved(key)), key=lambda key: -self.pairs[key].growth)

    @property
    def unsure(self) -> list[Function]:
        keys = (key for key, shift in self.shifts.items() if shift is Shift.UNSURE and not self._has_moved(key))
        return sorted(keys, key=lambda key: -self.pairs[key].growth)

    @property
    def is_settled(self) -> bool:
        """More runs would not change the leading answer."""
        lead = self.pairs[self.grown[0]].growth if self.grown else 0
        return all(self.pairs[key].growth < lead / 2 or (key == WHOLE and lead) for key in self.unsure)

    def busier(self) -> list[Function]:
        """Called far more often in every counted run, even if that takes no measurable time yet."""
        if not (self._good.calls and self._now.calls):
            return []
        counts = {each: self._calls(each) for each in self._now.calls[0]}
        far = (
            each
            for each, (before, after) in counts.items()
            if before and after >= max(before * _FAR_MORE_CALLS, before + _LEAST_MORE_CALLS)
        )
        return sorted((each for each in far if not self._has_moved(each)), key=lambda each: -counts[each][1])

    def findings(self) -> list[Finding]:
        found: dict[Function, Finding] = {}
        for key in dict.fromkeys((*self.grown, *self.busier())):
            is_minor = bool(found) and self._growth(key) < self._growth((*self.grown, key)[0]) / 3
            lead = Confidence.HIGH if key in self.grown and not is_minor else Confidence.MEDIUM
            for each in self._explained(key, lead):
                found.setdefault(each.function, each)
        return list(found.values())

    def describe(self, key: Function) -> str:
        pair, shown = self.pairs.get(key, Pair([0], [0])), self._measure.shown
        before, after = median(pair.before), median(pair.after)
        ratio = f" ({after / before:.{int(after < before * 10)}f}×)" if before >= self.least / 2 else ""
        return f"{shown(before)} → {shown(after)}{ratio}"

    def _explained(self, key: Function, lead: Confidence) -> Iterator[Finding]:
        """The likeliest place of the fault comes first."""
        lesser = Confidence.MEDIUM if lead is Confidence.HIGH else Confidence.LOW
        amounts = self.describe(key) if key in self.grown else "no measurable time yet"
        if new := self._newcomer(key):
            line, where = self._grown_spot(new)
            own = self._measure.shown(self._after.own()[new])
            yield self._finding(new, line, lead, own, where, f"called from {key}")
            yield self._finding(key, self._call_line(key, new), lesser, f"{amounts} with {new}, which it now calls")
            return
        line, where = self._grown_spot(key)
        counts = "called {1:,} times, {0:,} before".format(*self._calls(key)) if self._is_busier(key) else None
        path = [] if self._has_changed(key) else self._way_up(key)
        is_callers_fault = len(path) > 1 and counts is not None
        own_finding = self._finding(key, line, lesser if is_callers_fault else lead, amounts, counts, where)
        if not is_callers_fault:
            yield own_finding
        if len(path) > 1:
            through = f" through {path[-2]}" if len(path) > 2 else ""
            how = "calls {2}{3} {1:,} times, {0:,} before" if counts else "calls {2}{3}"
            clause = how.format(*self._calls(key), key, through)
            confidence, line = lead if is_callers_fault else lesser, self._call_line(path[-1], path[-2])
            yield self._finding(path[-1], line, confidence, clause, f"there, {amounts}")
        yield own_finding

    def _way_up(self, key: Function) -> list[Function]:
        """From an unchanged function up to the caller that changed, or that makes more calls without getting more."""
        path = [key]
        while (caller := self._demanding_caller(path[-1])) and caller not in path:
            path.append(caller)
            if self._has_changed(caller):
                return path
        first_calm = next((at for at, each in enumerate(path) if not self._is_busier(each)), len(path) - 1)
        return path[: first_calm + 1]

    def _demanding_caller(self, callee: Function) -> Function | None:
        counts = self._now.calls_from - self._good.calls_from
        more: dict[Function, float] = {outer: n for (outer, inner), n in counts.items() if inner == callee != outer}
        if not more:
            before = self._before.callers(callee)
            more = {each: amount - before.get(each, 0) for each, amount in self._after.callers(callee).items()}
        return max(more, key=more.__getitem__, default=None)

    def _newcomer(self, key: Function) -> Function | None:
        amounts: dict[Function, float] = defaultdict(float)
        for chain, amount in self._after.chains.items():
            if chain[-1] != key and self._holder(chain) == key:
                amounts[chain[-1]] += amount
        most = sum(amounts.values()) >= self._growth(key) / 2 > 0 and key in self.grown
        return max(amounts, key=amounts.__getitem__) if most else None

    def _has_moved(self, key: Function) -> bool:
        """Whether its callers and callees lost what it gained."""
        chains = (chain for ledger in (self._before, self._after) for chain in ledger.chains if key in chain)
        relatives = {each for chain in chains for each in chain if each != key and self._has_changed(each)}
        if self._good.project.source_of(key) is None:
            # It has no caller that both versions share, and may be a renamed callback or entry point.
            relatives |= {each for each in self.pairs if each != WHOLE and self._now.project.source_of(each) is None}
        lost = -sum(min(self._growth(each), 0) for each in relatives)
        return lost >= max(self._growth(key) * 0.7, self.least)

    def _holder(self, chain: tuple[Function, ...]) -> Function:
        for each in reversed(chain):
            if each not in self._is_shared:
                self._is_shared[each] = all(s.project.source_of(each) is not None for s in (self._good, self._now))
            if self._is_shared[each]:
                return each
        return chain[-1]

    def _has_changed(self, function: Function) -> bool:
        return self._good.project.source_of(function) != self._now.project.source_of(function)

    def _growth(self, key: Function) -> float:
        return self.pairs[key].growth if key in self.pairs else 0

    def _calls(self, function: Function) -> tuple[int, int]:
        """The most before, and the fewest now."""
        before, after = ([each[function] for each in side.calls] or [0] for side in (self._good, self._now))
        return max(before), min(after)

    def _is_busier(self, function: Function) -> bool:
        before, after = self._calls(function)
        return after >= max(before * _MORE_CALLS, before + 2)

    def _call_line(self, caller: Function, callee: Function) -> int:
        """A call that was added or edited, else the one that took longest."""
        caller, now = self._current.get(caller, caller), self._now.project
        edited = now.line_calling(caller, callee.name, set(self._good.project.source_of(caller) or ()))
        return edited or self._after.call_lines.get((caller, callee)) or now.line_calling(caller, callee.name)

    def _grown_spot(self, function: Function) -> tuple[int, str | None]:
        """Lines are matched by their text, since they move."""
        earlier: dict[tuple[str, str | None], float] = defaultdict(float)
        for spot, amount in self._before.spots.get(function, {}).items():
            earlier[self._good.project.line(function.path, spot.line).strip(), spot.call] += amount
        line_of = self._now.project.line
        spots = self._after.spots.get(function, {}).items()
        more = {spot: amount - earlier[line_of(function.path, spot.line).strip(), spot.call] for spot, amount in spots}
        return main_spot({spot: amount for spot, amount in more.items() if amount > 0})

    def _finding(self, function: Function, line: int, confidence: Confidence, *clauses: str | None) -> Finding:
        is_new, changed = self._good.project.source_of(function) is None, self._has_changed(function)
        before, after = self._calls(function)
        return Finding(
            function=self._current.get(function, function),
            line=line,
            confidence=confidence,
            clauses=(clauses[0], "new" if is_new else "changed" if changed else "unchanged", *clauses[1:]),
            amount=self._after.own().get(function, 0),
            amount_before=self._before.own().get(function, 0),
            calls=after or None,
            calls_before=before if after else None,
            changed=changed,
        )
