"""The pieces of code that are ranked, and what a signal can say about one."""

from dataclasses import dataclass

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository
from sleuth.codebase.symbols import SymbolKind, symbols_in

LONGEST_SPAN = 12


@dataclass(frozen=True, slots=True, eq=False)
class Unit:
    """A function or method, or a short span outside any. `Units` makes each once, so identity is equality."""

    path: str
    symbol: str | None
    start: int
    end: int
    header: int | None = None
    is_test: bool = False

    @property
    def lines(self) -> range:
        return range(self.start, self.end + 1)


@dataclass(frozen=True, slots=True)
class Finding:
    """One signal's word on one unit."""

    value: float
    """More is more suspect. A unit that the signal says nothing of counts as 0."""
    reason: str | None = None
    line: int | None = None


Findings = dict[Unit, Finding]


def keep_best(findings: Findings, unit: Unit, finding: Finding) -> None:
    if unit not in findings or finding.value > findings[unit].value:
        findings[unit] = finding


class Units:
    """Divides files into units, as they are asked for."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._by_line: dict[str, list[Unit | None]] = {}

    def at(self, path: str, line: int) -> Unit | None:
        """None where the file has no such line, or only a blank one between units."""
        if path not in self._by_line:
            self._by_line[path] = self._divide(path)
        by_line = self._by_line[path]
        return by_line[line - 1] if 0 < line <= len(by_line) else None

    def _divide(self, path: str) -> list[Unit | None]:
        lines, is_test = self.repository.lines(path), kind_of(path) is FileKind.TEST
        by_line: list[Unit | None] = [None] * len(lines)
        for each in symbols_in(path, self.repository.text(path)):
            if each.kind is not SymbolKind.CLASS:
                end = min(each.end, len(lines))
                unit = Unit(path, each.name, each.start, end, each.header, is_test or each.is_test)
                by_line[each.start - 1 : end] = [unit] * (end - each.start + 1)
        free = [unit is None and bool(text.strip()) for unit, text in zip(by_line, lines, strict=True)]
        start = 0
        while start < len(lines):
            end = start
            while end < min(len(lines), start + LONGEST_SPAN) and free[end]:
                end += 1
            by_line[start:end] = [Unit(path, None, start + 1, end, None, is_test)] * (end - start)
            start = max(end, start + 1)
        return by_line
