"""`go test` as a runner. Nothing is added to its first run, since every flag that lists results also prints them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sleuth.failure.execution import Observed
from sleuth.process import Finished
from sleuth.trials.runners.contract import Arrangement, Company, Extra, Invocation, Record, Runner, Site, TestOrder
from sleuth.trials.runners.go.arguments import OUTPUT_FILES, Arguments
from sleuth.trials.runners.go.binaries import Builder, targets
from sleuth.trials.runners.go.coverage import Survey
from sleuth.trials.runners.go.majors import as_named_here
from sleuth.trials.runners.go.results import Test, failing_lines, listing_of, run_pattern
from sleuth.trials.runners.launchers import Launch

_SEED = re.compile(rb"-test\.shuffle (\d+)")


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
        packages = [self._named_here(test.package) for test in chosen]
        return self._invocation(replace(arguments, packages=targets(arguments, packages)))

    def arranged(self, arrangement: Arrangement, folder: Path) -> Invocation:
        self._followed.update(map(Test.named, arrangement.tests or ()))
        arguments = self._as_arranged(self._rerun(folder), arrangement)
        return self._invocation(arguments if arguments.value("json") == "true" else arguments.setting(v="true"))

    def company(self, record: Record, test: str) -> Company | None:
        """All of its package, since a parallel test runs on beside those that start later."""
        own = Test.named(test)
        if record.listing is None or not own.name or own.name.startswith("Benchmark"):
            return None
        ran = (each for each in map(Test.named, record.listing.results) if each.package == own.package)
        others = dict.fromkeys(each.function for each in ran if each.function not in ("", own.function))
        # Each package prints its seed before its tests, and its name after them.
        output = record.finished.output
        end = re.search(rb"(?:ok  |FAIL)(?:\t|\\t)%b(?:\t|\\t)" % re.escape(own.package.encode()), output)
        seeds = _SEED.findall(output[: end.start()] if end else output)
        return Company(tuple(Test(own.package, name).label for name in others), (), int(seeds[-1]) if seeds else None)

    def spellings(self, arrangement: Arrangement) -> Iterator[tuple[str, ...]]:
        if self._launch.package is None:
            words = self._invocation(self._as_arranged(self._arguments, arrangement)).command
            uncached = (
                () if "count" in self._arguments.flags or self._arguments.value("count") != "1" else ("-count=1",)
            )
            at = words.index("test", len(self._go.command)) + 1 + ("C" in self._arguments.flags)
            yield (*words[:at], *uncached, *(re.sub(r"^(-(?:race|v))=true$", r"\1", word) for word in words[at:]))

    def schedules(self) -> tuple[str, ...]:
        return ("-cpu=1", "-cpu=16", "-parallel=1", "-parallel=64")

    @staticmethod
    def _as_arranged(arguments: Arguments, arrangement: Arrangement) -> Arguments:
        """Go shuffles before it selects, so one seed gives any choice of tests the same order."""
        flags = {name: value or "true" for name, _, value in (word[1:].partition("=") for word in arrangement.flags)}
        if arrangement.shuffle is not None:
            flags["shuffle"] = str(arrangement.shuffle)
        if arrangement.tests is None:
            return arguments.setting(**flags)
        tests = [Test.named(label) for label in arrangement.tests]
        arguments = arguments.setting(**flags, run=run_pattern(test.function for test in tests))
        return replace(arguments, packages=targets(arguments, [test.package for test in tests]))

    def listing(self, folder: Path, finished: Finished) -> TestOrder | None:
        lines = failing_lines(finished) if finished.status else {}
        if folder not in self._narrowed:
            self._lines = lines | self._lines
        # Subtests are often steps that build on each other. One that stumbles without them shows nothing.
        elif any(test.is_subtest and self._lines.get(test, line) != line for test, line in lines.items()):
            return TestOrder({}, "a subtest fails in another way without the ones before it")
        known_as = {self._named_here(test.package): test.package for test in self._followed}
        return listing_of(finished, self._followed, known_as)

    def _named_here(self, package: str) -> str:
        return as_named_here(package, (self._go.cwd or self.site.cwd) / (self._arguments.value("C") or ""))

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
