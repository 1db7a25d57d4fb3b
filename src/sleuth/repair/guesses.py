"""Small edits that pass a test without being right. The less the tests say of a line, the more of them there are."""

import codecs
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from sleuth.codebase.encoding import with_line_feeds
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.symbols import enclosing, symbols_in
from sleuth.codebase.syntax import grammar_of
from sleuth.failure.model import Failure, Phase
from sleuth.phrasing import counted
from sleuth.repair.clues import Clues
from sleuth.repair.edits.hints import is_crash
from sleuth.repair.proposal import COMPILED_GRAMMARS, Approach, Proposal, edited
from sleuth.repair.templates.nodes import is_literal
from sleuth.repair.templates.situation import Project

TOO_LOOSE = (
    "The failing test accepts many results, and no other that was run reaches that code, so small edits were not "
    "tried there: a wrong one would pass too. Assert the exact result."
)

_TRIED = "It was found by trial, and may only make up for a fault elsewhere."
_ALONE = "Of the checks that were run, only the failing one reaches this code, and the edit may merely fit it."
_UNGUARDED = "It was found by trial, and may merely fit the failing tests."
_LOOSE = re.compile(
    # pytest prints the claim that failed, and unittest what holds instead: its "3 != 6" is of an exact result.
    r"^(?:assert )?(?:-?[\d.]++ [<>]=? -?[\d.]++|(-?[\d.]++) [!=]= \1)$|^assert -?[\d.]++ != -?[\d.]++$"
    r"|not (?:less|greater) than|toBe(?:Greater|Less)Than"
    r"|to be (?:greater|less|above|below|at least|at most|strictly unequal)|\.not\.to(?:Be|Equal)\(|to not equal"
)
_CHECKS = re.compile(r"(?i)assert|expect|raises|should|check|verif|snapshot|\bfail|\bt\.\w|throw|raise")
_GIVEN = re.compile(rb"[(\[{,] ?(-?[\d.]++|true|false)(?=[)\]},])")
# As in `x - x`. `x != x` is how NaN is found.
_WITH_ITSELF = re.compile(
    rb"(?:[(\[,=:]|\b(?:return|if|while|and|or|not)\b|&&|\|\|)\s*+([A-Za-z_$][\w.$]*+(?>\[[^\[\]]*+\]|\([^()]*+\))?+)"
    rb"\s*+(?:-|//?|%|\^|===?|[<>]=?)\s*+\1\s*+(?:[)\],:;]|$|and\b|or\b|&&|\|\|)"
)


