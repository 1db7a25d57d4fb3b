"""A test file as units, and each unit as a flat list of steps."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from sleuth.repair.audit.tokens import Tokens, is_string, spelled


class Role(Enum):
    PLAIN = auto()
    ASSERTION = auto()
    MARK = auto()
    """A decorator, an annotation, a modifier or an option of a test."""
    PARAMETER = auto()
    IMPORT = auto()
    ROW = auto()
    """One case of a table."""
    EXIT = auto()
    POLL = auto()
    """A loop that only waits for a condition."""
    BRANCH = auto()
    LOOP = auto()
    CATCH = auto()
    CONTEXT = auto()
    CALLBACK = auto()
    """Only of a guard: a function that something else may or may not call."""


@dataclass(frozen=True, slots=True)
class Guard:
    """What a step lies within."""

    role: Role
    tokens: Tokens


@dataclass(frozen=True, eq=False)
class Statement:
    """A simple statement, or the head of a compound one."""

    role: Role
    tokens: Tokens
    path: str
    line: int
    guards: tuple[Guard, ...] = ()
    label: str | None = None
    """Of a row: what pytest calls its case."""

    @cached_property
    def code(self) -> str:
        return spelled(self.tokens)

    @cached_property
    def shape(self) -> str:
        """The code with its strings emptied."""
        return spelled('""' if is_string(each) else each for each in self.tokens)


class Kind(Enum):
    TEST = auto()
    FIXTURE = auto()
    FUNCTION = auto()
    VALUE = auto()
    """A constant, an import or a class's head."""
    HOOK = auto()
    """It runs for each test in its scope, unasked."""
    AMBIENT = auto()
    """What a file or a group does as it loads, and the marks of a group."""


@dataclass(eq=False, slots=True)
class Unit:
    kind: Kind
    name: str
    scope: tuple[str, ...]
    """The classes or groups around it."""
    path: str
    line: int
    steps: list[Statement] = field(default_factory=list)

    @property
    def tokens(self) -> Tokens:
        return tuple(token for step in self.steps for token in step.tokens)
