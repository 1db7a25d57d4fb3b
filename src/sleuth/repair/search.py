"""Takes proposals through the screen and the gate, and keeps those that are proved."""

import time
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import cast

from sleuth.repair.audit.model import Concern
from sleuth.repair.proposal import Proposal, Source
from sleuth.repair.screening import Screen, Target
from sleuth.repair.trees import tree_with
from sleuth.repair.verification.gate import Gate, Hearing
from sleuth.repair.verification.model import Verdict
from sleuth.repair.verification.premise import Sample
from sleuth.repair.verification.rig import WHOLE
from sleuth.trials.runners.contract import Result

MOST_OPTIONS = 3
MORE_PROPOSALS, MORE_SECONDS = 150, 15
"""How long the search goes on for a rival, once it has a fix that mends."""

_MOST_GUARDS = 3
RUNS_IN_DOUBT = 25
_HIDING = (Concern.SWALLOWED_EXCEPTION, Concern.SPECIAL_CASE)


@dataclass(frozen=True, slots=True)
class Tried:
    proposal: Proposal
    tree: str
    hearing: Hearing

    @property
    def size(self) -> int:
        """The lines that it removes and adds."""
        return sum(len(each.hunk.removed) + len(each.hunk.added) for each in self.hearing.sides.change.pieces)

    @property
    def is_partial(self) -> bool:
        """It cures the leading test and breaks nothing, but other tests fail as they did."""
        hearing, sample = self.hearing, self.hearing.sample
        if hearing.verdict is not Verdict.STILL_FAILS or sample is None or hearing.regressions or hearing.runs > 1:
            return False
        return set(hearing.still_failing) <= set(sample.targets[1:])


class Repairer:
    """Its attributes hold what is known at any moment, so that an interrupted search can be reported."""

    def __init__(self, gate: Gate, sample: Sample) -> None:
        self._gate, self._versions, self.sample = gate, gate.versions, sample
        tests = [each for each in sample.targets[:1] if each != WHOLE]
        is_all = len(sample.shown.listed or ()) == len(sample.targets)
        target = Target(
            tests=tests if sample.shown.listed else [],
            fails_alone=bool(sample.narrowed) or is_all,
            seconds=sample.shown.seconds,
        )
        self._screen = Screen(gate.versions, gate.recipe, target)
        self._seen: set[object] = set()
        self._replay = gate.versions.lab.replay
        self._base = gate.versions.store.tree_of(gate.base) if self._replay else None
        self.verified: list[Tried] = []
        self.rejected: list[Tried] = []
        self.tried: Counter[str] = Counter()

    @property
    def mends(self) -> bool:
        return any(not each.proposal.silences for each in self.verified)

    def consider(self, proposals: Iterable[Proposal], *, most: int, is_search: bool = False) -> None:
        """Until `most` of them are proved. Of the variants of one template, the first that is proved is enough."""
        proved = 0
        enough = self._allowance() if is_search and self.mends else None
        with closing(cast("Generator[tuple[Proposal, bool]]", self._screen.sift(self._fresh(proposals)))) as sifted:
            for proposal, survived in sifted:
                self.tried[proposal.source.value] += 1
                if not survived and self._replay:
                    self._replay.keep(self._screening_of(proposal), True)
                if survived and not self._has_its_like(proposal):
                    proved += self._judge(proposal)
                enough = enough or (self._allowance() if is_search and self.mends else None)
                is_late = enough and (self.tried.total() > enough[0] or time.monotonic() > enough[1])
                if proved >= most or is_late or (is_search and not self.sample.is_steady):
                    return

    def _allowance(self) -> tuple[int, float]:
        return self.tried.total() + MORE_PROPOSALS, time.monotonic() + MORE_SECONDS

    def _fresh(self, proposals: Iterable[Proposal]) -> Iterator[Proposal]:
        for proposal in proposals:
            if proposal.edits and (proposal.edits not in self._seen or proposal.source is Source.REVERT):
                self._seen.add(proposal.edits)
                if self._replay and self._replay.take(self._screening_of(proposal), bool):
                    self.tried[proposal.source.value] += 1
                else:
                    yield proposal

    def _screening_of(self, proposal: Proposal) -> object:
        """Only that it was screened out is replayed. A proof is always made afresh."""
        return "screened out", self._base, self.sample.targets[:1], proposal.edits

    def _has_its_like(self, proposal: Proposal) -> bool:
        """Of two spellings of a name only one is right, so those are no two approaches."""
        alike = (
            e.proposal
            for e in self.verified
            if (e.proposal.source, e.proposal.kind) == (Source.TEMPLATE, proposal.kind)
        )
        is_variant = any(each.approach is proposal.approach or each.kind == "name" for each in alike)
        if proposal.source is Source.TEMPLATE:
            return is_variant
        return proposal.silences and proposal.source is Source.SEARCH and bool(self.verified)

    def _judge(self, proposal: Proposal) -> bool:
        """Whether it is proved."""
        tree = tree_with(self._versions, proposal.edits)
        same = next((at for at, each in enumerate(self.verified) if each.tree == tree), None)
        if same is not None and proposal.source is Source.REVERT:
            # That this very edit restores what worked is the better reason for it.
            told = replace(proposal, title=self.verified[same].proposal.title)
            self.verified.insert(0, replace(self.verified.pop(same), proposal=told))
            return True
        if tree in self._seen:
            return False
        self._seen.add(tree)
        hearing = self._gate.judge(self._gate.open(tree))
        if hearing.verdict is Verdict.VERIFIED:
            hides = proposal.silences or any(each.concern in _HIDING for each in hearing.cautions)
            self.verified.append(Tried(replace(proposal, silences=hides), tree, hearing))
            return True
        self.rejected.append(Tried(proposal, tree, hearing))
        listed = (hearing.premise.old.listed if hearing.premise else None) or {}
        failed = (each for each in (*hearing.still_failing, *hearing.regressions) if each in listed)
        if guards := [each for each in failed if each != self.sample.targets[0] and listed[each] is not Result.SKIPPED]:
            self._screen.guard(guards[:_MOST_GUARDS])
        # Passing, then failing, is what any edit does to a failure that comes and goes. Of many, one would be lucky.
        if hearing.runs > 1 and self.sample.is_steady:
            self.sample.measure(self._gate.rig, self._gate.standard.risk, RUNS_IN_DOUBT)
            if not self.sample.is_steady:
                self.verified = [each for each in self.verified if self._holds(each)]
        return False

    def _holds(self, tried: Tried) -> bool:
        return self._gate.judge(tried.hearing).verdict is Verdict.VERIFIED
