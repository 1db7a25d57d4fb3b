"""Which lines stand for a unit, and which of them to look at first."""

from functools import lru_cache

from sleuth.codebase.index.units import WINDOW_LINES
from sleuth.codebase.index.words import terms_of, tokens_of
from sleuth.locate.search import Search

_MAX_LINES = 1500
_MAX_LINE_CHARS = 300
_COMMENT = ("#", "//", "/*", "*", '"""', ">>>")

_terms = lru_cache(maxsize=8192)(terms_of)


class Spans:
    def __init__(self, search: Search) -> None:
        self._search = search
        worth = (search.query.whole + search.query.title) * search.rarity
        self._worth = dict(zip(search.query.terms.tolist(), worth.tolist(), strict=True))

    def of(self, unit: int, line: int | None) -> tuple[int, int, int]:
        """The first and last line, and `line` or else the one most like the text. Of a class, only a short stretch."""
        index = self._search.index
        start, end = int(index["unit.start"][unit]), int(index["unit.end"][unit])
        own = self._own_lines(unit, start, end)
        line = line or self._best(index.path(unit), own)
        if not index.is_class[unit]:
            return start, end, line
        reach = set(own).intersection(range(line - WINDOW_LINES // 2, line + WINDOW_LINES // 2))
        start = end = line
        while start - 1 in reach:
            start -= 1
        while end + 1 in reach:
            end += 1
        return start, end, line

    def _own_lines(self, unit: int, start: int, end: int) -> list[int]:
        index = self._search.index
        units = index.units_in([int(index.file[unit])])
        lines = set(range(start, end + 1))
        for inner in units[(index.parent[units] == unit) & (units != unit)] if index.is_class[unit] else ():
            lines.difference_update(range(index["unit.start"][inner], index["unit.end"][inner] + 1))
        return sorted(lines)[:_MAX_LINES] or [start]

    def _best(self, path: str, numbers: list[int]) -> int:
        lines = self._search.repository.lines(path)

        def likeness(number: int) -> float:
            text = lines[number - 1][:_MAX_LINE_CHARS] if number <= len(lines) else ""
            terms = {term for token in tokens_of(text.encode(errors="replace")) for term in _terms(token)}
            is_statement = number > numbers[0] and not text.lstrip().startswith(_COMMENT)
            return sum(self._worth.get(term, 0.0) for term in terms) * (1 if is_statement else 0.3)

        return max(numbers, key=likeness)
