"""How the user wants a report shown."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class View:
    colour: bool = False
    width: int | None = None
    """None keeps every line whole."""
    full: bool = False
    explain: bool = False
    every_suspect: bool = False
    """The user asked for this many, so none is left out for space."""
