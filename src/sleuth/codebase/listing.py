"""Which files a project holds: git's answer where there is one, else a walk that honours `.gitignore`."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from sleuth.codebase.git import git
from sleuth.errors import SleuthError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_WALKED_FILES = 200_000

_INSTALLED = frozenset({"node_modules", "__pycache__", "site-packages", "dist-packages"})
_NEVER_WALKED = _INSTALLED | {".git", ".hg", ".svn", ".sleuth", ".tox", ".nox", ".cache", ".mypy_cache", ".ruff_cache"}
_OF_A_PLAN = (re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*+\[hypotheses\.", re.M), re.compile(rb"^[ \t]*+mechanism\b", re.M))
_PLAN_BYTES = 256 * 1024


def is_plan(folder: Path, path: str) -> bool:
    """Whether it is the plan of a case. Until it is committed, that is no part of the project."""
    try:
        if not path.endswith(".toml") or not (folder / path).is_file():
            return False
        with (folder / path).open("rb") as file:
            content = file.read(_PLAN_BYTES)
    except OSError:
        return False
    return all(each.search(content) for each in _OF_A_PLAN)


def list_files(root: Path) -> set[str]:
    """Paths relative to `root`. Installed dependencies are left out even where nothing ignores them."""
    files = _listed_by_git(root)
    # Git lists nothing for a folder that an enclosing repository ignores, yet the user asked for it.
    if not files:
        files = set(islice(_walk(root, "", []), MAX_WALKED_FILES + 1))
        if len(files) > MAX_WALKED_FILES:
            raise SleuthError(
                "repo-too-large",
                f"'{root}' is not a git repository and holds over {MAX_WALKED_FILES:,} files.",
                "Give --repo the project's root folder.",
            )
    return files


def _listed_by_git(root: Path) -> set[str]:
    skipped = (f"--exclude={name}/" for name in sorted(_INSTALLED))
    output = git(root, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard", *skipped)
    rows = filter(None, os.fsdecode(output or b"").split("\0"))
    files = {row[2:] for row in rows if not (row[0] == "?" and is_plan(root, row[2:]))}
    # Git shows a nested repository as its folder, and a submodule as a file.
    nested = {path for path in files if path.endswith("/")}
    if ".gitmodules" in files:
        nested |= {path for path in files if "." not in path.rpartition("/")[2] and (root / path / ".git").exists()}
    for folder in nested:
        if not (root / folder).is_symlink():
            files |= {f"{folder.rstrip('/')}/{path}" for path in _listed_by_git(root / folder)}
    return files - nested


def _walk(folder: Path, prefix: str, rules: "list[tuple[str, GitIgnoreSpec]]") -> Iterator[str]:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    if prefix and any(entry.name == "pyvenv.cfg" for entry in entries):
        return
    rules = rules + [(prefix, _read_rules(entry)) for entry in entries if entry.name == ".gitignore"]
    for entry in entries:
        path = prefix + entry.name
        if entry.is_dir(follow_symlinks=False):
            if entry.name not in _NEVER_WALKED and not _ignored(path + "/", rules):
                yield from _walk(Path(entry.path), path + "/", rules)
        elif not _ignored(path, rules) and not is_plan(folder, entry.name):
            yield path


def _read_rules(entry: os.DirEntry[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        text = Path(entry.path).read_text("utf-8-sig", "replace") if entry.is_file(follow_symlinks=False) else ""
        return GitIgnoreSpec.from_lines(text.splitlines())
    except (OSError, ValueError):
        return GitIgnoreSpec.from_lines([])


def _ignored(path: str, rules: "list[tuple[str, GitIgnoreSpec]]") -> bool:
    for prefix, spec in reversed(rules):
        verdict = spec.check_file(path.removeprefix(prefix)).include
        if verdict is not None:
            return verdict
    return False
