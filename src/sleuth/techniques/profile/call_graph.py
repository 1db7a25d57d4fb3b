"""Turns cProfile's totals for each caller and callee into stacks.

cProfile keeps no stacks. A project function's own time and its calls are exact. Where a library calls back into the
project, the library's part is estimated in proportion; and above a function's caller stands the heaviest chain.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from sleuth.techniques.profile.project import INJECTED, Project
from sleuth.techniques.profile.samples import SampledFrame, Samples, Stack, Thread

ELSEWHERE = SampledFrame("(not called by the project)", "", 0)
_DEEPEST = 60
_MOST_CALLERS = 6
_PASSES = 40


class CallGraph:
    def __init__(self, entries: Sequence[Any], frame_of: Callable[[Any], SampledFrame], project: Project) -> None:
        self._own: dict[SampledFrame, float] = defaultdict(float)
        self._calls: dict[SampledFrame, int] = defaultdict(int)
        self._callees: dict[SampledFrame, dict[SampledFrame, float]] = defaultdict(dict)
        self._callers: dict[SampledFrame, dict[SampledFrame, float]] = defaultdict(dict)
        self._counts: dict[tuple[SampledFrame, SampledFrame], int] = defaultdict(int)
        for label, calls, own, _, callees in entries:
            frame = frame_of(label)
            self._own[frame] += own
            self._calls[frame] += calls
            for inner, count, seconds in callees:
                callee = frame_of(inner)
                self._counts[frame, callee] += count
                if callee != frame:
                    total = self._callees[frame].get(callee, 0) + seconds
                    self._callees[frame][callee] = self._callers[callee][frame] = total
        self._project = {frame for frame in self._own if project.path_of(frame.file)}

    def count_into(self, samples: Samples) -> None:
        samples.traced.update(frame.file for frame in self._own)
        samples.calls.update({frame: self._calls[frame] for frame in self._project})
        samples.calls_from.update({pair: n for pair, n in self._counts.items() if self._project.issuperset(pair)})

    def as_thread(self, thread: Thread) -> Thread:
        shares = self._library_shares()
        for frame in self._project:
            tails: dict[Stack, float] = {(): self._own[frame]}
            for callee, seconds in self._callees[frame].items():
                if callee not in self._project:
                    tails[self._below(callee, shares)] = seconds * shares.get(callee, 1)
            for head, share in self._heads(frame):
                for tail, seconds in tails.items():
                    thread.add((*head, frame, *tail), seconds * share)
        total = sum(seconds for frame, seconds in self._own.items() if not frame.file.startswith(INJECTED))
        thread.add((ELSEWHERE,), total - sum(thread.stacks.values()))
        return thread

    def _library_shares(self) -> dict[SampledFrame, float]:
        """For each library function that can lead back to the project, the part of its time that does not."""
        order, seen = list(self._project), set(self._project)
        for frame in order:
            fresh = [caller for caller in self._callers[frame] if caller not in seen]
            order += fresh
            seen.update(fresh)
        shares = dict.fromkeys(order, 0.0)
        for _ in range(_PASSES):
            for frame in order[len(self._project) :]:
                callees, own = self._callees[frame], self._own[frame]
                kept = own + sum(seconds * shares.get(callee, 1) for callee, seconds in callees.items())
                shares[frame] = kept / (own + sum(callees.values()) or 1)
        return shares

    def _below(self, frame: SampledFrame, shares: dict[SampledFrame, float]) -> Stack:
        """The library call, and where most of its time went."""
        chain = [frame]
        while len(chain) < _DEEPEST:
            callees = self._callees[chain[-1]].items()
            weights = {each: seconds * shares.get(each, 1) for each, seconds in callees if each not in chain}
            heaviest = max(weights, key=weights.__getitem__, default=None)
            if heaviest is None or weights[heaviest] <= self._own[chain[-1]]:
                break
            chain.append(heaviest)
        return tuple(chain)

    def _heads(self, frame: SampledFrame) -> list[tuple[Stack, float]]:
        callers = sorted(self._callers[frame].items(), key=lambda pair: -pair[1])[:_MOST_CALLERS]
        total = sum(seconds for _, seconds in callers)
        return [(self._above(caller, frame), seconds / total) for caller, seconds in callers] if total else [((), 1)]

    def _above(self, caller: SampledFrame, frame: SampledFrame) -> Stack:
        chain = [frame, caller]
        while len(chain) < _DEEPEST:
            callers = {each: seconds for each, seconds in self._callers[chain[-1]].items() if each not in chain}
            if not callers:
                break
            chain.append(max(callers, key=callers.__getitem__))
        return tuple(reversed(chain[1:]))
