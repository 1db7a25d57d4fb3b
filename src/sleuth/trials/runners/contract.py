"""What Sleuth needs to know of a test runner."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from sleuth.codebase.repository import Repository
from sleuth.failure.execution import Observed
from sleuth.process import Finished


@dataclass(frozen=True, slots=True)
class Site:
    """Where the user's command runs."""

    repository: Repository
    cwd: Path
    env: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Invocation:
    command: tuple[str, ...]
    env: Mapping[str, str] = field(default_factory=dict)
    """Laid over the site's."""
    cwd: Path | None = None
    """None is the site's."""


class Result(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True)
class TestOrder:
    """The tests of one run, in order, under names that `Runner.only` takes."""

    results: Mapping[str, Result]
    obstacle: str | None = None
    """A clause on why tests that were asked for did not run: a broken build, a cached result, another tree's code."""

    @property
    def ran(self) -> int:
        """Vitest and Jest list the tests that a filter leaves out, as skipped."""
        return sum(each is not Result.SKIPPED for each in self.results.values())


@dataclass(frozen=True, slots=True)
class Served:
    """What the service did during one run."""

    output: bytes
    """From when it was ready; all of it, if it never was."""
    obstacle: str | None
    """A clause on why it never was ready. Then the command did not run."""
    status: int | None
    """Its exit status, if it ended by itself."""
    before: bytes = b""
    """What it printed while it started and answered well."""
    coverage: Path | None = None


@dataclass(frozen=True, slots=True)
class Record:
    """One run, and the private folder that its invocation was given."""

    folder: Path
    finished: Finished
    listing: TestOrder | None
    served: Served | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Arrangement:
    """Which tests run, and in what order. As it comes, it changes nothing."""

    tests: tuple[str, ...] | None = None
    """They run one after another, in this order where the runner allows any. None is the command's own choice."""
    loaded: tuple[str, ...] = ()
    """Test files that are imported too. Without `tests`, all their tests run, and no others."""
    shuffle: int | None = None
    """A seed for the order. A runner that allows any order takes 1 for the reverse of its own."""
    flags: tuple[str, ...] = ()
    """More options for the runner."""
    watched: str | None = None
    """The test before which the state of the process is written down, if the runner can do that."""
    imports: tuple[str, ...] = ()
    """Modules whose state is wanted too, even if nothing has imported them by then."""


@dataclass(frozen=True, slots=True)
class Company:
    """What may have left state behind for one test in one run."""

    tests: tuple[str, ...]
    """In order. Where a runner does not tell its order, some of them may have run later."""
    loaded: tuple[str, ...] = ()
    shuffle: int | None = None
    """The seed that gives these tests that order again."""


Extra = Callable[[Callable[[Path], Invocation]], Record | None]
"""Makes one more run, out of sight, from an invocation for a fresh folder. None if the user allows no more runs."""


class Runner:
    """Any command at all. It is run as it is, and once, since it may have side effects.

    An adapter overrides what it can do. Nothing that it adds may change a test's outcome or the first run's output,
    or write outside the folder that it is given.
    """

    name: str | None = None
    repeatable = False
    """Whether it only runs tests, and may be run again unasked."""

    def __init__(self, command: Sequence[str], site: Site) -> None:
        self.command = tuple(command)
        self.site = site

    def whole(self, folder: Path, *, measure: bool) -> Invocation:
        """The user's command, made to list its results. With `measure`, it also collects what is cheap to collect."""
        return Invocation(self.command)

    def only(self, tests: Sequence[str], folder: Path, *, measure: bool) -> Invocation | None:
        """The command for just these tests. `measure` is set for one such run. None if they cannot be singled out."""
        return None

    def arranged(self, arrangement: Arrangement, folder: Path) -> Invocation:
        """An unmeasured run. Only a runner that tells a test's `company` follows the arrangement."""
        return self.whole(folder, measure=False)

    def company(self, record: Record, test: str) -> Company | None:
        """`record` is of an `arranged` run. None if the order cannot be controlled."""
        return None

    def spellings(self, arrangement: Arrangement) -> Iterator[tuple[str, ...]]:
        """Commands that may give this arrangement without Sleuth, the likeliest first."""
        if arrangement == Arrangement():
            yield self.command

    def seeding(self, seed: int) -> tuple[str, ...]:
        """The flags that are needed where the runner itself seeds the tests' random numbers."""
        return ()

    def schedules(self) -> tuple[str, ...]:
        """Flags that each change what runs at the same time."""
        return ()

    def listing(self, folder: Path, finished: Finished) -> TestOrder | None:
        """None if the results are not known, as when the runner never started."""
        return None

    def observe(self, first: Record, narrowed: Record | None, extra: Extra) -> Observed:
        """Coverage and values, after `first` failed. `narrowed` is the measured run of `only`, if there was one."""
        return Observed(notes=("Coverage is not collected for this command, so the ranking goes by its output.",))
