"""Commands that run just one failed test. They are only suggested; the input's names stay words within them."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass

from sleuth.codebase.repository import Repository
from sleuth.failure.model import Failure, Kind, Phase
from sleuth.triage.shell import as_path, command

REPEATS = 20

_NESTING = re.compile(r" [›>] ")
_PYTHON_TEST = re.compile(r"(?:^|/)test_\w+\.py$|_test\.py$")
_DOTTED = re.compile(r"[A-Za-z_][\w$]*(?:\.[A-Za-z_][\w$]*)*")


@dataclass(frozen=True, slots=True)
class Rerun:
    """Shell lines, from the repository's root."""

    once: str
    closer_look: str
    """It reruns the test's file under `sleuth run`; where that is done or would add nothing, the test verbosely."""
    repeated: str
    profiled: str | None


@dataclass(frozen=True, slots=True)
class _Words:
    words: tuple[str, ...]
    folder: str = ""
    verbose: tuple[str, ...] = ()
    measured: tuple[str, ...] = ()
    """The test with its neighbours, where `sleuth run` collects their coverage."""


def rerun_of(failure: Failure, repository: Repository, *, was_run: bool) -> Rerun | None:
    """None where the runner is not known, or the input does not say enough."""
    build = _RUNNERS.get(failure.format)
    found = build(failure, repository) if build and failure.kind is Kind.TEST else None
    once = found and _line(found.folder, found.words)
    if not found or not once:
        return None
    closer = ("sleuth", "run", "--", *found.measured) if found.measured and not was_run else found.words + found.verbose
    is_python = found.words[:2] == ("python", "-m")
    return Rerun(
        once=once,
        closer_look=_line(found.folder, closer) or once,
        repeated=_line(found.folder, ("sleuth", "run", "--repeat", str(REPEATS), "--", *found.words)) or once,
        profiled=_line(found.folder, ("python", "-m", "cProfile", "-s", "cumulative", *found.words[1:]))
        if is_python
        else None,
    )


def whole_suite(repository: Repository) -> str | None:
    """The command that runs all the tests, where the project's files leave little doubt."""
    if repository.has("go.mod"):
        return "go test ./..."
    if repository.has("Cargo.toml"):
        return "cargo test"
    if re.search(r'"test"\s{0,4}:', repository.text("package.json")):
        return "npm test"
    return "python -m pytest" if any(map(_PYTHON_TEST.search, repository.files)) else None


def _line(folder: str, words: tuple[str, ...]) -> str | None:
    line, move = command(*words), command("cd", as_path(folder))
    return line if not folder or not line else move and f"{move} && {line}"


def _file(failure: Failure, repository: Repository) -> str | None:
    return failure.test_file if failure.test_file and repository.has(failure.test_file) else None


def _within(path: str, manifest: str, repository: Repository) -> tuple[str, str]:
    """The nearest folder above `path` that holds the manifest, and the path from there."""
    folder = posixpath.dirname(path)
    while folder and not repository.has(f"{folder}/{manifest}"):
        folder = posixpath.dirname(folder)
    return folder, as_path(path.removeprefix(f"{folder}/"))


def _literal(text: str) -> str:
    return re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", text)


def _pytest(failure: Failure, repository: Repository) -> _Words | None:
    path = _file(failure, repository)
    _, separator, inside = (failure.test or "").partition("::")
    if not path:
        return None
    pytest = ("python", "-m", "pytest")
    words = (*pytest, as_path(path) + separator + inside)
    return _Words(words, verbose=("-vv", "--showlocals"), measured=(*pytest, as_path(path)))


def _unittest(failure: Failure, repository: Repository) -> _Words | None:
    named = _DOTTED.match(failure.test or "")
    path = _file(failure, repository) or next((each.path for each in reversed(failure.frames) if each.path), None)
    if not named or not path or not path.endswith(".py"):
        return None
    module = path.removesuffix(".py").replace("/", ".")
    # Discovery names a module from its start folder, so the name is rebuilt from the file.
    _, found, inside = f".{named.group()}.".rpartition(f".{module.rpartition('.')[2]}.")
    target = f"{module}.{inside}".rstrip(".") if found else module
    return (
        _Words(
            ("python", "-m", "unittest", target),
            verbose=("-v", "--locals"),
            measured=("python", "-m", "unittest", module),
        )
        if _DOTTED.fullmatch(target)
        else None
    )


