"""One side of a comparison: a stored snapshot, a file of variables, the present environment, or a bare one."""

import contextlib
import io
import json
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from sleuth.codebase.repository import decode_source
from sleuth.errors import SleuthError
from sleuth.phrasing import listed
from sleuth.reading.whole_text import whole_text
from sleuth.techniques.environment import dotenv, secrets
from sleuth.techniques.environment.model import FORMAT, Snapshot
from sleuth.techniques.environment.names import is_local, points_elsewhere
from sleuth.techniques.environment.snapshot import present_variables, restored, take
from sleuth.trials.lab import Lab

MAX_BYTES = 4 * 1024**2
HERE, BARE = "this environment", "a bare environment"

_REMEDY = "Give a snapshot from sleuth env --output FILE, a .env file, or the output of env."


@dataclass(frozen=True, slots=True)
class Side:
    label: str
    snapshot: Snapshot
    """What may be shown."""
    values: dict[str, str] = field(repr=False)
    """The true values, as far as they are known. They are never stored."""
    is_complete: bool = True
    own: frozenset[str] = frozenset()
    """Of a file that was laid over a whole environment: what the file itself sets."""

    def agrees(self, other: "Side", name: str) -> bool | None:
        """Whether both have the same value, or neither has one. None if two secrets cannot be compared."""
        if name not in self.snapshot.variables or name not in other.snapshot.variables:
            return (name in self.snapshot.variables) == (name in other.snapshot.variables)
        if name in self.values and name in other.values:
            return self.values[name] == other.values[name]
        if name in self.values:
            return other.agrees(self, name)
        sealed = self.snapshot.seals[name]
        if name in other.values:
            return secrets.fits(sealed, name, other.values[name])
        if self.snapshot.variables[name] != other.snapshot.variables[name]:
            return False
        return secrets.alike(sealed, other.snapshot.seals[name])


def here(lab: Lab, *, with_facts: bool) -> Side:
    if with_facts:
        return Side(HERE, take(lab.repository, lab.redactor, sealed=False), present_variables())
    return of_variables(lab, HERE, present_variables(), is_complete=True)


def bare(lab: Lab) -> Side:
    """What says where things are on this machine, and nothing else."""
    kept = {name: value for name, value in present_variables().items() if is_local(name)}
    return of_variables(lab, BARE, kept, is_complete=True)


def plain(lab: Lab, side: Side, added: Sequence[str]) -> Side:
    """Nearly bare. Without a variable that says where data lives, a test might fall back on the real thing."""
    kept = {name: value for name, value in side.values.items() if is_local(name) or points_elsewhere(name, value)}
    label = f"a plain environment{f' with {listed(added)} set' * bool(added)}"
    return of_variables(lab, label, kept | dict.fromkeys(added, "1"), is_complete=True)


def assignments_of(command: Sequence[str]) -> tuple[dict[str, str], tuple[str, ...]]:
    """The variables that a leading `env` sets, and the command that it starts."""
    count = sum(1 for _ in takewhile(re.compile(r"\w+=").match, command[1:])) if command[0] == "env" else 0
    rest = tuple(command[count + 1 :])
    if not count or not rest or rest[0].startswith("-"):
        return {}, tuple(command)
    return {name: value for name, _, value in (each.partition("=") for each in command[1 : count + 1])}, rest


def laid_over(side: Side, base: Side) -> Side:
    """What a file of a few variables makes of a whole environment."""
    if side.is_complete or not base.is_complete:
        return side
    own = side.snapshot
    seals = {name: seal for name, seal in base.snapshot.seals.items() if name not in own.variables} | own.seals
    snapshot = replace(own, variables=base.snapshot.variables | own.variables, seals=seals)
    return Side(side.label, snapshot, base.values | side.values, own=frozenset(side.values))


def read(lab: Lab, name: str) -> Side:
    label = "standard input" if name == "-" else lab.shown(name)[:200]
    content = _content(name, label)
    # The output of `env -0` counts as binary, and its NULs must be kept.
    is_text = bool(decode_source(content))
    text = whole_text(label, io.BytesIO(content), MAX_BYTES, _REMEDY) if is_text else content.decode(errors="replace")
    if text.lstrip().startswith("{"):
        return _of_json(lab, label, text)
    found = dotenv.parse(text, os.environ)
    is_prose = len(found.unread) > 2 * len(found.variables)
    if is_prose or ("\0" in text and not found.variables) or "--full shows" in text:
        raise SleuthError("unreadable-input", f"'{label}' is no list of lines such as NAME=value.", _REMEDY)
    if not found.variables:
        lab.notes.append(f"There is no variable in {label}.")
    if found.unread:
        lab.notes.append(f"In {label}, no assignment was found on line {listed([str(each) for each in found.unread])}.")
    return of_variables(lab, label, found.variables, is_complete=found.is_complete)


def _content(name: str, label: str) -> bytes:
    try:
        with contextlib.nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (FileNotFoundError, ValueError, AttributeError):
        remedy = "Check the path. A command goes after --."
        raise SleuthError("missing-file", f"The file '{label}' does not exist.", remedy) from None
    except OSError as error:
        raise SleuthError("unreadable-input", f"'{label}' cannot be read: {error.strerror}.", _REMEDY) from None
    if len(content) > MAX_BYTES:
        raise SleuthError("input-too-large", f"'{label}' is over {MAX_BYTES // 1024**2} MB.", _REMEDY)
    return content


def _of_json(lab: Lab, label: str, text: str) -> Side:
    try:
        stored: Any = json.loads(text)
    except (ValueError, RecursionError):
        raise SleuthError("bad-snapshot", f"'{label}' is not valid JSON; it may be cut short.", _REMEDY) from None
    stored = stored["snapshot"] if isinstance(stored.get("snapshot"), dict) else stored
    if stored.get("format") != FORMAT:
        raise SleuthError("bad-snapshot", f"'{label}' is JSON, but no snapshot.", _REMEDY)
    snapshot = restored(stored, label)
    values = {name: value for name, value in snapshot.variables.items() if name not in snapshot.seals}
    # The file may have been edited since, or written by a version that knew fewer secrets.
    shown = snapshot.variables | secrets.withheld(values, lab.redactor)
    return Side(label, replace(snapshot, variables=shown), values)


def of_variables(lab: Lab, label: str, values: dict[str, str], *, is_complete: bool) -> Side:
    shown = secrets.withheld(values, lab.redactor)
    return Side(label, Snapshot(variables=values | shown, seals=dict.fromkeys(shown, "")), values, is_complete)
