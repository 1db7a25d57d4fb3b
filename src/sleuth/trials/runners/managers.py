"""What a command line of npm, pnpm or Yarn asks for, and of which packages."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from sleuth.codebase.repository import Repository

MANAGERS = ("npm", "pnpm", "yarn")

_FOLDER = {"npm": ("--prefix", "-C"), "pnpm": ("--dir", "-C"), "yarn": ("--cwd",)}
_MEMBER = {"npm": ("--workspace", "-w"), "pnpm": ("--filter", "-F"), "yarn": ("workspace",)}
_EVERY_MEMBER = {"npm": ("--workspaces", "-ws", "--ws"), "pnpm": ("--recursive", "-r"), "yarn": ("workspaces",)}
_WITH_A_VALUE = ("--loglevel", "--reporter", "--workspace-concurrency", "--package", "--jobs", "-j")
_HARMLESS = re.compile(
    r"-[sqyAptvi]++|foreach|--(?:silent|quiet|yes|no|no-install|offline|if-present|stream|parallel|all|(?:no-)?bail"
    r"|(?:no-)?color|aggregate-output|topological|verbose|interlaced)"
)
_CHANGES_WHAT_RUNS = ("--include-workspace-root", "--script-shell", "--call", "-c", "--help", "-h", "--version", "-v")
_RUN, _EXEC, _TEST = ("run", "run-script"), ("exec", "x"), ("test", "t", "tst")
_LISTED = re.compile(r"^[ \t]*+-[ \t]*+['\"]?([^'\"#\s]++)", re.MULTILINE)


@dataclass(slots=True)
class Request:
    verb: str | None = None
    """`run` or `exec`. Without one, pnpm and Yarn take the name for a script's, and else for a program's."""
    words: list[str] = field(default_factory=list)
    """The name of a script or a program, then its arguments."""
    folder: str = "."
    members: list[str] = field(default_factory=list)
    """Names, folders or patterns for the packages of a workspace."""


def request_of(manager: str, arguments: Sequence[str]) -> Request | None:
    """None if an option is not understood, since it may change what runs."""
    request, pending = Request(), list(arguments)
    # npm takes its own options from anywhere before `--`; the others only from before the name.
    while pending and (manager == "npm" or not request.words):
        word = pending.pop(0)
        option, joined, value = word.partition("=")
        if word == "--":
            break
        if option in (*_FOLDER[manager], *_MEMBER[manager], *_WITH_A_VALUE):
            value = value if joined or not pending else pending.pop(0)
            request.folder = value if option in _FOLDER[manager] else request.folder
            request.members += [value] * (option in _MEMBER[manager])
        elif word in _EVERY_MEMBER[manager]:
            request.members = request.members or ["*"]
        elif word.startswith("-") or word == "foreach":
            if option in _CHANGES_WHAT_RUNS or not (manager == "npm" or _HARMLESS.fullmatch(word)):
                return None
        elif request.verb or request.words:
            request.words.append(word)
        elif word in (*_RUN, *_EXEC):
            request.verb = "run" if word in _RUN else "exec"
        elif word in _TEST and manager != "yarn":
            request.verb, request.words = "run", ["test"]
        else:
            request.words.append(word)
    request.words += pending[1:] if manager == "yarn" and pending[:1] == ["--"] else pending
    return request if request.words and (request.verb or manager != "npm") else None


def packages_for(request: Request, cwd: Path, repository: Repository) -> list[Path]:
    """Where a choice is not by plain names or folders, every member that it could mean."""
    start = Path(os.path.normpath(cwd / request.folder))
    above = [each for each in (start, *start.parents) if (each / "package.json").is_file()]
    if not request.members:
        return above[:1]
    members = next(filter(None, (_members(each, repository) for each in above)), [])
    chosen = [
        [
            each
            for each in members
            if manifest(each).get("name") == wanted or each == Path(os.path.normpath(start / wanted))
        ]
        for wanted in request.members
        if wanted != "*" or len(request.members) == 1
    ]
    return sorted({each for found in chosen for each in found or members})


def manifest(package: Path) -> dict[str, Any]:
    try:
        content = json.loads((package / "package.json").read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}


def scripts_of(package: Path) -> dict[str, str]:
    scripts = manifest(package).get("scripts")
    return {name: text for name, text in scripts.items() if isinstance(text, str)} if isinstance(scripts, dict) else {}


def _members(root: Path, repository: Repository) -> list[Path]:
    declared = manifest(root).get("workspaces")
    declared = declared.get("packages") if isinstance(declared, dict) else declared
    patterns = [str(each) for each in declared] if isinstance(declared, list) else []
    if (listed := root / "pnpm-workspace.yaml").is_file():
        patterns += _LISTED.findall(listed.read_text(errors="replace"))
    globs = [each.removeprefix("./").rstrip("/") for each in patterns]
    packages = ((repository.root / path).parent for path in repository.named("package.json"))
    inside = (each for each in packages if each != root and each.is_relative_to(root))
    return [each for each in inside if any(_matches(each.relative_to(root).as_posix(), glob) for glob in globs)]


def _matches(path: str, glob: str) -> bool:
    return fnmatchcase(path, glob) and ("**" in glob or path.count("/") == glob.count("/"))
