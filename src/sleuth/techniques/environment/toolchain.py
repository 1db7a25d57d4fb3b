"""The runtimes and packages that the project would use. Packages are read from the disk, and none is imported."""

import contextlib
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sleuth import process
from sleuth.codebase.repository import Repository
from sleuth.trials.runners.managers import manifest
from sleuth.trials.scratch.leftovers import is_environment

_SECONDS = 10
_VERSION = re.compile(r"(?<![\d.])\d{1,4}(?:\.\d{1,5}){1,2}")
_RUNTIMES = {
    "node": ("package.json", "--version"),
    "go": ("go.mod", "version"),
    "rustc": ("Cargo.toml", "--version"),
    "java": ("pom.xml build.gradle build.gradle.kts", "-version"),
    "ruby": ("Gemfile Rakefile", "--version"),
    "php": ("composer.json", "--version"),
}
"""Each with the files that show that a project uses it. Asking them all would take a second."""
_NO_DOWNLOADS = {"GOTOOLCHAIN": "local", "RUSTUP_AUTO_INSTALL": "0", "COREPACK_ENABLE_NETWORK": "0"}
_ASK_PYTHON = "import sys; print(sys.version.split()[0], *sys.path[1:], sep=chr(10))"
_DISTRIBUTION = re.compile(r"([\w.]+)-([\w.+!]+?)(?:-py[\d.]+)?\.(?:dist|egg)-info")
_LOCKED = {
    "go": ("go.mod", r"^(?:require |\t)([\w./~-]++) v(\S++)"),
    "cargo": ("Cargo.lock", r'^name = "([^"]++)"\nversion = "([^"]++)"'),
    "gem": ("Gemfile.lock", r"^ {4}([\w.-]++) \(([^)\n]++)\)"),
    "composer": ("composer.lock", r'"name": "([^"]++)",\s++"version": "([^"]++)"'),
}

Found = tuple[dict[str, str], dict[str, str]]


def toolchain(repository: Repository, cwd: Path, env: Mapping[str, str]) -> Found:
    """Runtimes and packages. `cwd` is a folder of the repository."""
    folders = [each for each in (cwd, *cwd.parents) if each.is_relative_to(repository.root)]
    env = {**env, **_NO_DOWNLOADS, "PATH": _without_own(env, repository.root)}
    near = [*folders, *_subfolders(repository.root)]
    used = [name for name, (files, _) in _RUNTIMES.items() if any(_has(each, files) for each in near)]
    with ThreadPoolExecutor(4) as pool:
        answers = {name: pool.submit(_ask, name, _RUNTIMES[name][1], cwd=cwd, env=env) for name in used}
        runtimes, packages = _python(folders, env)
        for folder in reversed(near):
            packages |= {**dict(_node_packages(folder)), **dict(_locked(repository, folder))}
        runtimes |= {name: found[0] for name, each in answers.items() if (found := _VERSION.search(each.result()))}
    return runtimes, dict(sorted(packages.items()))


def normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _is_own(folder: Path) -> bool:
    return sys.prefix != sys.base_prefix and os.path.realpath(folder) == os.path.realpath(sys.prefix)


def _without_own(env: Mapping[str, str], root: Path) -> str:
    """uvx and the like put Sleuth's environment on the path. It is the project's if it is activated, or lies there."""
    is_shared = _is_own(Path(env.get("VIRTUAL_ENV", os.devnull))) or Path(sys.prefix).is_relative_to(root)
    entries = env.get("PATH", os.defpath).split(os.pathsep)
    return os.pathsep.join(each for each in entries if is_shared or not _is_own(Path(each).parent))


def _python(folders: list[Path], env: Mapping[str, str]) -> Found:
    active = [Path(env["VIRTUAL_ENV"])] if env.get("VIRTUAL_ENV") else []
    local = [folder / name for folder in folders for name in (".venv", "venv", "env")]
    chosen = next(
        filter(is_environment, sorted((*active, *local), key=lambda each: each in active and _is_own(each))), None
    )
    version, paths = _described(chosen) if chosen else ("", [])
    if not version:
        name = "python" if shutil.which("python", path=env["PATH"]) else "python3"
        version, *printed = _ask(name, "-c", _ASK_PYTHON, cwd=folders[0], env=env).splitlines() or [""]
        paths = paths or [Path(each) for each in printed]
    packages: dict[str, str] = {}
    for name in (name for path in paths for name in _names(path)):
        if found := _DISTRIBUTION.fullmatch(name):
            packages.setdefault(f"python:{normalized(found[1])}", found[2])
    return {"python": version} if _VERSION.match(version) else {}, packages


def _described(environment: Path) -> tuple[str, list[Path]]:
    """An environment in the project is not started, only read."""
    paths = [*environment.glob("lib/py*/site-packages"), environment / "Lib" / "site-packages"]
    with contextlib.suppress(OSError):
        settings = (environment / "pyvenv.cfg").read_text("utf-8", "replace")
        if found := re.search(r"^version(?:_info)? ?= ?(\d+\.\d+(?:\.\d+)?)", settings, re.MULTILINE):
            return found[1], paths
    return "", paths


def _ask(name: str, *arguments: str, cwd: Path, env: Mapping[str, str]) -> str:
    with contextlib.suppress(OSError):
        if program := shutil.which(name, path=env["PATH"]):
            done = process.run([program, *arguments], cwd=cwd, env=env, timeout=_SECONDS)
            return (done.stdout or done.stderr).decode(errors="replace") if done.status == 0 else ""
    return ""


def _node_packages(folder: Path) -> Iterator[tuple[str, str]]:
    modules = folder / "node_modules"
    for name in _names(modules):
        for package in [f"{name}/{each}" for each in _names(modules / name)] if name.startswith("@") else [name]:
            if isinstance(version := manifest(modules / package).get("version"), str):
                yield f"npm:{package}", version


def _locked(repository: Repository, folder: Path) -> Iterator[tuple[str, str]]:
    for ecosystem, (file, pattern) in _LOCKED.items():
        versions: dict[str, list[str]] = {}
        text = repository.text((folder / file).relative_to(repository.root).as_posix())
        for name, version in re.findall(pattern, text, re.MULTILINE):
            versions.setdefault(name, []).append(version)
        yield from ((f"{ecosystem}:{name}", ", ".join(each)) for name, each in versions.items())


def _subfolders(root: Path) -> list[Path]:
    """A project may keep its parts in folders such as `frontend`."""
    names = (name for name in _names(root)[:200] if not name.startswith(".") and name != "node_modules")
    return [root / name for name in names if os.path.isdir(root / name)]  # noqa: PTH112 - Path's raises


def _has(folder: Path, files: str) -> bool:
    return any(os.path.isfile(folder / name) for name in files.split())  # noqa: PTH113 - Path's raises


def _names(folder: Path) -> list[str]:
    try:
        return sorted(each.name for each in folder.iterdir())
    except (OSError, ValueError):
        return []
