"""The search for the first bad commit: along first parents, back in time where need be, then into merges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from sleuth.errors import SleuthError
from sleuth.failure.fingerprint import stable_text
from sleuth.techniques.bisect.belief import LONG_STRETCH, Belief, Stretch, Tally
from sleuth.techniques.bisect.history import History, Line
from sleuth.techniques.bisect.ledger import Ledger
from sleuth.techniques.bisect.obstacles import with_hopeless

_MOST_RETRIED = 4
_FEWEST_FOR_ALWAYS = 6
_SURE_IT_IS_OLDER = 0.9


@dataclass(frozen=True, slots=True, kw_only=True)
class Bounds:
    """The first bad commit is one that `bad` holds and none of `goods` does."""

    goods: tuple[str, ...]
    """The nearest is last. Empty if no commit was found to be good."""
    bad: str
    oldest: str
    """How far back the search went."""
    confidence: float
    is_settled: bool = True


@dataclass(frozen=True, slots=True, kw_only=True)
class Aim:
    confidence: float
    deterministic: bool = False
    jobs: int = 1


class Search:
    def __init__(self, history: History, ledger: Ledger, aim: Aim) -> None:
        self._history, self._ledger, self._aim = history, ledger, aim
        self.deterministic = aim.deterministic
        """Becomes false if the runs show otherwise."""
        self.bounds: Bounds | None = None
        """What is known so far."""
        self.on_bad, self.on_good = Tally(), Tally()
        """The runs on either side of the answer."""
        self._counted: set[str] = set()
        self._goes_back = False

    def run(self, good: str | None, bad: str) -> Bounds:
        goods = [good] if good else []
        self._ledger.examine(goods)
        if good and self._ledger.of(good).failed and not self._history.is_on_the_way(good, bad):
            self.bounds = Bounds(goods=(), bad=good, oldest=good, confidence=1)
            return self.bounds
        if good and self.deterministic and self._ledger.of(good).passed:
            bad = self._halve(goods, bad)
        line = self._history.between(goods, bad) if good else self._history.back_from(bad, 1)
        assert line is not None
        # Where the start is only an ancestor of `good`, the fault may have been mended on the way there.
        self._goes_back = line.commits[0] != good
        bounds = self._along(line, None)
        if bounds.goods and bounds.oldest == line.commits[0]:
            bounds = replace(bounds, goods=(*goods, *bounds.goods))
        self.bounds = self._into_merges(bounds) if bounds.goods else bounds
        return self.bounds

    def _halve(self, goods: list[str], bad: str) -> str:
        """Among merges, halving the whole graph takes fewer runs than going line by line. It needs sure answers."""
        while middle := self._history.middle(goods, bad):
            self.bounds = Bounds(goods=tuple(goods), bad=bad, oldest=goods[0], confidence=1, is_settled=False)
            self._ledger.examine([middle])
            if middle in self._ledger.skipped:
                break
            if self._ledger.of(middle).failed:
                bad = middle
            else:
                goods.append(middle)
        return bad

    def _into_merges(self, bounds: Bounds) -> Bounds:
        """Each merged branch becomes a line that ends in the bad commit, which there stands for "not on this one"."""
        entered: set[str] = set()
        self._goes_back = False
        while side := self._next_side(bounds, entered):
            entered.add(side)
            line = self._history.between(bounds.goods, side)
            assert line is not None
            weights = (*line.weights, max(sum(line.weights) / 10, 1))
            self.bounds = replace(bounds, is_settled=False)
            found = self._along(Line((*line.commits, bounds.bad), weights), bounds)
            # A branch that fails from its very start, or that never passes, was forked from something else.
            if len(found.goods) > len(bounds.goods):
                bounds = found
        return bounds

    def _next_side(self, bounds: Bounds, entered: set[str]) -> str | None:
        candidates = self._history.commits(bounds.goods, bounds.bad)
        sides = (side for each in reversed(candidates) for side in self._history.parents(each)[1:])
        members = set(candidates) - entered
        return next((side for side in sides if side in members), None)

    def _along(self, line: Line, outer: Bounds | None) -> Bounds:
        # The risk is shared with the searches that may follow inside a merge.
        left = 1 - self._aim.confidence / (outer.confidence if outer else 1)
        while True:
            has_merges = any(len(self._history.parents(each)) > 1 for each in line.commits[1:])
            wanted = 1 - max(left / (1 + has_merges), 1e-9)
            belief = self._belief(line)
            stretch = belief.likeliest()
            if outer is None:
                self.bounds = self._bounds(line, belief.holding(wanted), None, is_settled=False)
            if longer := self._longer(line, belief):
                # From a commit that cannot be tested, the next stride back is the best bet.
                is_blocked = line.commits[0] in self._ledger.skipped
                line = longer
                if is_blocked:
                    self._ledger.examine(line.commits[:1])
            elif commits := self._to_examine(line, belief, stretch, wanted):
                self._ledger.examine(commits)
            else:
                self._count(line, stretch)
                return self._bounds(line, stretch, outer)

    def _belief(self, line: Line) -> Belief:
        ledger = self._ledger
        if line.commits[-1] in ledger.skipped:
            message = f"The command no longer shows the failure where it did: {ledger.skipped[line.commits[-1]]}."
            raise SleuthError("unsteady-command", message, "If its runs share state, restore that with --reset.")
        tallies = {at: ledger.tallies[each] for at, each in enumerate(line.commits) if each in ledger.tallies}
        first_failure = min((at for at, each in tallies.items() if each.failed), default=len(line.commits))
        self.deterministic &= not any(each.passed for at, each in tallies.items() if at >= first_failure)
        again = ledger.total(each for each in line.commits[-1:] if each in self._counted)
        known = Tally(max(self.on_bad.failed - again.failed, 0), max(self.on_bad.passed - again.passed, 0))
        kinds = {at: stable_text(ledger.skipped[e]) for at, e in enumerate(line.commits) if e in ledger.skipped}
        skipped = with_hopeless(kinds, tallies, has_pass=any(each.passed for each in tallies.values()))
        return Belief(line.weights, tallies, skipped, (known, self.on_good), deterministic=self.deterministic)

    def _longer(self, line: Line, belief: Belief) -> Line | None:
        start = line.commits[0]
        has_pass = any(self._ledger.of(each).passed for each in line.commits[: belief.likeliest().first])
        is_older = belief.probabilities[0] >= _SURE_IT_IS_OLDER or (start in self._ledger.skipped and not has_pass)
        if not (self._goes_back and is_older and self._history.parents(start)):
            return None
        return self._history.back_from(line.commits[-1], 2 * (len(line.commits) - 1))

    def _to_examine(self, line: Line, belief: Belief, stretch: Stretch, wanted: float) -> Sequence[str]:
        """Nothing once the answer is likely enough, and both of its ends have been seen to be what it says."""
        if stretch.probability < wanted:
            return [line.commits[at] for at in belief.choose(self._aim.jobs)]
        ledger, bad = self._ledger, line.commits[stretch.last]
        good = line.commits[stretch.first - 1] if stretch.first else None
        if stretch.last - stretch.first >= LONG_STRETCH and not ledger.of(bad).runs:
            untried = list(takewhile(lambda each: not ledger.of(each).runs, line.commits[stretch.last :]))
            return [next((each for each in untried[len(untried) // 2 :] if each not in ledger.skipped), bad)]
        ends = [bad] * (ledger.of(bad).failed < 1)
        ends += [good] if good and ledger.of(good).passed < 1 else []
        # The last word is had only where the search ends, and not at a merge that it goes into.
        if not ends and len(self._history.commits([good], bad) if good else ()) == 1:
            ends = [each for each in (good, bad) if each and ledger.of(each).runs < 2]
        # A few failures in a row make "always" likely, yet are common enough with a failure that is not.
        seen = self.on_bad + ledger.total(line.commits[stretch.last :])
        if not ends and not self.deterministic and not seen.passed and seen.failed < _FEWEST_FOR_ALWAYS:
            ends = [bad]
        broken = line.commits[stretch.first : stretch.last]
        if not ends and not self.deterministic and len(broken) <= _MOST_RETRIED:
            ends = list(filter(ledger.was_tried_once, broken))
        return ends

    def _bounds(self, line: Line, stretch: Stretch, outer: Bounds | None, *, is_settled: bool = True) -> Bounds:
        goods = line.commits[stretch.first - 1 : stretch.first] if stretch.first else ()
        return Bounds(
            goods=(*(outer.goods if outer else ()), *goods),
            bad=line.commits[stretch.last],
            oldest=outer.oldest if outer else line.commits[0],
            confidence=stretch.probability * (outer.confidence if outer else 1),
            is_settled=is_settled,
        )

    def _count(self, line: Line, stretch: Stretch) -> None:
        good, bad = (
            set(each) - self._counted for each in (line.commits[: stretch.first], line.commits[stretch.last :])
        )
        self.on_good += self._ledger.total(good)
        self.on_bad += self._ledger.total(bad)
        self._counted |= (good | bad) & self._ledger.tallies.keys()
