"""What `probes check` and `probes remove` report. The fields are the JSON's fields."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    path: str
    line: int
    tag: str | None
    is_neutral: bool = False
    reason: str | None = None
    """What the mark of a neutral one says."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Problem:
    path: str
    line: int | None = None
    """In the working tree. None where it is the whole file."""
    reason: str
    removed: tuple[str, ...] = ()
    added: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    ok: bool
    base: str
    calls: tuple[Call, ...]
    """The acceptable ones that the difference adds."""
    helpers: tuple[str, ...]
    problems: tuple[Problem, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Leftovers:
    ok: bool
    left: tuple[Call, ...]
    staged: tuple[Call, ...]
    """Those in git's index, in files that have changed since they were staged."""
    kept: tuple[Call, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class HelperFile:
    path: str
    deleted: bool
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Removal:
    ok: bool
    removed: tuple[Call, ...]
    imports: int
    kept: tuple[Call, ...]
    helpers: tuple[HelperFile, ...]
    problems: tuple[Problem, ...]
    staged: tuple[Call, ...]
