"""Cuts a file into the units that are ranked: functions, classes without their methods, and windows of other lines."""

from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from sleuth.codebase.symbols import Symbol, SymbolKind

WINDOW_LINES = 40


class Shape(IntEnum):
    WINDOW = 0
    CLASS = 1
    FUNCTION = 2


class Unit(NamedTuple):
    name: str
    shape: Shape
    start: int
    end: int
    header: int
    """The line that declares its class, or 0."""
    depth: int
    """How many places before it the unit that encloses it comes, or 0."""
    is_test: bool


def cut(symbols: list[Symbol], lines: list[bytes]) -> tuple[list[Unit], list[int]]:
    """A file's units, of which there is at least one, and for each line the innermost unit that holds it."""
    units: list[Unit] = []
    owners = [-1] * len(lines)
    around: list[int] = []
    for number, symbol in enumerate(symbols):
        while around and (units[around[-1]].end < symbol.end or units[around[-1]].end == symbol.start):
            around.pop()
        shape = Shape.CLASS if symbol.kind is SymbolKind.CLASS else Shape.FUNCTION
        depth = number - around[-1] if around else 0
        units.append(Unit(symbol.name, shape, symbol.start, symbol.end, symbol.header or 0, depth, symbol.is_test))
        owners[symbol.lead - 1 : symbol.end] = [number] * (symbol.end - symbol.lead + 1)
        around.append(number)
    for start, end in _windows(owners, lines):
        owners[start - 1 : end] = [len(units)] * (end - start + 1)
        units.append(Unit("", Shape.WINDOW, start, end, 0, 0, False))
    return units or [Unit("", Shape.WINDOW, 1, 1, 0, 0, False)], owners


def _windows(owners: list[int], lines: list[bytes]) -> list[tuple[int, int]]:
    windows = []
    position = 0
    for owner, run in groupby(owners):
        first, position = position, position + len(list(run))
        for start in range(first, position, WINDOW_LINES) if owner < 0 else ():
            filled = [
                number + 1 for number in range(start, min(start + WINDOW_LINES, position)) if lines[number].strip()
            ]
            if filled:
                windows.append((filled[0], filled[-1]))
    return windows
