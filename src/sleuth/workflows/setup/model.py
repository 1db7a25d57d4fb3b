"""The result of `setup`. Its fields are the JSON's fields."""

from dataclasses import dataclass
from enum import StrEnum


class Action(StrEnum):
    CREATE = "create"
    UPDATE = "update"
    KEEP = "keep"


class Part(StrEnum):
    SERVER = "server"
    HOOK = "hook"
    SKILL = "skill"


@dataclass(frozen=True, slots=True, kw_only=True)
class SetupFile:
    path: str
    part: Part
    action: Action
    content: str
    """Sleuth's part of the file, as it would stand in a new one. The user's own part may hold secrets."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Setup:
    client: str
    written: bool
    """--write was given."""
    files: tuple[SetupFile, ...]
    notes: tuple[str, ...]
    next: str
