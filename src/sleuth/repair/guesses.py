"""Small edits that pass a test without being right. The less the tests say of a line, the more of them there are."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from sleuth.codebase.symbols import enclosing, symbols_in
from sleuth.repair.clues import Clues
from sleuth.repair.proposal import Approach, Proposal, edited

TOO_LOOSE = (
    "The failing check accepts many results, and no other test runs that code, so edits that change a number were "
    "not tried. Assert the exact value."
)

_ALONE = "Only the failing check runs this code, and the edit may merely fit it."
_LOOSE = re.compile(
    r"^(?:assert )?-?[\d.]++ (?:[<>]=?|!=) -?[\d.]++$|not (?:less|greater) than|toBe(?:Greater|Less)Than"
    r"|to be (?:greater|less|above|below|at least|at most|strictly unequal)|\.not\.to(?:Be|Equal)\(|to not equal"
)
_NUMERIC = ("boundary", "constant", "sign", "arithmetic", "bitwise", "assignment", "grouping", "literal", "variable")
# As in `x - x`. `x != x` is how NaN is found.
_WITH_ITSELF = re.compile(
    rb"(?:[(\[,=:]|\b(?:return|if|while|and|or|not)\b|&&|\|\|)\s*+([A-Za-z_$][\w.$]*+(?:\[[^\[\]]*+\]|\([^()]*+\))?+)"
    rb"\s*+(?:-|//?|%|\^|===?|[<>]=?)\s*+\1\s*+(?:[)\],:;]|$|and\b|or\b|&&|\|\|)"
)


class Guesses:
    def __init__(self, clues: Clues, tests: int | None) -> None:
        """`tests` is how many must pass, if that is known."""
        self._clues, self._tests = clues, tests
        heads = [each.message.strip().partition("\n")[0][:500] for each in clues.failures]
        self._is_loose = bool(heads) and all(_LOOSE.search(each) for each in heads)
        self._symbols = cache(lambda path: symbols_in(path, clues.repository.text(path)))
        self.left_out = 0

    def weighed(self, proposals: Iterable[Proposal]) -> Iterator[Proposal]:
        for each in proposals:
            path, start = each.edits[0].path, each.edits[0].start
            old = self._clues.repository.read_bytes(path) or b""
            line = old.count(b"\n", 0, start) + 1
            before, after = (_line(text, start) for text in (old, edited(old, each.edits) or b""))
            if _WITH_ITSELF.search(after) and not _WITH_ITSELF.search(before):
                continue
            if self._witnesses(path, line) != 1 or self._is_blamed(path, line):
                yield each
            elif self._is_loose and each.kind in _NUMERIC:
                self.left_out += 1
            else:
                yield replace(each, approach=Approach.QUICK, risk=f"{_ALONE} {each.risk}")

    def _is_blamed(self, path: str, line: int) -> bool:
        return any(each == path and first <= line <= last for each, first, last in self._clues.changed)

    def _witnesses(self, path: str, line: int) -> int | None:
        """A constant is read by whichever test runs its file."""
        runs = [each for each in self._clues.executed if each.test]
        if self._tests in (None, 1) or len(runs) < 2:
            return self._tests
        symbol = enclosing(self._symbols(path), line)
        if symbol is None:
            return sum(path in each.lines for each in runs) or self._tests
        span = range(symbol.start, symbol.end + 1)
        return sum(not each.lines.get(path, frozenset()).isdisjoint(span) for each in runs) or self._tests


def _line(content: bytes, at: int) -> bytes:
    end = content.find(b"\n", at)
    return content[content.rfind(b"\n", 0, at) + 1 : end if end >= 0 else None].rstrip()
