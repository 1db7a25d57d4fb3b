"""The stack: where the error was raised, and the calls that led there."""

from collections.abc import Iterator

import numpy as np

from sleuth.failure.model import Kind, Relation
from sleuth.locate.search import Feature, Search
from sleuth.locate.stacks import Stop

_IN_OUTPUT = 0.4


def features(search: Search) -> Iterator[Feature]:
    origin, nearness = np.zeros((2, len(search.index)), np.float32)
    nearest: dict[int, Stop] = {}
    for stop in sorted(search.stops, key=lambda each: (not each.is_origin, each.relation is not None, each.depth)):
        nearest.setdefault(stop.unit, stop)
        nearness[stop.unit] = max(nearness[stop.unit], (1 + stop.depth) ** -0.7)
        origin[stop.unit] = max(origin[stop.unit], 1 if stop.is_origin else 0.5 if stop.depth == 0 else 0)
    lines = {unit: stop.line for unit, stop in nearest.items() if stop.line}
    yield Feature("frames.origin", origin, firm_from=1)
    yield Feature("frames.near", nearness, lambda unit: _clause(search, nearest[unit]), lines=lines, always_said=True)

    # The weights are fitted on large projects, where an error is often raised far from the fault. In a small one, in
    # a tool's own output, and above all in a compiler's, the origin is where to look first.
    trust = max(search.smallness, _IN_OUTPUT * search.query.is_output)
    trusted = np.zeros(len(search.index), np.float32)
    for unit, stop in nearest.items():
        if stop.is_origin:
            trusted[unit] = 1.5 if stop.failure.kind is Kind.COMPILE else trust
        else:
            trusted[unit] = trust * nearness[unit] / 3
    yield Feature("frames.trusted", trusted, stated_weight=7)


def _clause(search: Search, stop: Stop) -> str:
    if stop.failure.kind is Kind.COMPILE:
        return "the compiler reports it here" if stop.is_origin else "the compiler's note points here"
    if stop.depth and stop.inner is not None:
        return f"in the trace, calls {search.label(stop.inner)}"
    if stop.relation is Relation.CONTEXT:
        return "in a stack that the report adds"
    if stop.relation is Relation.SIBLING:
        return "another error of the group was raised here"
    if not stop.is_origin and not stop.relation and stop.line is None:
        return "the innermost of this project's functions in the trace"
    if not stop.is_origin:
        return "the error was caught and raised again here" if stop.relation else "in the trace"
    innermost = stop.failure.frames[:1]
    clause = "raised here" if innermost and innermost[0].path else "the last of this project's code in the trace"
    if stop.failure.fingerprint == search.evidence.failures[0].fingerprint:
        return clause
    # The report is headed by the first failure, so a bare "here" would be read as that one's place.
    return f"{clause} (another failure{f', {stop.failure.error_type[-60:]}' if stop.failure.error_type else ''})"
