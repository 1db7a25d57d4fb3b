"""Edits that name a line as it is in the project's own commit, whatever was edited before them."""

from collections.abc import Callable
from dataclasses import dataclass
from textwrap import dedent, indent

from scoring import Row

from planted.drawing import faulty

Cells = list[str]
"""A file: what has become of each of its first lines, then each addition at its end."""


@dataclass(frozen=True)
class Edit:
    path: str
    change: Callable[[Cells], list[int]]
    """Edits the file, and gives the cells that it touched."""
    line: int | None = None


def at_line(path: str, line: int, rewrite: Callable[[str], str]) -> Edit:
    def change(cells: Cells) -> list[int]:
        new = rewrite(cells[line - 1])
        if new == cells[line - 1]:
            raise ValueError(f"the edit of {path}:{line} changes nothing")
        cells[line - 1] = new
        return [line - 1]

    return Edit(path, change, line)


def swap(path: str, line: int, old: str, new: str) -> Edit:
    return at_line(path, line, lambda cell: cell.replace(old, new, 1))


def cut(path: str, line: int) -> Edit:
    return at_line(path, line, lambda _: "")


def before(path: str, line: int, text: str) -> Edit:
    """The text takes the line's indentation."""
    return at_line(path, line, lambda cell: indent(_block(text), cell[: len(cell) - len(cell.lstrip(" \t"))]) + cell)


def append(path: str, text: str) -> Edit:
    """Makes the file if there is none."""

    def change(cells: Cells) -> list[int]:
        gap = "\n" * (1 + path.endswith(".py")) if cells else ""
        cells.append(gap + _block(text))
        return [len(cells) - 1]

    return Edit(path, change)


def drawn(fault: Row, original: Callable[[str], bytes]) -> Edit:
    def change(cells: Cells) -> list[int]:
        source = original(fault["path"])
        old, new = lines(source), lines(faulty(fault, source))
        first, lost = fault["line"] - 1, len(old) - len(new)
        touched = list(range(first, first + (lost or 1)))
        for at in touched:
            cells[at] = "" if lost else new[at]
        return touched

    return Edit(fault["path"], change, fault["line"])


def lines(source: bytes) -> Cells:
    return [line.decode() for line in source.splitlines(keepends=True)]


def span(path: str, cells: Cells, at: int) -> Row:
    """The lines of a cell. One that is now empty lies between two."""
    above, own = sum(cell.count("\n") for cell in cells[:at]), cells[at].count("\n")
    return {"path": path, "start": above + bool(own), "end": above + (own or 1)}


def _block(text: str) -> str:
    return dedent(text).strip("\n") + "\n"
