"""Tells the project's code from the rest, and finds the function that a frame is in."""

import os
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository
from sleuth.codebase.symbols import Symbol, enclosing, symbols_in
from sleuth.techniques.profile.samples import SampledFrame
from sleuth.trials import injection

INJECTED = str(injection.INJECTED) + os.sep
_INSTALLED = re.compile(r".*/(?:site|dist)-packages/(.+)")
_TOP_LEVEL = ("<module>", "")


@dataclass(frozen=True, slots=True, order=True)
class Function:
    """Equal in any version of the code that has it under this path and name."""

    path: str
    name: str
    """Empty for the code outside any function."""
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)
    variant: str = ""
    """Tells namesakes apart, such as a property's getter and setter, or the callbacks of two routes."""

    def __str__(self) -> str:
        return self.name or f"the top level of {self.path}"


class Project:
    """One version of the code."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._paths: dict[str, str | None] = {}
        self._symbols: dict[str, list[Symbol]] = {}
        self._identities: dict[str, dict[Symbol, Function]] = {}
        self._functions: dict[SampledFrame, Function | None] = {}

    def path_of(self, file: str) -> str | None:
        if file not in self._paths:
            self._paths[file] = self._path_of(file) if Path(file).is_absolute() else None
        return self._paths[file]

    def function_at(self, frame: SampledFrame) -> Function | None:
        if frame not in self._functions:
            path = self.path_of(frame.file)
            self._functions[frame] = self._function(path, frame) if path else None
        return self._functions[frame]

    def source_of(self, function: Function) -> list[str] | None:
        """Its lines without their indentation. None if this version has no such function."""
        lines, symbols = self.repository.lines(function.path), self._symbols_in(function.path)
        if function.name:
            own = [each for each in self._identities_in(function.path).values() if each == function]
            numbers = {number for each in own for number in range(each.start, each.end + 1)}
        else:
            inner = {number for each in symbols for number in range(each.start, each.end + 1)}
            numbers = set(range(1, len(lines) + 1)) - inner
        kept = (lines[number - 1].strip() for number in sorted(numbers) if number <= len(lines))
        return list(filter(None, kept)) if lines and (numbers or not function.name) else None

    def line(self, path: str, number: int) -> str:
        lines = self.repository.lines(path)
        return lines[number - 1] if 0 < number <= len(lines) else ""

    def line_calling(self, function: Function, name: str, unlike: Collection[str] = ()) -> int:
        """The first line in the function's body that calls something of this name, or else passes it on; or 0.

        `unlike` holds lines to pass over, without their indentation.
        """
        word = rf"(?<!\w)(?<!def )(?<!function ){re.escape(name.rpartition('.')[2])}"
        last = function.end or len(self.repository.lines(function.path))
        body = range(function.start + (function.start < last), last + 1)
        numbers = [number for number in body if self.line(function.path, number).strip() not in unlike]
        patterns = (re.compile(word + end) for end in (r"\(", r"\b"))
        return next((n for each in patterns for n in numbers if each.search(self.line(function.path, n))), 0)

    def _symbols_in(self, path: str) -> list[Symbol]:
        if path not in self._symbols:
            self._symbols[path] = symbols_in(path, self.repository.text(path))
        return self._symbols[path]

    def _identities_in(self, path: str) -> dict[Symbol, Function]:
        if path not in self._identities:
            seen: Counter[tuple[str, str]] = Counter()
            found = self._identities[path] = {}
            for each in self._symbols_in(path):
                opening = self.line(path, each.start).strip() if each.name.endswith(")") else ""
                seen[each.name, opening] += 1
                found[each] = Function(path, each.name, each.start, each.end, f"{seen[each.name, opening]}{opening}")
        return self._identities[path]

    def _function(self, path: str, frame: SampledFrame) -> Function:
        is_top = frame.name == "<module>" or (frame.name in _TOP_LEVEL and frame.line == 0)
        symbol = None if is_top else enclosing(self._symbols_in(path), frame.line)
        return self._identities_in(path)[symbol] if symbol else Function(path, "")

    def _path_of(self, file: str) -> str | None:
        real, root = Path(os.path.realpath(file)), self.repository.root
        if str(real).startswith(INJECTED):
            return None
        if installed := _INSTALLED.fullmatch(real.as_posix()):
            return self._original_of(real, installed[1])
        if not real.is_relative_to(root):
            return None
        path = real.relative_to(root).as_posix()
        if kind_of(path) is FileKind.VENDORED or not real.is_file():
            return None
        # An ignored file may be a build or a private script, but may also be an environment's.
        is_environment = any((root / folder / "pyvenv.cfg").exists() for folder in Path(path).parents[:-1])
        return None if is_environment or (not self.repository.has(path) and "/lib/python" in f"/{path}") else path

    def _original_of(self, copy: Path, inner: str) -> str | None:
        """The project may be installed as a copy, as tox does. It counts while it equals the source."""
        for path in self.repository.named(copy.name):
            if f"/{path}".endswith(f"/{inner}") and kind_of(path) is FileKind.SOURCE and copy.is_file():
                content = self.repository.read_bytes(path)
                if content and content == copy.read_bytes():
                    return path
        return None
