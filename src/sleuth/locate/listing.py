"""From scores to the list of suspects, each with its lines, its confidence and its reason."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sleuth.codebase.index.arrays import Array
from sleuth.failure.model import Failure, Kind
from sleuth.locate.confidence import Judge
from sleuth.locate.model import Basis, Candidate, Confidence, Contribution
from sleuth.locate.scores import Scores
from sleuth.locate.search import Feature, Search
from sleuth.locate.signals.leads import LEADS
from sleuth.locate.spans import Spans
from sleuth.locate.stacks import FailedTest
from sleuth.locate.table import Table
from sleuth.locate.weights import Weights

_MAX_CLAUSES = 3
_WORTH_SAYING = 0.1
"""A clause's part in the score, as a share of the strongest clause's."""
_SYMPTOM_CHANCE = 0.01
_CRASHED_TEST_CHANCE = 0.2


def list_candidates(search: Search, table: Table, scores: Scores | None, weights: Weights, top: int) -> list[Candidate]:
    lister = _Lister(search, table, weights)
    listed = list(lister.code(scores, top)) if scores else []
    # The report is headed by the first failure, however many more there are of another.
    if (first := lister.own_fault(listed)) is not None:
        listed.insert(0, listed.pop(first))
    # A test's words are the failure's own, so it would win every comparison. It is placed by rule instead.
    for chance, test in sorted(lister.tests(), key=lambda pair: -pair[0]):
        ahead = [
            place
            for place, (rival, other) in enumerate(listed, 1)
            if rival >= chance or other.confidence is Confidence.HIGH
        ]
        listed.insert(max(ahead, default=int(chance < 1)), (chance, test))
    return [candidate for _, candidate in listed[:top]]


def has_evidence(table: Table) -> Array:
    return np.asarray((table.values[:, [not each.is_prior for each in table.features]] > 0).any(axis=1))


class _Lister:
    def __init__(self, search: Search, table: Table, weights: Weights) -> None:
        self._search, self._table = search, table
        self._spans = Spans(search)
        unit, file = weights.vectors(table.features)
        self._weights = unit * weights.pooling + file
        """What one more of a feature is worth to the unit that is the best of its file."""
        self._framed = {stop.unit for stop in search.stops}
        self._framed_files = {int(search.index.file[unit]) for unit in self._framed}

    def code(self, scores: Scores, top: int) -> Iterator[tuple[float, Candidate]]:
        judge, order = Judge(self._search, self._table, scores), scores.order()
        for place, row in enumerate(order[has_evidence(self._table)[order]][:top].tolist()):
            unit = int(self._table.units[row])
            parts = zip(self._table.features, self._table.values[row].tolist(), self._weights.tolist(), strict=True)
            present = [(feature, value, weight) for feature, value, weight in parts if value > 0]
            pointed = (feature.lines.get(unit) for feature, _, _ in present if feature.lines)
            candidate = self._candidate(
                unit,
                next(filter(None, pointed), None),
                judge.confidence(row, first=not place),
                _reason(unit, present),
                [
                    Contribution(each.name, round(value, 3), round(weight, 3))
                    for each, value, weight in present
                    if weight
                ],
            )
            yield judge.chance(row), candidate

    def own_fault(self, listed: list[tuple[float, Candidate]]) -> int | None:
        """Where the first failure's origin stands, if it is a sure suspect and another failure's origin leads."""
        failures = self._search.evidence.failures
        origins = [{each.fingerprint for each in failures if _arises_in(each, suspect)} for _, suspect in listed]
        if not origins or not origins[0] or failures[0].fingerprint in origins[0]:
            return None
        own = (at for at, each in enumerate(origins) if failures[0].fingerprint in each)
        return next((at for at in own if listed[at][1].confidence is Confidence.HIGH), None)

    def tests(self) -> Iterator[tuple[float, Candidate]]:
        """Failed tests, and test code that a lead points at, each with the chance that it is the one at fault."""
        leads = next(each for each in self._table.features if each.name == LEADS)
        failed = {test.unit: test for test in reversed(self._search.failed_tests)}
        led = np.flatnonzero((leads.values > 0) & self._search.index.is_test).tolist()
        for unit in dict.fromkeys([*(test.unit for test in self._search.failed_tests), *led]):
            test, strength = failed.get(unit), float(leads.values[unit])
            chance, clause = _standing(test) if test else (0, None)
            clauses = [clause, leads.explain(unit) if strength and leads.explain else None]
            line = (test.line if test else None) or (leads.lines or {}).get(unit)
            confidence = Confidence.LOW
            if test and test.is_broken:
                confidence = Confidence.HIGH if test.failure.kind is Kind.COMPILE else Confidence.MEDIUM
            reason = " · ".join(filter(None, clauses))
            yield max(chance, strength / 2), self._candidate(unit, line, confidence, reason, [])

    def _candidate(
        self, unit: int, line: int | None, confidence: Confidence, reason: str, parts: list[Contribution]
    ) -> Candidate:
        index = self._search.index
        start, end, line = self._spans.of(unit, line)
        if index.is_test[unit]:
            basis = Basis.TEST
        elif unit in self._framed:
            basis = Basis.FRAME
        else:
            basis = Basis.BESIDE_FRAME if index.file[unit] in self._framed_files else Basis.SEARCH
        header = index["unit.start"][unit] if index.is_class[unit] else index["unit.header"][unit]
        return Candidate(
            path=index.path(unit),
            symbol=index.symbol(unit),
            start=start,
            end=end,
            line=line,
            header=int(header) or None,
            confidence=confidence,
            reason=reason,
            basis=basis,
            contributions=tuple(sorted(parts, key=lambda each: -abs(each.value * each.weight))),
        )


def _arises_in(failure: Failure, suspect: Candidate) -> bool:
    origin = failure.origin
    return origin is not None and origin.path == suspect.path and suspect.start <= (origin.line or 0) <= suspect.end


def _standing(test: FailedTest) -> tuple[float, str]:
    if test.is_broken:
        return 1, "the compiler reports it here" if test.failure.kind is Kind.COMPILE else "raised here, in test code"
    if test.is_origin and not test.is_check:
        return _CRASHED_TEST_CHANCE, "raised here, in the test itself"
    return _SYMPTOM_CHANCE, "where the test failed" if test.is_origin and test.line else "part of the failing test"


def _reason(unit: int, present: list[tuple[Feature, float, float]]) -> str:
    """What must be said, then a clause from each signal that counted: on the unit itself first, then on its file."""
    said = [clause for each, _, _ in present if each.always_said and each.explain and (clause := each.explain(unit))]
    worth: defaultdict[tuple[bool, str], float] = defaultdict(float)
    groups = defaultdict(list)
    for feature, value, weight in sorted(present, key=lambda part: -part[1] * part[2]):
        if feature.explain and not feature.always_said:
            group = (feature.of_files, feature.name.partition(".")[0])
            groups[group].append(feature.explain)
            worth[group] += value * weight
    least = _WORTH_SAYING * max(worth.values(), default=0)
    # Shared words nearly always count most, and tell a reader least.
    for group in sorted(groups, key=lambda group: (group[0], group[1] == "words", -worth[group])):
        if len(said) < _MAX_CLAUSES and (not said or worth[group] >= least):
            clause = next(filter(None, (explain(unit) for explain in groups[group])), None)
            said += [clause] if clause and _is_news(clause, said) else []
    return " · ".join(said) or "only a faint match for the text"


def _is_news(clause: str, said: list[str]) -> bool:
    words = set(clause.lower().split("'")[1::2])
    return clause not in said and not (words and words <= set(" ".join(said).lower().split("'")[1::2]))
