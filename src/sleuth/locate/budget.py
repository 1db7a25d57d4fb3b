"""Which lines of each suspect are quoted, and what is dropped when they exceed the budget."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sleuth.locate.model import Basis, Candidate, Confidence, Contribution, Coverage

CHARS_PER_TOKEN = 4
FRAME_WINDOW = 20
SEARCH_WINDOW = 2
LONGEST_WHOLE_FUNCTION = 150
SIGNATURE_LINES = 5
LINES_AROUND = 30
LONGEST_LINE = 400

# What is kept longest comes first: frames, hits beside them, the functions around both, other hits, tests.
_HIT_PRIORITY = {Basis.FRAME: 1, Basis.BESIDE_FRAME: 2, Basis.SEARCH: 4, Basis.TEST: 5}
_EXPANSION_PRIORITY = 3


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Consecutive lines of a file, redacted."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Suspect:
    """One function or method, or a short span outside any."""

    path: str
    symbol: str | None
    start: int
    end: int
    line: int
    """The line to look at first."""
    confidence: Confidence
    reason: str
    code: tuple[Excerpt, ...]
    """Empty if the budget left no room for it."""
    omitted_lines: int
    """How many lines from `start` to `end` are not in `code`."""
    signals: tuple[Contribution, ...]
    coverage: Coverage | None = None
    """None unless a failing test was seen to run its lines."""

    def quoted_line(self) -> str | None:
        """The text of `line`, if it was quoted."""
        rows = (row for each in self.code for row in enumerate(each.text.split("\n"), each.start))
        return next((text for number, text in rows if number == self.line), None)


@dataclass(frozen=True, slots=True)
class Budget:
    """In tokens, estimated at four characters each."""

    limit: int
    used: int


@dataclass(frozen=True, slots=True)
class _Piece:
    rank: int
    lines: frozenset[int]
    tokens: int
    drop_order: tuple[int, ...]


def quote(
    candidates: Sequence[Candidate], lines_of: Callable[[str], Sequence[str]], limit: int
) -> tuple[tuple[Suspect, ...], Budget]:
    """Every candidate as a suspect, with as much of their code as fits. `lines_of` gives a file's redacted lines."""
    pieces = [piece for rank, each in enumerate(candidates) for piece in _pieces(rank, each, lines_of(each.path))]
    pieces.sort(key=lambda piece: piece.drop_order)
    used = sum(piece.tokens for piece in pieces)
    while used > limit:
        used -= pieces.pop().tokens
    kept: list[set[int]] = [set() for _ in candidates]
    for piece in pieces:
        kept[piece.rank] |= piece.lines
    suspects = (_suspect(each, numbers, lines_of(each.path)) for each, numbers in zip(candidates, kept, strict=True))
    return tuple(suspects), Budget(limit, used)


def _pieces(rank: int, candidate: Candidate, lines: Sequence[str]) -> list[_Piece]:
    """The lines around the hit, and the rest of its function."""
    whole = _whole(candidate)
    hit = _around(candidate.line, FRAME_WINDOW if candidate.basis is Basis.FRAME else SEARCH_WINDOW)
    if candidate.symbol:
        hit &= whole
    priority = _HIT_PRIORITY[candidate.basis]
    pieces: list[_Piece] = []
    for order, numbers in ((priority, hit), (max(priority, _EXPANSION_PRIORITY), whole - hit)):
        present = frozenset(number for number in numbers if 0 < number <= len(lines))
        tokens = math.ceil(sum(len(_cut(lines[number - 1])) + 1 for number in present) / CHARS_PER_TOKEN)
        certainty = list(Confidence).index(candidate.confidence)
        pieces.append(_Piece(rank, present, tokens, (certainty, order, rank, len(pieces))))
    return pieces


def _whole(candidate: Candidate) -> set[int]:
    numbers = set(range(candidate.start, candidate.end + 1))
    if len(numbers) > LONGEST_WHOLE_FUNCTION:
        first = candidate.line - LINES_AROUND // 2
        numbers &= {*range(candidate.start, candidate.start + SIGNATURE_LINES), *range(first, first + LINES_AROUND)}
    return numbers | ({candidate.header} if candidate.header else set())


def _around(line: int, reach: int) -> set[int]:
    return set(range(line - reach, line + reach + 1))


def _cut(line: str) -> str:
    return line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]}… [{len(line) - LONGEST_LINE} more characters]"


def _suspect(candidate: Candidate, numbers: set[int], lines: Sequence[str]) -> Suspect:
    starts = sorted(number for number in numbers if number - 1 not in numbers)
    ends = sorted(number for number in numbers if number + 1 not in numbers)
    return Suspect(
        path=candidate.path,
        symbol=candidate.symbol,
        start=candidate.start,
        end=candidate.end,
        line=candidate.line,
        confidence=candidate.confidence,
        reason=candidate.reason,
        code=tuple(
            Excerpt(start, end, "\n".join(map(_cut, lines[start - 1 : end])))
            for start, end in zip(starts, ends, strict=True)
        ),
        omitted_lines=len(set(range(candidate.start, candidate.end + 1)) - numbers),
        signals=candidate.contributions,
        coverage=candidate.coverage,
    )
