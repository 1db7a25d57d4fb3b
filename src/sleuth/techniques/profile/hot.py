"""Ranks the functions of one run by time, or its lines by memory."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.locate.model import Confidence
from sleuth.phrasing import counted, duration
from sleuth.techniques.profile.charging import Ledger
from sleuth.techniques.profile.model import Measure
from sleuth.techniques.profile.project import Function, Project
from sleuth.techniques.profile.suspects import Finding, main_spot

LEAST = {Measure.TIME: 0.002, Measure.MEMORY: 10_000}
"""Below this, a function is not listed."""
ENOUGH = {Measure.TIME: 0.05, Measure.MEMORY: 500_000}
"""Below this, a large share means little."""
_TEST_WEIGHT = 0.5
_SMALL_SHARE = 0.05


def hot_functions(ledger: Ledger, calls: Counter[Function], project: Project) -> list[Finding]:
    """Those that spent the time, then the callers that asked for it, then the small change."""
    own, total = ledger.own(), ledger.total
    weighed = {each: own[each] * (_TEST_WEIGHT if _is_test(each) else 1) for each in own}
    ranked = sorted((each for each in own if own[each] >= LEAST[Measure.TIME]), key=lambda each: -weighed[each])
    large = [each for each in ranked if own[each] >= total * _SMALL_SHARE]
    findings = [_hot(each, ledger, calls) for each in large]
    callers = list(_callers(large, ledger, project)) if large else []
    listed = {each.function for each in (*findings, *callers)}
    return [*findings, *callers, *(_hot(each, ledger, calls) for each in ranked if each not in listed)]


def heavy_lines(peak: Ledger, end: Ledger) -> list[Finding]:
    """One finding for each function, at its heaviest line."""
    at_peak, at_end = _by_line(peak), _by_line(end)
    most = {place: max(at_peak[place], at_end[place]) for place in {*at_peak, *at_end}}
    groups: dict[tuple[Function, int], list[tuple[Function, int]]] = defaultdict(list)
    for function, line in sorted(most, key=lambda place: (-most[place], place)):
        groups[function, 0 if function.name else line].append((function, line))
    total, shown, findings = max(peak.total, end.total), Measure.MEMORY.shown, []
    for places in groups.values():
        function, line = places[0]
        high, left = (sum(held[place] for place in places) for held in (at_peak, at_end))
        amount = max(high, left)
        spots = (peak if high >= left else end).spots[function]
        calls = {spot: size for spot, size in spots.items() if spot.line == line}
        others = [f"{shown(most[each])} at line {each[1]}" for each in places[:3] if most[each] >= amount / 10]
        call = max(calls, key=calls.__getitem__).call if calls else None
        clauses = (
            f"{shown(high)} near the peak ({high / peak.total:.0%})" if high >= amount / 20 else None,
            f"{shown(left)} still held at the end" if left >= amount / 20 else "freed by the end",
            ", ".join(others) if len(others) > 1 else f"allocated at line {line}" + (f" in {call}" if call else ""),
        )
        if amount >= LEAST[Measure.MEMORY]:
            confidence = _confidence(amount, total, Measure.MEMORY)
            findings.append(
                Finding(function=function, line=line, confidence=confidence, clauses=clauses, amount=amount)
            )
    return sorted(findings, key=lambda each: -each.amount)


def main_caller(function: Function, ledger: Ledger) -> Function | None:
    callers = ledger.callers(function)
    caller = max(callers, key=callers.__getitem__, default=None)
    return caller if caller and callers[caller] >= ledger.inclusive()[function] / 2 else None


def _hot(function: Function, ledger: Ledger, calls: Counter[Function]) -> Finding:
    own = sum(ledger.spots[function].values())
    line, where = main_spot(ledger.spots[function])
    caller = main_caller(function, ledger) if own >= ledger.total / 100 else None
    clauses = (
        f"{duration(own)} ({own / ledger.total:.0%})",
        where,
        counted(calls[function], "call") if calls[function] > 1 else None,
        f"called from {caller}" if caller and caller.name else None,
    )
    confidence = _confidence(own, ledger.total, Measure.TIME)
    return Finding(
        function=function, line=line, confidence=confidence, clauses=clauses, amount=own, calls=calls.get(function)
    )


def _callers(hot: list[Function], ledger: Ledger, project: Project) -> Iterator[Finding]:
    """The fault may be that a function is called too often, or with too much."""
    inclusive, own, callee, seen = ledger.inclusive(), ledger.own(), hot[0], set(hot)
    while (caller := main_caller(callee, ledger)) and caller.name and not _is_test(caller) and len(seen) < len(hot) + 2:
        if caller in seen:
            return
        seen.add(caller)
        yield Finding(
            function=caller,
            line=ledger.call_lines.get((caller, callee)) or project.line_calling(caller, callee.name),
            confidence=Confidence.LOW,
            clauses=(f"calls {callee}", f"{duration(inclusive[caller])} with what it calls"),
            amount=own.get(caller, 0),
        )
        callee = caller


def _by_line(ledger: Ledger) -> dict[tuple[Function, int], float]:
    held: dict[tuple[Function, int], float] = defaultdict(float)
    for function, spots in ledger.spots.items():
        for spot, size in spots.items():
            held[function, spot.line] += size
    return held


def _confidence(amount: float, total: float, measure: Measure) -> Confidence:
    if amount < ENOUGH[measure] or amount < total * 0.1:
        return Confidence.LOW
    return Confidence.HIGH if amount >= total * 0.4 else Confidence.MEDIUM


def _is_test(function: Function) -> bool:
    return kind_of(function.path) is FileKind.TEST
