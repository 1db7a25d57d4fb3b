"""Builds a package's tests once, with coverage, and runs the binary for one test at a time."""

import re
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sleuth.codebase.repository import Repository
from sleuth.trials.runners.contract import Extra, Invocation, Record
from sleuth.trials.runners.go.arguments import BUILD_FLAGS, Arguments
from sleuth.trials.runners.go.panics import write_overlay

PROFILE = "cover.out"

_BINARY = "covered.test.exe"
_NO_IMPORT_PATH = re.compile(r"command-line-arguments$|_/|[-@]")
_KEPT_FLAGS = ("count", "cpu", "parallel", "short", "shuffle", "skip", "timeout")
_MOST_PATTERN_CHARS = 20_000
"""Windows allows a command line of about 32,000."""


class NoCoverage(Exception):
    """Its argument is a clause that says why."""


def targets(arguments: Arguments, packages: Sequence[str]) -> tuple[str, ...]:
    """What names these packages on a command line. A list of files has no import path, and stays as it was given."""
    return arguments.packages if any(map(_NO_IMPORT_PATH.match, packages)) else tuple(dict.fromkeys(packages))


@dataclass(frozen=True, slots=True)
class Package:
    path: str
    """Its import path."""
    directory: Path
    folders: Mapping[str, str]
    """Each package of the repository that its tests import, however indirectly, with its folder."""


@dataclass(frozen=True, slots=True)
class Binary:
    package: Package
    file: Path


@dataclass(frozen=True, slots=True)
class Builder:
    go: Invocation
    """The go command with its launchers, and no arguments."""
    arguments: Arguments
    repository: Repository
    extra: Extra

    def package(self, path: str) -> Package:
        words = ("list", *self._build_flags, "-e", "-deps", "-test", "-f={{.ImportPath}}\t{{.Dir}}")
        record = self._go(lambda _: (*words, *targets(self.arguments, [path])), f"go list failed for {path}")
        rows = (row.partition("\t") for row in record.finished.stdout.decode(errors="replace").splitlines())
        # The packages that exist only in a test build come after the one that they are made from.
        directories = {name.partition(" ")[0]: Path(directory) for name, _, directory in rows if directory}
        if path not in directories:
            raise NoCoverage(f"go list does not know {path}")
        made_for_tests = (f"{path}.test", f"{path}_test")
        own = {name: self._folder(each) for name, each in directories.items() if name not in made_for_tests}
        if own[path] is None:
            raise NoCoverage(f"{path} is outside the repository")
        return Package(path, directories[path], {name: folder for name, folder in own.items() if folder})

    def build(self, package: Package, panicking: Collection[str] = ()) -> Binary:
        """The test functions in `panicking` are made to write their profile even so."""

        def words(folder: Path) -> tuple[str, ...]:
            overlay = (f"-overlay={write_overlay(folder, self.sources(package), panicking)}",) if panicking else ()
            flags = (*self._build_flags, "-c", "-vet=off", f"-o={folder / _BINARY}", *_cover_flags(package), *overlay)
            return ("test", *flags, *targets(self.arguments, [package.path]))

        file = self._go(words, f"{package.path} does not build with coverage").folder / _BINARY
        if not file.exists():
            raise NoCoverage(f"{package.path} has no tests")
        return Binary(package, file)

    def run(self, binary: Binary, **flags: str) -> Record:
        """Runs it as `go test` would, with the user's options under `flags`. Its profile is `PROFILE` in the folder."""
        kept = {name: value for name in _KEPT_FLAGS if (value := self.arguments.value(name))}
        starter, directory = shlex.split(self.arguments.value("exec") or ""), binary.package.directory

        def invoke(folder: Path) -> Invocation:
            given = {**kept, **flags, "v": "true", "coverprofile": str(folder / PROFILE)}
            options = (f"-test.{name}={value}" for name, value in given.items())
            command = (*starter, str(binary.file), *options, *self.arguments.for_binary)
            env = {**self.go.env, "PWD": str(directory)}
            return Invocation(command, env, directory)

        return self._run(invoke)

    def sources(self, package: Package) -> Iterator[tuple[Path, bytes]]:
        """The package's test files."""
        for path in sorted(package.directory.glob("*_test.go")):
            yield path, self.repository.read_bytes(f"{package.folders[package.path]}/{path.name}") or b""

    @property
    def _build_flags(self) -> tuple[str, ...]:
        return self.arguments.flag_words(BUILD_FLAGS - {"a"})

    def _folder(self, directory: Path) -> str | None:
        real, root = directory.resolve(), self.repository.root
        if not real.is_relative_to(root):
            return None
        parts = real.relative_to(root).parts
        # Vendored code and a module cache inside the checkout are not the project's own.
        return None if "vendor" in parts or any("@" in part for part in parts) else "/".join(parts) or "."

    def _go(self, words: Callable[[Path], tuple[str, ...]], trouble: str) -> Record:
        record = self._run(lambda folder: replace(self.go, command=(*self.go.command, *words(folder))))
        if record.finished.status != 0:
            raise NoCoverage(trouble)
        return record

    def _run(self, invoke: Callable[[Path], Invocation]) -> Record:
        if record := self.extra(invoke):
            return record
        raise NoCoverage("Go's coverage takes runs of its own, and --repeat fixes their number")


def _cover_flags(package: Package) -> tuple[str, ...]:
    """Not `./...`: that would link, and so initialize, packages that the tests never import."""
    pattern = ",".join(reversed(list(package.folders)))
    if len(pattern) > _MOST_PATTERN_CHARS:
        pattern = pattern[:_MOST_PATTERN_CHARS].rpartition(",")[0]
    return ("-cover", f"-coverpkg={pattern}")
