"""Configuration: an argument, else `SLEUTH_*`, else `sleuth.toml`, else `[tool.sleuth]`, else the default."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sleuth.errors import SleuthError
from sleuth.untrusted_toml import parse_toml

_LEAST = {"top": 1, "budget": 0}
_OUR_TABLE = re.compile(r"""tool[ \t."']{1,8}sleuth|^[ \t]*+sleuth[ \t]*+(?:\.|=[ \t]*+\{)""", re.MULTILINE)
_BLANK_BYTES = 6
"""A byte order mark and a line's end."""


@dataclass(frozen=True, slots=True)
class Settings:
    """A repository is not trusted, so nothing here may name a program to run or an address to send to."""

    top: int = 5
    budget: int = 10_000
    notes: tuple[str, ...] = ()


def load_settings(read: Callable[[str], str], root: Path | None = None, **given: int | None) -> Settings:
    """`read` gives the text of a file at the repository's root, or an empty string. `root` is for the notes."""
    place, table, notes = _from_files(read)
    own = root / "sleuth.toml" if root else None
    if own and os.path.lexists(own) and own.lstat().st_size > _BLANK_BYTES and not read(own.name):
        notes.append("sleuth.toml was not used: it must be a text file inside the project, of 2 MB at most.")
    notes += [
        f"{place} has a setting that this version does not know: {name!r}." for name in table if name not in _LEAST
    ]
    values = {}
    for name in _LEAST:
        variable = f"SLEUTH_{name.upper()}"
        sources = (
            (f"--{name}", given.get(name)),
            (variable, os.environ.get(variable) or None),
            (f"'{name}' in {place}", table.get(name)),
        )
        if chosen := next(((source, value) for source, value in sources if value is not None), None):
            values[name] = _whole_number(*chosen, least=_LEAST[name])
    return Settings(**values, notes=tuple(notes))


def _from_files(read: Callable[[str], str]) -> tuple[str, dict[str, Any], list[str]]:
    own, shared = read("sleuth.toml"), read("pyproject.toml")
    if not own and not _OUR_TABLE.search(shared):
        return "sleuth.toml", {}, []
    place = "sleuth.toml" if own else "pyproject.toml"
    try:
        table = parse_toml(own or shared)
    except ValueError as error:
        if own:
            raise SleuthError("bad-setting", f"sleuth.toml cannot be read. {error}", "Correct it.") from None
        # A broken pyproject.toml may be the very failure under diagnosis.
        return place, {}, [f"The [tool.sleuth] of pyproject.toml was not used. {error}"]
    for key in () if own else ("tool", "sleuth"):
        table = inner if isinstance(inner := table.get(key), dict) else {}
    return place, table, []


def _whole_number(source: str, value: object, least: int) -> int:
    text = str(value).strip()
    if not (text.isascii() and text.isdecimal() and len(text) < 12) or int(text) < least:
        raise SleuthError("bad-setting", f"{source} is {text[:40]!r}.", f"Give a whole number, {least} or more.")
    return int(text)
