"""Planted bugs for `cases.py`, each with a plan whose first hypothesis is the tempting, wrong one.

A place is a file and the start of a statement in it. A hypothesis is its mechanism, the observations that it predicts,
and those that would make it wrong.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Bug:
    name: str
    run: str
    files: dict
    control: tuple
    observations: dict
    """A place and a condition, or the keys of a change."""
    hypotheses: tuple
    cause: str
