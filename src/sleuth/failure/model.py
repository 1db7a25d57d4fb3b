"""What failed, where, and how it was reported."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    TEST = "test"
    CRASH = "crash"
    """An error reported outside any test, whether or not the process survived it."""
    COMPILE = "compile"


class Phase(StrEnum):
    """The part of a test's life in which it failed."""

    COLLECTION = "collection"
    SETUP = "setup"
    CALL = "call"
    TEARDOWN = "teardown"


class Relation(StrEnum):
    """How another error or stack bears on the root cause."""

    WRAPPER = "wrapper"
    """Raised because of the root cause, or while handling it. A group that holds it is one too."""
    SIBLING = "sibling"
    """Another member of the same group, a suppressed error, or a further failed check of the same test."""
    CONTEXT = "context"
    """A stack that explains it: where the memory was freed, the other side of a race, a compiler's note."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Frame:
    """One place in a stack. A format fills in what was printed; anchoring adds `path` and what follows it."""

    file: str | None = None
    """As printed: a path or a URL. For the JVM, the package's folders and the file's name."""
    line: int | None = None
    """Once anchored, the line in the repository's file."""
    column: int | None = None
    function: str | None = None
    source: str | None = None
    """The line of code, where the output quotes it."""
    package: str | None = None
    """What a relative `file` is relative to, where the output says: a folder, or a package's name or import path."""
    path: str | None = None
    """The repository's file. None for a library's frame, and for an ambiguous one."""
    printed_line: int | None = None
    """The line that was printed, where `line` differs: the code has moved, or a source map was applied."""
    candidates: tuple[str, ...] = ()
    """The repository's files that fit equally well, where the frame is ambiguous."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Related:
    """An error or a stack that was reported together with the root cause."""

    relation: Relation
    error_type: str | None = None
    message: str = ""
    frames: tuple[Frame, ...] = ()


@dataclass(frozen=True, slots=True)
class Location:
    path: str
    line: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Failure:
    """One failed test, crash or compiler error. In a chain, the type, message and frames are the root cause's."""

    language: str
    """python, javascript, typescript, go, rust, java, kotlin, csharp, ruby, php, c, cpp, shell or unknown."""
    kind: Kind
    error_type: str | None = None
    """As printed. A compiler's code (TS2322, E0382) counts; None where nothing like a type was printed."""
    message: str = ""
    frames: tuple[Frame, ...] = ()
    """Innermost first."""
    related: tuple[Related, ...] = ()
    """Wrappers from the innermost outwards, then siblings and context."""
    test: str | None = None
    """The test's full name, in the form that its runner uses."""
    test_file: str | None = None
    """The file or package that holds the test, where the runner says; relative to the repository once anchored."""
    phase: Phase | None = None
    expected: str | None = None
    actual: str | None = None
    passed_on_retry: bool = False
    """The runner tried the test again and it passed."""
    format: str = ""
    """The name of the format that read it."""
    input: Location | None = None
    """Where its report starts in the input."""
    origin: Location | None = None
    """The root cause's innermost frame in the repository."""
    fingerprint: str = ""

    def headline(self) -> str:
        """The error's type and the first line of its message."""
        first = self.message.strip().partition("\n")[0]
        return ": ".join(dict.fromkeys(filter(None, (self.error_type, first)))) or self.test or "failure"

    def chain(self) -> "list[Failure | Related]":
        """The root cause, then the errors that it led to."""
        return [self, *(other for other in self.related if other.relation is Relation.WRAPPER)]

    def all_frames(self) -> Iterator[Frame]:
        """The root cause's frames, then those of everything related."""
        yield from self.frames
        for other in self.related:
            yield from other.frames

    def origin_frame(self) -> Frame | None:
        """The innermost frame in the repository. A wrapper's serves when the root cause never left a library."""
        for error in self.chain():
            for frame in error.frames:
                if frame.path or frame.candidates:
                    return frame if frame.path else None
        return None
