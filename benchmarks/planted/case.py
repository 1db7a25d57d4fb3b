"""A case of the `debug` benchmark, and its truth."""

from dataclasses import dataclass, field

from scoring import Row

from planted.edits import Edit


@dataclass(frozen=True, kw_only=True)
class Fault:
    """One with no `cause` and no `variables` is named by its commit. For the others, the commit is not enough."""

    edits: tuple[Edit, ...] = ()
    """What one commit plants."""
    drawn: Row | None = None
    """Instead of edits, a row of regressions.jsonl."""
    cause: str | None = None
    """In the words of `sleuth flaky`."""
    polluters: tuple[str, ...] = ()
    """Names, each of which ends a test's id. All are needed for the failure."""
    variables: tuple[str, ...] = ()
    """Those that the case sets and that bring the failure."""


@dataclass(frozen=True, kw_only=True)
class Case:
    id: str
    """The project, the kind of case, and a name, joined by hyphens."""
    command: str
    """`{test}` stands for the project's runner, and `{python}` for the interpreter."""
    faults: tuple[Fault, ...]
    given: tuple[Edit, ...] = ()
    """Part of the first commit."""
    decoys: tuple[Edit, ...] = ()
    """Harmless, but tempting. They are the last commit."""
    environment: dict[str, str] = field(default_factory=dict)
    slower_than: float | None = None
    alone: str | None = None
    """For an order fault, a command that runs a victim without its polluters."""
    intermittent: bool = False
    good: bool = False
    """Whether the first commit is given as --good."""
    retouched: bool = False
    """A later commit adds a comment to the faulty line, so that blame names the wrong commit."""
    broken_stretch: bool = False
    """Some commits before the fault do not compile."""

    @property
    def project(self) -> str:
        return self.id.split("-")[0]

    @property
    def kind(self) -> str:
        return self.id.split("-")[1]


def fault(*edits: Edit, **truth) -> Fault:
    return Fault(edits=edits, **truth)


def case(name: str, command: str, *faults: Fault, **rest) -> Case:
    return Case(id=name, command=command, faults=faults, **rest)
