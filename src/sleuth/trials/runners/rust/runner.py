"""`cargo test` as a runner. Cargo caches no results, and its plain output lists them, so nothing is added."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from sleuth.failure.execution import Observed
from sleuth.process import Finished
from sleuth.trials.runners.contract import Arrangement, Extra, Invocation, Record, Result, Runner, Site, TestOrder
from sleuth.trials.runners.launchers import Launch
from sleuth.trials.runners.rust.arguments import Arguments
from sleuth.trials.runners.rust.results import DOC, Output, Test, read_output

_OWN_HARNESS = re.compile(r"\bharness\s*+=\s*+false")
_UNNAMED = "(tests that were not named)"


class CargoTest(Runner):
    name = "cargo test"
    repeatable = True

    def __init__(self, command: Sequence[str], site: Site, launch: Launch, arguments: Arguments) -> None:
        super().__init__(command, site)
        self._launch = launch
        self._arguments = arguments
        self._has_run = False
        self._known: dict[str, Test] = {}
        self._followed: set[Test] = set()
        self._narrowed: set[Path] = set()

    def whole(self, folder: Path, *, measure: bool) -> Invocation:
        is_first, self._has_run = not self._has_run, True
        arguments = self._rerun()
        return Invocation(self.command) if is_first or arguments == self._arguments else self._invocation(arguments)

    def only(self, tests: Sequence[str], folder: Path, *, measure: bool) -> Invocation | None:
        """Those in the first one's binary: a filter applies to every binary, and doc tests mix with no others."""
        first, *others = (self._known.get(label, Test("", "")) for label in tests)
        if not first.target or not first.name:
            return None
        chosen = [first, *(test for test in others if test.target == first.target and test.name)]
        self._followed.update(chosen)
        self._narrowed.add(folder)
        names = [test.name for test in chosen]
        target = tuple(first.target.split()[2 if first.target.startswith("-p ") else 0 :])
        known = [test.name for test in self._known.values()]
        selection = doc_filters(names, known) if target == (DOC,) else ["--exact", *names]
        return self._invocation(self._rerun().narrowed(target, selection))

    def arranged(self, arrangement: Arrangement, folder: Path) -> Invocation:
        """Under `-q`, the tests that pass would have no names."""
        return self._invocation(self._rerun().plainly())

    def listing(self, folder: Path, finished: Finished) -> TestOrder | None:
        if finished.status is None or finished.dropped:
            return None
        output = read_output(finished)
        if output.did_not_build and not output.binaries:
            return TestOrder({}, "the code did not compile")
        results = dict(self._results(output, ran_all=folder in self._narrowed or not finished.status))
        self._known |= {test.label: test for test in results}
        if finished.status and Result.FAILED not in results.values():
            return None if output.binaries else TestOrder({}, "Cargo stopped before it ran the tests")
        if {Result.SKIPPED}.issuperset(results.values()) and self._may_have_own_harness(output):
            return None
        return TestOrder({test.label: result for test, result in results.items()})

    def observe(self, first: Record, narrowed: Record | None, extra: Extra) -> Observed:
        return Observed(notes=("Coverage is not collected for cargo test, so the ranking goes by its output.",))

    def _results(self, output: Output, *, ran_all: bool) -> Iterator[tuple[Test, Result]]:
        """Cargo names the target of a binary only when it fails. A test that passes in any other has just its name."""
        ran_all = ran_all or self._arguments.has("--no-fail-fast")
        passed_targets = {test.target for test in self._followed if ran_all}.difference(output.failed_targets)
        # Failures come last, so that a namesake that passed cannot hide one whose target is not known.
        for binary in sorted(output.binaries, key=lambda each: each.has_failed):
            for name, result in binary.results.items():
                yield Test(binary.target, name), result
                if result is Result.PASSED and not binary.has_failed:
                    followed = self._followed.intersection(Test(target, name) for target in passed_targets)
                    yield from ((test, result) for test in followed)
            if (binary.passed or binary.ignored) and Result.PASSED not in binary.results.values():
                yield Test("", f"{binary.passed} {_UNNAMED}"), Result.PASSED if binary.passed else Result.SKIPPED
        explained = {each.target for each in output.binaries if Result.FAILED in each.results.values()}
        yield from ((Test(target, ""), Result.FAILED) for target in output.failed_targets if target not in explained)

    def _may_have_own_harness(self, output: Output) -> bool:
        """Such a program prints what it likes, so the lack of results does not mean that no test ran."""
        if output.started or not output.binaries:
            return output.started != len(output.binaries) or not output.binaries
        repository = self.site.repository
        return any(_OWN_HARNESS.search(repository.text(path)) for path in repository.named("Cargo.toml"))

    def _rerun(self) -> Arguments:
        arguments = self._arguments.without("--logfile", "--timings")
        return arguments.plainly() if self._followed else arguments

    def _invocation(self, arguments: Arguments) -> Invocation:
        launch = self._launch
        env = {**launch.env, "CARGO_TERM_QUIET": "false"} if self._followed else launch.env
        return Invocation((*launch.prefix, launch.program[0], *arguments.words()), env, launch.package)


def doc_filters(wanted: Sequence[str], known: Collection[str]) -> list[str]:
    """Rustdoc splits its filters at spaces, so a word of each name is taken, and other matches are skipped."""
    words = [max(_words(name), key=lambda word: -sum(word in other for other in known)) for name in wanted]
    others = (name for name in known if name not in wanted and " - " in name and any(word in name for word in words))
    telling = (next((word for word in _words(name) if not any(word in each for each in wanted)), "") for name in others)
    return [*dict.fromkeys(words), *(f"--skip={word}" for word in dict.fromkeys(telling) if word)]


def _words(name: str) -> list[str]:
    return [word for word in name.split() if not word.startswith("-")]
