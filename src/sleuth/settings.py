"""Configuration: an argument, else `SLEUTH_*`, else `sleuth.toml`, else `[tool.sleuth]`, else the default."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sleuth.errors import SleuthError

_LEAST = {"top": 1, "budget": 0}


@dataclass(frozen=True, slots=True)
class Settings:
    """A repository is not trusted, so nothing here may name a program to run or an address to send to."""

    top: int = 5
    budget: int = 10_000
    notes: tuple[str, ...] = ()


def load_settings(read: Callable[[str], str], **given: int | None) -> Settings:
    """`read` gives the text of a file at the repository's root, or an empty string."""
    place, table, notes = _from_files(read)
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
    if not own and "tool.sleuth" not in shared:
        return "sleuth.toml", {}, []
    import tomllib

    place = "sleuth.toml" if own else "pyproject.toml"
    try:
        table = tomllib.loads(own) if own else tomllib.loads(shared).get("tool", {}).get("sleuth", {})
    except (ValueError, RecursionError, AttributeError) as error:
        if own:
            raise SleuthError("bad-setting", f"sleuth.toml is not valid TOML: {error}.", "Correct it.") from None
        # A broken pyproject.toml may be the very failure under diagnosis.
        return place, {}, [f"pyproject.toml is not valid TOML, so its [tool.sleuth] was not used: {error}."]
    return place, table if isinstance(table, dict) else {}, []


def _whole_number(source: str, value: object, least: int) -> int:
    text = str(value).strip()
    if not (text.isascii() and text.isdecimal() and len(text) < 12) or int(text) < least:
        raise SleuthError("bad-setting", f"{source} is {text[:40]!r}.", f"Give a whole number, {least} or more.")
    return int(text)
