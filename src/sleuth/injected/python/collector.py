"""What the three ways of watching code have in common."""

from __future__ import annotations

from types import CodeType
from typing import NamedTuple, Protocol


class Harvest(NamedTuple):
    places: list[tuple[CodeType, int]]
    """A code and a line of it; in the order in which they were first reached, if `by_line`."""
    by_line: bool
    """False where only the codes are sure."""
    latest: list[tuple[CodeType, int]] | None = None
    """The same places by when they were last reached, latest first."""


class Collector(Protocol):
    def resume(self) -> None: ...

    def pause(self) -> None: ...

    def harvest(self) -> Harvest:
        """What ran since the last harvest."""
