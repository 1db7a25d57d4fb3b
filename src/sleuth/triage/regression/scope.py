"""The code that a failure went through, or that its test reaches."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sleuth.codebase.changes.patch import Event, Hunk
from sleuth.codebase.kinds import FileKind, kind_of, language_of
from sleuth.codebase.repository import Repository
from sleuth.codebase.symbols import Symbol, enclosing, symbols_in
from sleuth.failure.execution import Executed
from sleuth.failure.model import Failure, Frame, Kind
from sleuth.locate.model import Candidate
from sleuth.locate.reach import reached_from

_MAX_FRAMES = 12
_MAX_FIXTURES = 12
_MAX_REACHED = 400
_WORD = re.compile(r"[A-Za-z_]\w*")


@dataclass(frozen=True, slots=True)
class Stretch:
    """A function, or lines outside any, and how the failure comes to it."""

    path: str
    symbol: str | None
    start: int
    end: int
    distance: int
    """Calls away from the test or from a frame."""
    role: str
    """frame, test, fixture or reached."""


class Outlines:
    """Each file's symbols, parsed once."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._symbols: dict[str, list[Symbol]] = {}

    def of(self, path: str) -> list[Symbol]:
        if path not in self._symbols:
            self._symbols[path] = symbols_in(path, self.repository.text(path))
        return self._symbols[path]

    def around(self, path: str, line: int) -> Symbol | None:
        return enclosing(self.of(path), line)


@dataclass(frozen=True, slots=True)
class Known:
    """What is known of a failure besides its frames."""

    suspects: Callable[[], Sequence[Candidate]]
    """The ranking without regard to changes. It is asked for only if there are changes."""
    executed: Sequence[Executed] = ()


