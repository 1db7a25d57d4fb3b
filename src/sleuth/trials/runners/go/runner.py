"""`go test` as a runner. Nothing is added to its first run, since every flag that lists results also prints them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sleuth.failure.execution import Observed
from sleuth.process import Finished
from sleuth.trials.runners.contract import Extra, Invocation, Listing, Record, Runner, Site
from sleuth.trials.runners.go.arguments import OUTPUT_FILES, Arguments
from sleuth.trials.runners.go.binaries import Builder, targets
from sleuth.trials.runners.go.coverage import Survey
from sleuth.trials.runners.go.results import Test, failing_lines, listing_of, run_pattern
from sleuth.trials.runners.launchers import Launch


class GoTest(Runner):
    name = "go test"
    repeatable = True

    def __init__(self, command: Sequence[str], site: Site, launch: Launch, arguments: Arguments) -> None:
        super().__init__(command, site)
        self._launch = launch
        self._go = Invocation((*launch.prefix, launch.program[0]), launch.env, launch.package)
        # Any -count keeps results out of Go's cache.
        self._arguments = arguments if arguments.value("count") else arguments.setting(count="1")
        self._may_be_cached = not arguments.value("count")
        self._has_run = False
        self._followed: set[Test] = set()
        self._narrowed: set[Path] = set()
        self._lines: dict[Test, int | None] = {}

    def whole(self, folder: Path, *, measure: bool) -> Invocation:
        is_first, self._has_run = not self._has_run, True
        if is_first and self._may_be_cached and not self._launch.package:
            return self._invocation(self._arguments)
        arguments = self._rerun(folder)
        return Invocation(self.command) if is_first or arguments == self._arguments else self._invocation(arguments)

    def only(self, tests: Sequence[str], folder: Path, *, measure: bool) -> Invocation | None:
        named = [Test.named(label) for label in tests]
        chosen = [test for test in named if test.name and not test.name.startswith("Benchmark")]
        if chosen[:1] != named[:1]:
            return None
        self._followed.update(chosen)
        self._narrowed.add(folder)
        arguments = self._rerun(folder).setting(run=run_pattern(test.name for test in chosen), bench="")
        return self._invocation(replace(arguments, packages=targets(arguments, [test.package for test in chosen])))

    def listing(self, folder: Path, finished: Finished) -> Listing | None:
        lines = failing_lines(finished) if finished.status else {}
        if folder not in self._narrowed:
            self._lines = lines | self._lines
        # Subtests are often steps that build on each other. One that stumbles without them shows nothing.
        elif any(test.is_subtest and self._lines.get(test, line) != line for test, line in lines.items()):
            return Listing({}, "a subtest fails in another way without the ones before it")
        return listing_of(finished, self._followed)

    def observe(self, first: Record, narrowed: Record | None, extra: Extra) -> Observed:
        return Survey(Builder(self._go, self._arguments, self.site.repository, extra), first).take()

    def _rerun(self, folder: Path) -> Arguments:
        """The user's files stay as the first run left them. Only `-v` tells that a followed test passed."""
        arguments = self._arguments
        flags = {name: "" for name in OUTPUT_FILES if arguments.value(name)}
        if arguments.value("artifacts"):
            flags["outputdir"] = str(folder)
        if self._followed and arguments.value("json") != "true":
            flags["v"] = "true"
        return arguments.setting(**flags)

    def _invocation(self, arguments: Arguments) -> Invocation:
        return replace(self._go, command=(*self._go.command, *arguments.words()))
