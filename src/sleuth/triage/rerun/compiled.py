"""go test, cargo test and CTest."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure
from sleuth.triage.rerun.selection import Selection, literal, nearest, paths_of, relative
from sleuth.triage.shell import as_path

_MOST_FILES_SEARCHED = 2_000
_GO_MODULE = re.compile(r'^module ++"?([^\s"]++)', re.MULTILINE)
_GO_TAGS = re.compile(r"^//go:build (\w++(?> && \w++)*+)$", re.MULTILINE)
_RUST_NAME = re.compile(r"\w[\w:#]*+")
_INTEGRATION_TEST = re.compile(r"tests/(\w[\w-]*+)(?:/main)?\.rs")
_MOST_CMAKE_PROJECTS = 20


def go(failure: Failure, repository: Repository) -> Selection | None:
    name = failure.test or ""
    files = _go_package(failure.test_file, repository)
    path = _declaring(f"func {name.partition('/')[0]}(", [failure.test_file, *paths_of(failure)], files, repository)
    if not path or name.startswith("Benchmark"):
        return None
    folder = nearest(path, repository, "go.mod") or ""
    package = posixpath.dirname(path.removeprefix(f"{folder}/"))
    tags = _GO_TAGS.search(repository.text(path))
    words = ("go", "test", f"./{package}".rstrip("/"), *((f"-tags={tags[1].replace(' && ', ',')}",) if tags else ()))
    pattern = "/".join(f"^{literal(part)}$" for part in name.split("/"))
    return Selection((*words, "-run", pattern, "-count=1"), folder, ("-v",), words)


def cargo(failure: Failure, repository: Repository) -> Selection | None:
    """Not for a doc test: rustdoc splits a filter at its spaces, so none selects just one."""
    name = failure.test or ""
    if not _RUST_NAME.fullmatch(name):
        return None
    files = [path for path in repository.files if path.endswith(".rs")]
    # A test that a macro declares has no `fn` to be found by.
    seen = [failure.test_file, *paths_of(failure)]
    path = _declaring(f"fn {name.rpartition('::')[2]}(", seen, files, repository) or next(iter(seen[1:]), None)
    if not path or (folder := nearest(path, repository, "Cargo.toml")) is None:
        return None
    target = _cargo_target(relative(failure.test_file or path, folder), folder, repository)
    return Selection(("cargo", "test", *target, "--", "--exact", name), folder, ("--nocapture",))


def ctest(failure: Failure, repository: Repository) -> Selection | None:
    """Only where exactly one build folder has the test."""
    if not (name := failure.test):
        return None
    added = re.compile(rf'^add_test\( *+(?:\[=*+\[|")?{re.escape(name)}(?:\]=*+\]|")? ++["/\[]', re.MULTILINE)
    builds = [
        build.relative_to(repository.root).as_posix()
        for build in _cmake_builds(repository)
        if any(added.search(repository.text(path)) for path in _test_lists(build, repository))
    ]
    if len(builds) != 1:
        return None
    folder = as_path(builds[0])
    words = ("ctest", "--test-dir", folder, "--output-on-failure", "-R", f"^{literal(name)}$")
    return Selection(words, build=("cmake", "--build", folder))


def _declaring(declaration: str, seen: list[str | None], others: list[str], repository: Repository) -> str | None:
    """The first file in the output that has the declaration, else the only one of `others` that has it."""
    if path := next((path for path in seen if path and declaration in repository.text(path)), None):
        return path
    paths = [path for path in others[:_MOST_FILES_SEARCHED] if declaration in repository.text(path)]
    return paths[0] if len(paths) == 1 and len(others) <= _MOST_FILES_SEARCHED else None


def _go_package(named: str | None, repository: Repository) -> list[str]:
    """The test files of a package that is named by its import path, or by one of its files."""
    folders = {posixpath.dirname(named)} if named and repository.has(named) else set()
    for manifest in repository.named("go.mod"):
        if (module := _GO_MODULE.search(repository.text(manifest))) and f"{named}/".startswith(f"{module[1]}/"):
            folders.add(f"{posixpath.dirname(manifest)}{(named or '').removeprefix(module[1])}".strip("/"))
    return [path for path in repository.files if path.endswith("_test.go") and posixpath.dirname(path) in folders]


def _cargo_target(inside: str, folder: str, repository: Repository) -> tuple[str, ...]:
    """Nothing where the file does not tell, or the manifest may give its target another name."""
    if named := _INTEGRATION_TEST.fullmatch(inside):
        return () if "[[test]]" in repository.text(posixpath.join(folder, "Cargo.toml")) else ("--test", named[1])
    if inside == "src/main.rs" or inside.startswith("src/bin/"):
        return ("--bins",)
    is_library = inside.startswith("src/") and not repository.has(posixpath.join(folder, "src/main.rs"))
    return ("--lib",) if is_library or inside == "src/lib.rs" else ()


def _cmake_builds(repository: Repository) -> set[Path]:
    """Git ignores them, so they are looked for on the disk, beside the outermost projects."""
    lists = sorted(repository.named("CMakeLists.txt"), key=lambda path: path.count("/"))[:_MOST_CMAKE_PROJECTS]
    folders = {repository.root, *((repository.root / path).parent for path in lists)} if lists else set()
    return {cache.parent for folder in folders for cache in _down_to(2, folder, "CMakeCache.txt")}


def _test_lists(build: Path, repository: Repository) -> Iterator[str]:
    for name in ("CTestTestfile.cmake", "*_tests.cmake"):
        yield from (path.relative_to(repository.root).as_posix() for path in _down_to(3, build, name))


def _down_to(depth: int, folder: Path, name: str) -> Iterator[Path]:
    for level in range(depth + 1):
        yield from islice(folder.glob("*/" * level + name), _MOST_FILES_SEARCHED)
