"""Where a test is after the change: under its name, under another, or as a case of a table."""

from collections.abc import Collection, Iterator, Mapping

from sleuth.repair.audit.outline.model import Kind, Role, Unit
from sleuth.repair.audit.suite import Reach, Suite
from sleuth.repair.audit.tokens import content, is_literal, is_name, likeness

_ALIKE = 0.7
_COVERED = 0.8


class Succession:
    """`moves` gives the new path of each edited file of the old version, and `edited` are those of the new one."""

    def __init__(self, old: Suite, new: Suite, moves: Mapping[str, str], edited: Collection[str]) -> None:
        self._old, self._new, self._moves, self._edited = old, new, moves, edited
        self._origins = {now: was for was, now in moves.items()}

    def same(self, test: Unit) -> Unit | None:
        path = self._moves.get(test.path, test.path)
        olds = [each for each in self._old.units(test.path) if _key(each) == _key(test)]
        news = [each for each in self._new.units(path) if _key(each) == _key(test)]
        # Titles may repeat in JavaScript.
        return news[olds.index(test)] if len(news) == len(olds) else _closest(test, news, 0)

    def renamed(self, test: Unit) -> Unit | None:
        fresh = list(self._fresh(only_new=True))
        namesakes = [each for each in fresh if each.name == test.name]
        return _closest(test, namesakes, 0.3) or _closest(test, fresh, _ALIKE)

    def absorbing(self, test: Unit) -> Unit | None:
        """A new or extended test that has nearly all of its values, and calls what it called."""
        asserted = [each for each in test.steps if each.role is not Role.MARK]
        wanted = {content(token) for each in asserted for token in each.tokens if is_literal(token)}
        called = {a for x in asserted for a, b in zip(x.tokens, x.tokens[1:], strict=False) if b == "(" and is_name(a)}
        best, found = 0.0, None
        for unit in (each for each in self._fresh(only_new=False) if each.kind is Kind.TEST):
            have = _contents(self._new.reach(unit.path, unit))
            shares = [len(each & have) / len(each) for each in (wanted, called) if each]
            score = sum(shares) + likeness(test.tokens, unit.tokens)
            if shares and min(shares) >= _COVERED and score > best and _asserts(unit) >= min(1, _asserts(test)):
                best, found = score, unit
        return found

    def _fresh(self, *, only_new: bool) -> Iterator[Unit]:
        for path in self._edited:
            before = {_key(each): each for each in self._old.units(self._origins.get(path, path))}
            for unit in (each for each in self._new.units(path) if each.kind in (Kind.TEST, Kind.FUNCTION)):
                was = before.get(_key(unit))
                if was is None or (not only_new and was.tokens != unit.tokens):
                    yield unit


def _key(unit: Unit) -> tuple[Kind, tuple[str, ...], str]:
    return unit.kind, unit.scope, unit.name


def _closest(test: Unit, units: list[Unit], least: float) -> Unit | None:
    scored = [(likeness(test.tokens, each.tokens), each) for each in units]
    score, unit = max(scored, key=lambda pair: pair[0], default=(0, None))
    return unit if score >= least else None


def _contents(reach: Reach) -> set[str]:
    return {content(token) for step in reach.all_steps for token in step.tokens}


def _asserts(unit: Unit) -> int:
    return sum(each.role is Role.ASSERTION for each in unit.steps)