def _node(*runner: str, option: str, verbose: tuple[str, ...] = ()) -> Callable[[Failure, Repository], _Words | None]:
    def build(failure: Failure, repository: Repository) -> _Words | None:
        if not (path := _file(failure, repository)):
            return None
        folder, inside = _within(path, "package.json", repository)
        titles = [title for title in _NESTING.split(failure.test or "") if title]
        by_name = titles and failure.phase in (None, Phase.CALL) and not path.endswith(titles[-1])
        name = (f"{option}={_literal(titles[-1])}$",) if by_name else ()
        words = (*runner, *name, inside) if runner[0] == "node" else ("npx", "--no-install", *runner, inside, *name)
        measured = ("npx", "--no-install", *runner, inside) if runner[0] in ("jest", "vitest") else ()
        return _Words(words, folder, verbose, measured)

    return build


def _go(failure: Failure, repository: Repository) -> _Words | None:
    paths = (_file(failure, repository), *(frame.path for frame in reversed(failure.frames)))
    path = next((path for path in paths if path and path.endswith("_test.go")), None)
    if not path or not failure.test:
        return None
    folder, inside = _within(path, "go.mod", repository)
    name = "/".join(f"^{_literal(part)}$" for part in failure.test.split("/"))
    words = ("go", "test", f"./{posixpath.dirname(inside)}".rstrip("/"), "-run", name, "-count=1")
    return _Words(words, folder, verbose=("-v",), measured=words[:3])


def _cargo(failure: Failure, repository: Repository) -> _Words | None:
    path = next((frame.path for frame in reversed(failure.frames) if frame.path), None)
    if not path or not re.fullmatch(r"\w[\w:]*", failure.test or ""):
        return None
    folder, _ = _within(path, "Cargo.toml", repository)
    return _Words(("cargo", "test", "--", "--exact", failure.test or ""), folder, verbose=("--nocapture",))


def _rspec(failure: Failure, repository: Repository) -> _Words | None:
    path = _file(failure, repository)
    name = (f"--example={failure.test}",) if failure.test and failure.phase is not Phase.COLLECTION else ()
    return _Words((*_bundled(repository), "rspec", as_path(path), *name), verbose=("--backtrace",)) if path else None


def _minitest(failure: Failure, repository: Repository) -> _Words | None:
    path = _file(failure, repository)
    if not path or not failure.test:
        return None
    words = (*_bundled(repository), "ruby", "-Ilib", "-Itest", as_path(path), f"--name={failure.test}")
    return _Words(words, verbose=("--verbose",))


def _bundled(repository: Repository) -> tuple[str, ...]:
    return ("bundle", "exec") if repository.has("Gemfile") else ()


def _phpunit(failure: Failure, repository: Repository) -> _Words | None:
    path = _file(failure, repository)
    method = re.search(r"::(\w+)", failure.test or "")
    program = "vendor/bin/phpunit" if (repository.root / "vendor/bin/phpunit").is_file() else "phpunit"
    return _Words((program, f"--filter=::{method[1]}\\b", as_path(path))) if path and method else None


_RUNNERS: dict[str, Callable[[Failure, Repository], _Words | None]] = {
    "pytest": _pytest,
    "unittest": _unittest,
    "jest": _node("jest", option="--testNamePattern", verbose=("--verbose",)),
    "vitest": _node("vitest", "run", option="--testNamePattern", verbose=("--reporter=verbose",)),
    "mocha": _node("mocha", option="--grep", verbose=("--full-trace",)),
    "playwright": _node("playwright", "test", option="--grep"),
    "node-test": _node("node", "--test", option="--test-name-pattern"),
    "go-test": _go,
    "go-test-json": _go,
    "cargo-test": _cargo,
    "rspec": _rspec,
    "minitest": _minitest,
    "phpunit": _phpunit,
}