class Guesses:
    def __init__(self, clues: Clues, tests: int | None, command: Sequence[str] = ()) -> None:
        """`tests` is how many must pass, if that is known."""
        self._clues, self._tests, self._project = clues, tests, Project(clues)
        self._scripts = {posixpath.basename(each) for each in command}
        self._symbols = cache(lambda path: symbols_in(path, clues.repository.text(path)))
        self._is_loose = bool(clues.failures) and all(map(self._accepts_many, clues.failures))
        self.left_out = 0

    def weighed(self, proposals: Iterable[Proposal]) -> Iterator[Proposal]:
        for each in proposals:
            path, start = each.edits[0].path, each.edits[0].start
            old = self._content(path)
            line = old.count(b"\n", 0, start) + 1
            before, after = (_line(text, start) for text in (old, edited(old, each.edits) or b""))
            if (_WITH_ITSELF.search(after) and not _WITH_ITSELF.search(before)) or self._is_an_input(path, line, start):
                continue
            if self._is_blamed(path, line):
                yield each
            elif self._witnesses(path, line) != 1:
                yield replace(each, approach=Approach.QUICK, risk=f"{self._support(path, line)} {each.risk}")
            elif self._is_loose:
                self.left_out += 1
            else:
                yield replace(each, approach=Approach.QUICK, risk=f"{_ALONE} {each.risk}")

    def _content(self, path: str) -> bytes:
        return with_line_feeds(path, self._clues.repository.read_bytes(path) or b"")

    def _accepts_many(self, failure: Failure) -> bool:
        """It checks a bound alone, or only that nothing is raised."""
        if _LOOSE.search(failure.message.strip().partition("\n")[0][:500]):
            return True
        if not (failure.test and is_crash(failure)) or failure.phase in (Phase.SETUP, Phase.TEARDOWN):
            return False
        tests = [(each.path, each.line or 0) for each in failure.frames if each.path]
        codes = [self._function_at(path, line) for path, line in tests if kind_of(path) is FileKind.TEST]
        return bool(codes) and all(each and not _CHECKS.search(each) for each in codes)

    def _function_at(self, path: str, line: int) -> str:
        symbol = enclosing(self._symbols(path), line)
        return "\n".join(self._clues.repository.text(path).split("\n")[symbol.start - 1 : symbol.end]) if symbol else ""

    def _is_an_input(self, path: str, line: int, at: int) -> bool:
        """A literal that the command's own script gives to the project. With another, it is another reproduction."""
        if grammar_of(path) in COMPILED_GRAMMARS:
            return self._is_given_by_main(path, line, at) and not self._is_blamed(path, line)
        if posixpath.basename(path) not in self._scripts or self._is_blamed(path, line):
            return False
        file = self._project.file(path)
        # The file's own offsets leave out a byte order mark.
        raw = self._content(path)
        at = file.span(line)[0] + len(raw[raw.rfind(b"\n", 0, at) + 1 : at].removeprefix(codecs.BOM_UTF8))
        calls = (each for each in file.all("call") if each.function.name in ("", "main"))
        holding = (
            call for call in calls for each in call.arguments if is_literal(each) and each.start <= at <= each.end
        )
        return any(self._project.callees(each) for each in holding)

    def _is_given_by_main(self, path: str, line: int, at: int) -> bool:
        symbol, content = enclosing(self._symbols(path), line), self._content(path)
        literals = _GIVEN.finditer(content, content.rfind(b"\n", 0, at) + 1, at + 100)
        return symbol is not None and symbol.name == "main" and any(e.start(1) <= at <= e.end(1) for e in literals)

    def _is_blamed(self, path: str, line: int) -> bool:
        return any(each == path and first <= line <= last for each, first, last in self._clues.changed)

    def _support(self, path: str, line: int) -> str:
        """Only a test that passed before could have spoken against a wrong edit, and only if it ran it."""
        runs = [each for each in self._clues.executed if each.test]
        passing, symbol = [each for each in runs if not each.failed], enclosing(self._symbols(path), line)
        if not passing and self._tests is not None and len(runs) >= self._tests:
            return f"No passing test was run. {_UNGUARDED}"
        if not passing or symbol is None:
            return _TRIED
        span = range(symbol.start, symbol.end + 1)
        reaching = [each for each in passing if not each.lines.get(path, frozenset()).isdisjoint(span)]
        # Tracers skip some of the later lines of a statement.
        is_traced = any(each.by_line and line in each.lines.get(path, ()) for each in runs)
        is_exact = is_traced and all(each.by_line for each in reaching)
        count = sum(line in each.lines[path] for each in reaching) if is_exact else len(reaching)
        where = "ran this line" if is_exact else "entered this function"
        told = f"Of {counted(len(passing), 'passing test')} with coverage, {count or 'none'} {where}."
        return f"{told} {_TRIED if count else _UNGUARDED}"

    def _witnesses(self, path: str, line: int) -> int | None:
        """A constant is read by whichever test runs its file."""
        runs = [each for each in self._clues.executed if each.test]
        if self._tests is None or self._tests == 1 or len(runs) < self._tests:
            return self._tests
        symbol = enclosing(self._symbols(path), line)
        if symbol is None:
            return sum(path in each.lines for each in runs) or self._tests
        span = range(symbol.start, symbol.end + 1)
        return sum(not each.lines.get(path, frozenset()).isdisjoint(span) for each in runs) or self._tests


def _line(content: bytes, at: int) -> bytes:
    end = content.find(b"\n", at)
    return content[content.rfind(b"\n", 0, at) + 1 : end if end >= 0 else None].rstrip()
