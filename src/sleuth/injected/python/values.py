"""The variables in the project's frames of a failure."""

from __future__ import annotations

import dis
from types import FrameType, TracebackType
from typing import Any, Iterator

from .describe import CODE, describe, fields_of
from .sources import is_function, is_project

MOST_FRAMES = 4
MOST_NAMES = 10
_LONGEST_CHAIN = 20
_LOADS_OF_NAMES = ("LOAD_FAST", "LOAD_NAME", "LOAD_GLOBAL", "LOAD_DEREF", "STORE_FAST_LOAD_FAST")
_MISSING = object()


def failing_frames(error: BaseException) -> list[TracebackType]:
    """The root cause's first, each error's innermost first, and each line once."""
    frames: dict[tuple[int, int], TracebackType] = {}
    for link in reversed(_chain(error)):
        stack, entry = [], link.__traceback__
        while entry:
            stack.append(entry)
            entry = entry.tb_next
        for entry in reversed(stack):
            if is_project(entry.tb_frame.f_code.co_filename):
                frames.setdefault((id(entry.tb_frame.f_code), entry.tb_lineno), entry)
    return list(frames.values())


def values_in(frames: list[TracebackType]) -> Iterator[dict[str, Any]]:
    for entry in frames[:MOST_FRAMES]:
        code = entry.tb_frame.f_code
        variables = list(_variables(entry.tb_frame, entry.tb_lineno).items())[:MOST_NAMES]
        shown = {name: describe(value) for name, value in variables}
        yield {"file": code.co_filename, "line": entry.tb_lineno, "function": code.co_name, "variables": shown}


def _chain(error: BaseException) -> list[BaseException]:
    chain = [error]
    while len(chain) < _LONGEST_CHAIN:
        last = chain[-1]
        cause = last.__cause__ if last.__suppress_context__ else last.__context__
        members = fields_of(last).get("exceptions")
        if type(members) is tuple and members and issubclass(type(members[0]), BaseException):
            cause = members[0]
        if cause is None:
            break
        chain.append(cause)
    return chain


def _variables(frame: FrameType, line: int) -> dict[str, Any]:
    """What the line uses, then the other locals. Functions, classes and modules are no news."""
    local, found = dict(frame.f_locals), {}
    for first, *attributes in _used_on(frame, line):
        name, value = first, local.get(first, frame.f_globals.get(first, _MISSING))
        for attribute in attributes:
            fields = fields_of(value)
            if attribute not in fields:
                break
            name, value = f"{name}.{attribute}", fields[attribute]
        found[name] = value
    if is_function(frame.f_code):
        found.update(local)
    return {
        name: value
        for name, value in found.items()
        if value is not _MISSING and name[0] not in "@." and not issubclass(type(value), CODE)
    }


def _used_on(frame: FrameType, line: int) -> list[list[str]]:
    """Each name that the line reads, with the attributes that it then takes."""
    starts = dict(dis.findlinestarts(frame.f_code))
    used: list[list[str]] = []
    current, in_chain = None, False
    for step in dis.get_instructions(frame.f_code):
        current = starts.get(step.offset, current)
        if current == line and step.opname.startswith(_LOADS_OF_NAMES):
            # From 3.13 on, one instruction may name two variables.
            names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
            used += [[name] for name in names[step.opname.startswith("STORE") :]]
            in_chain = True
        elif in_chain and step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            used[-1].append(step.argval)
        else:
            in_chain = False
    return used
