"""Applies a change to every text in a result, however deep it stands."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from typing import Any, TypeVar, cast

_NOT_QUOTED = frozenset({"path", "candidates", "origin", "input", "fingerprint", "format", "language", "commit"})

Part = TypeVar("Part")


def rewritten(part: Part, change: Callable[[str], str]) -> Part:
    """Paths in the repository and Sleuth's own identifiers stay as they are."""
    if isinstance(part, str) and not isinstance(part, Enum):
        return cast(Part, change(part))
    if isinstance(part, tuple):
        return cast(Part, tuple(rewritten(each, change) for each in part))
    if not is_dataclass(part) or isinstance(part, type):
        return part
    names = (field.name for field in fields(part) if field.name not in _NOT_QUOTED)
    changes: dict[str, Any] = {name: rewritten(getattr(part, name), change) for name in names}
    return cast(Part, replace(part, **changes))
