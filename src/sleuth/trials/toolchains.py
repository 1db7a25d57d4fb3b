"""Whether the programs that a project's tests need are there. None of the project's own code or programs is run."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from sleuth import process
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository
from sleuth.trials.runners.javascript.packages import installed
from sleuth.trials.runners.managers import MANAGERS, manifest, scripts_of

_VERSION = re.compile(r"(?<!\d)\d{1,4}(?:\.\d{1,5}){1,2}")
_OLDEST = {"node": (20,), "python": (3, 8), "vitest": (1, 6), "jest": (29,)}
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "pnpm-workspace.yaml": "pnpm", "yarn.lock": "yarn", "package-lock.json": "npm"}
_PYTHON_SETTINGS = re.compile(r"pyproject\.toml|setup\.cfg|tox\.ini|[\w.-]{0,40}requirements[\w.-]{0,40}\.txt")
_PYTEST_VERSION = "from importlib.metadata import version; print(version('pytest'))"
_SECONDS = 20


class Health(StrEnum):
    OK = "ok"
    OPTIONAL = "optional"
    """Sleuth works without it, but does less or takes longer."""
    MISSING = "missing"


@dataclass(frozen=True, slots=True)
class Need:
    name: str
    health: Health
    detail: str
    command: tuple[str, ...] = ()
    """What supplies it, when run in `folder`."""
    folder: Path | None = None


def program(name: str, lacking: str, *arguments: str, health: Health = Health.MISSING) -> Need:
    """`lacking` says what to do if it is not there."""
    version = _version_from(name, *(arguments or ("--version",)))
    return _versioned(name, version) if version else Need(name, health, f"not found on the PATH, or broken; {lacking}")


def runners_of(repository: Repository) -> Iterator[Need]:
    """For each runner that the project seems to use."""
    yield from _python(repository)
    yield from _javascript(repository)
    if _own(repository, "go.mod"):
        yield program("go", "get it from go.dev/dl", "version")
    if _own(repository, "Cargo.toml"):
        yield program("cargo", "get it from rustup.rs")


def _own(repository: Repository, name: str) -> list[Path]:
    """The folders with such a file, less those of fixtures, examples and vendored code."""
    foreign = (FileKind.TEST, FileKind.EXAMPLE, FileKind.VENDORED)
    return [(repository.root / path).parent for path in repository.named(name) if kind_of(path) not in foreign]


def _version_from(name: str, *arguments: str) -> str | None:
    """Asked from an empty folder, since a project's files can name a toolchain to download or a module to import."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = process.run([shutil.which(name) or name, *arguments], cwd=Path(folder), timeout=_SECONDS)
        except OSError:
            return None
    found = _VERSION.search(done.stdout.decode(errors="replace")) if done.status == 0 else None
    return found[0] if found else None


def _versioned(name: str, version: str) -> Need:
    oldest = _OLDEST.get(name.rstrip("3"), ())
    if tuple(map(int, version.split("."))) < oldest:
        return Need(name, Health.OPTIONAL, f"{version}; Sleuth is made for {'.'.join(map(str, oldest))} or later")
    return Need(name, Health.OK, version)


def _python(repository: Repository) -> Iterator[Need]:
    settings = (path for path in repository.files if _PYTHON_SETTINGS.fullmatch(path))
    uses_pytest = any("pytest" in repository.text(path) for path in settings)
    uses_pytest = uses_pytest or bool(repository.named("conftest.py") or repository.named("pytest.ini"))
    tests = [path for path in repository.files if path.endswith(".py") and kind_of(path) is FileKind.TEST]
    if not (uses_pytest or tests):
        return
    python = "python" if shutil.which("python") else "python3"
    yield (interpreter := program(python, "get it from python.org"))
    if uses_pytest or not any("unittest" in repository.text(path) for path in tests[:20]):
        yield _pytest(repository.root, python if interpreter.health is not Health.MISSING else None)


def _pytest(root: Path, python: str | None) -> Need:
    if version := (python and _version_from(python, "-c", _PYTEST_VERSION)) or _version_from("pytest", "--version"):
        return _versioned("pytest", version)
    for name in (".venv", "venv"):
        programs = root / name / ("Scripts" if sys.platform == "win32" else "bin")
        if shutil.which("pytest", path=programs):
            activate = str((programs / "activate").relative_to(root))
            command: tuple[str, ...] = (activate,) if sys.platform == "win32" else (".", activate)
            return Need("pytest", Health.MISSING, f"it is in {name}, which is not activated", command, root)
    command = (python, "-m", "pip", "install", "pytest") if python else ()
    return Need("pytest", Health.MISSING, "not installed in the active environment", command)


def _javascript(repository: Repository) -> Iterator[Need]:
    packages = sorted(_own(repository, "package.json"), key=lambda folder: len(folder.parts))
    if packages:
        yield program("node", "get it from nodejs.org")
    for name in ("vitest", "jest"):
        needs = [_package(name, each, repository.root) for each in packages if _uses(each, name)]
        yield from {(each.health, each.detail, each.folder): each for each in needs}.values()


def _declares(package: Path, name: str) -> bool:
    groups = (manifest(package).get(group) for group in ("dependencies", "devDependencies"))
    return any(isinstance(group, dict) and name in group for group in groups)


def _uses(package: Path, name: str) -> bool:
    return _declares(package, name) or any(name in script.split() for script in scripts_of(package).values())


def _package(name: str, package: Path, root: Path) -> Need:
    above = [each for each in (package, *package.parents) if each.is_relative_to(root)]
    if folder := installed(package, name):
        found = _VERSION.search(str(manifest(folder).get("version")))
        return _versioned(name, found[0]) if found else Need(name, Health.OK, "installed")
    if any((each / ".pnp.cjs").is_file() for each in above):
        return Need(name, Health.OK, "left to Yarn's Plug'n'Play")
    if not any(_declares(each, name) for each in above):
        return program(name, "a script runs it, so add it to devDependencies")
    manager, top = next(filter(None, map(_manager_at, above)), ("npm", package))
    if not shutil.which(manager):
        return Need(name, Health.MISSING, f"not installed, and {manager}, which installs it, is not on the PATH")
    return Need(name, Health.MISSING, "not installed", (manager, "install"), top)


def _manager_at(folder: Path) -> tuple[str, Path] | None:
    """The package manager, if dependencies are installed from this folder."""
    declared = str(manifest(folder).get("packageManager")).partition("@")[0]
    locked = (manager for name, manager in _LOCK_FILES.items() if (folder / name).is_file())
    manager = declared if declared in MANAGERS else next(locked, "npm" if "workspaces" in manifest(folder) else None)
    return (manager, folder) if manager else None