class Scope:
    def __init__(self, failure: Failure, outlines: Outlines, known: Known) -> None:
        self._known = known
        self._failure = failure
        self._outlines = outlines
        self._repository = outlines.repository
        self.frames = [frame for frame in failure.all_frames() if frame.path and frame.line][:_MAX_FRAMES]

    @cached_property
    def test_path(self) -> str | None:
        if self._failure.test_file and self._repository.has(self._failure.test_file):
            return self._failure.test_file
        return self._test_frame.path if self._test_frame else None

    @cached_property
    def stretches(self) -> list[Stretch]:
        """Nearest first."""
        framed = list(map(self.function_of, self.frames))
        starts = [*filter(None, [self.test]), *self._fixtures(), *framed[:1]]
        reached = (
            Stretch(each.path, each.symbol, each.start, each.end, each.distance, "reached")
            for start in starts
            for each in reached_from(self._repository, start.path, line=start.start if not start.symbol else start.end)
        )
        return [*starts, *framed[1:], *sorted(reached, key=lambda each: each.distance)[:_MAX_REACHED]]

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(each.path for each in self.stretches) | frozenset(filter(None, [self.test_path]))

    @cached_property
    def suspects(self) -> list[Candidate]:
        return [each for each in self._known.suspects() if kind_of(each.path) is not FileKind.TEST]

    def ran(self, hunk: Hunk) -> bool | None:
        """Whether the failing run entered a function that the hunk is in. None where coverage cannot say."""
        runs = [each for each in self._known.executed if each.failed]
        if not runs or hunk.event is not Event.EDITED or not language_of(hunk.path):
            return None
        numbers = range(hunk.start, hunk.end + 1) if hunk.added else [hunk.start - 1]
        functions = {self._outlines.around(hunk.path, number) for number in numbers[:400]}
        lines = [number for run in runs for number in run.lines.get(hunk.path, ())]
        if any(each and each.start <= number <= each.end for each in functions for number in lines):
            return True
        # Code outside functions runs on import, and a file of which nothing is known may have run in another process.
        return None if None in functions or not lines else False

    def function_of(self, frame: Frame) -> Stretch:
        return self._stretch(frame.path or "", frame.line or 1, "frame")

    def line_of(self, frame: Frame) -> str:
        return self.text(Stretch(frame.path or "", None, frame.line or 1, frame.line or 1, 0, "frame"))

    def is_test_code(self, frame: Frame) -> bool:
        return frame.path == self.test_path or kind_of(frame.path or "") is FileKind.TEST

    def is_in_a_function(self, hunk: Hunk) -> bool:
        symbol = self._outlines.around(hunk.path, hunk.start)
        return symbol is not None and symbol.kind != "class"

    def text(self, stretch: Stretch) -> str:
        return "\n".join(self._repository.lines(stretch.path)[stretch.start - 1 : stretch.end])

    def user_of(self, name: str) -> Stretch | None:
        """The nearest stretch that holds this word."""
        return self._users.get(name)

    @cached_property
    def _users(self) -> dict[str, Stretch]:
        return {word: each for each in reversed(self.stretches) for word in _WORD.findall(self.text(each))}

    @cached_property
    def _test_frame(self) -> Frame | None:
        """The outermost frame in a test file: inner ones may be helpers."""
        own = (frame for frame in reversed(self.frames) if self._is_test_file(frame.path or ""))
        return next(own, None) if self._failure.kind is Kind.TEST else None

    def _is_test_file(self, path: str) -> bool:
        if self._failure.test_file and self._repository.has(self._failure.test_file):
            return path == self._failure.test_file
        return kind_of(path) is FileKind.TEST or path.endswith(".rs")

    @cached_property
    def test(self) -> Stretch | None:
        path = self.test_path
        if not path:
            return None
        line = self._named_test_line(path) or (self._test_frame and self._test_frame.line)
        if line:
            return self._stretch(path, line, "test")
        return Stretch(path, None, 1, len(self._repository.lines(path)), 0, "test")

    def _named_test_line(self, path: str) -> int | None:
        """By the function's name, else by the longest quoted title that the test's name ends with."""
        test = self._failure.test or ""
        words = _WORD.findall(test.partition("[")[0].rpartition(".py")[2])
        named = {each.name.rpartition(".")[2]: each for each in self._outlines.of(path) if each.kind != "class"}
        if found := next((named[word] for word in words if word in named and "test" in word.lower()), None):
            return found.end
        titles = (
            (len(title), number)
            for number, line in enumerate(self._repository.lines(path), 1)
            for title in re.findall(r"""\b(?:it|test|specify)(?:\.\w{1,12})?[ (]['"`]([^\n]{1,200}?)['"`]""", line)
            if test.endswith(title)
        )
        return max(titles, default=(0, None))[1]

    def _fixtures(self) -> Iterator[Stretch]:
        """The pytest fixtures that the test asks for, however indirectly, and the set-up methods beside it."""
        if not self.test or not self.test.path.endswith(".py"):
            return
        offered = {
            symbol.name.rpartition(".")[2]: Stretch(path, symbol.name, symbol.start, symbol.end, 1, "fixture")
            for path in (*self._conftests(self.test.path), self.test.path)
            for symbol in self._outlines.of(path)
            if symbol.kind != "class"
        }
        heads = {name: self.text(each).partition("):")[0] for name, each in offered.items()}
        wanted = [name for name, head in heads.items() if "autouse" in head or name.lower().startswith("setup")]
        wanted += _WORD.findall(self.text(self.test).partition("):")[0])
        taken: list[str] = []
        for name in wanted:
            usable = "fixture" in heads.get(name, "") or (name in offered and name.lower().startswith("setup"))
            if usable and name not in taken and len(taken) < _MAX_FIXTURES:
                taken.append(name)
                wanted += _WORD.findall(heads[name])
                yield offered[name]

    def _conftests(self, path: str) -> list[str]:
        folders = path.split("/")[:-1]
        above = (posixpath.join(*folders[:depth], "conftest.py") for depth in range(len(folders) + 1))
        return [each for each in above if self._repository.has(each)]

    def _stretch(self, path: str, line: int, role: str) -> Stretch:
        if symbol := self._outlines.around(path, line):
            return Stretch(path, symbol.name, symbol.start, symbol.end, 0, role)
        return Stretch(path, None, line, line, 0, role)
