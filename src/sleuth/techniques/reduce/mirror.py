"""Private copies of the file's surroundings, so that a candidate finds its neighbours and harms none of them.

Unlike a scratch tree, a mirror needs no git and holds the build's output too: the version of the code never changes.
"""

import contextlib
import os
import shutil
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from sleuth.trials.scratch.leftovers import NEVER_SOURCE, Leftovers, is_environment, link_dependencies

MAX_FILES, MAX_BYTES = 20_000, 256 * 1024**2
_MOST_NEIGHBOURS, _NEIGHBOUR_BYTES = 500, 1024**2
_LINKED = frozenset("vendor bower_components Pods .bundle .yarn .pixi __pypackages__".split())
_LEFT_OUT = frozenset((*NEVER_SOURCE, ".git", ".hg", ".svn"))
_OUTPUTS = frozenset("build _build dist out target obj .next".split())


@dataclass(slots=True)
class Survey:
    """What a copy of the project holds, as paths from its root."""

    folders: list[Path] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    dependencies: Leftovers = field(default_factory=Leftovers)
    too_large: list[Path] = field(default_factory=list)
    room: int = MAX_BYTES


def survey(root: Path, file: Path, avoided: Path) -> Survey:
    """The nearest folders first and the build's output last, until there is no more room."""
    found = Survey()
    way = [each for each in file.parents if each.is_relative_to(root)] or [root]
    waiting, outputs = deque(way), deque[Path]()
    while waiting or outputs:
        folder = (waiting or outputs).popleft()
        if folder not in way and len(found.files) + len(found.folders) > MAX_FILES:
            found.too_large.append(folder.relative_to(root))
            continue
        found.folders.append(folder.relative_to(root))
        for each in _entries(folder):
            if each not in way and each not in (file, avoided) and _is_entered(each, root, found):
                (outputs if _is_output(each.relative_to(root)) else waiting).append(each)
    return found


def copy_project(found: Survey, root: Path, top: Path) -> None:
    for folder in found.folders:
        (top / folder).mkdir(parents=True, exist_ok=True)
    for path in found.files:
        with contextlib.suppress(OSError, RuntimeError):
            if (root / path).is_symlink():
                real = (root / path).resolve()
                (top / path).symlink_to(top / real.relative_to(root) if real.is_relative_to(root) else real)
            else:
                shutil.copy2(root / path, top / path)
    # A build of a candidate must never end up among the user's own.
    for path in (each for each in found.too_large if not _is_output(each)):
        (top / path).symlink_to(root / path)
    link_dependencies(found.dependencies, root, top)


def copy_neighbours(file: Path, root: Path, top: Path, avoided: Path) -> None:
    """The small files beside it are copied. The rest, and the folders above it up to `root`, are linked."""
    (top / file.parent.relative_to(root)).mkdir(parents=True)
    for folder in (each for each in file.parents if each.is_relative_to(root)):
        for number, each in enumerate(_entries(folder)[:MAX_FILES]):
            copy = top / each.relative_to(root)
            with contextlib.suppress(OSError):
                if each in (file, avoided) or each.name == "__pycache__" or copy.exists():
                    continue
                is_near = folder == file.parent and number < _MOST_NEIGHBOURS and each.is_file()
                if is_near and each.stat().st_size <= _NEIGHBOUR_BYTES:
                    shutil.copy2(each, copy)
                # A command may write what it derives from the file beside it, and would do so through a link.
                elif not (is_near and each.name.startswith(f"{file.name}.")):
                    copy.symlink_to(each)


def _is_entered(path: Path, root: Path, found: Survey) -> bool:
    """Files anything that is no ordinary folder in `found`."""
    inner = path.relative_to(root)
    with contextlib.suppress(OSError):
        if path.name == "node_modules":
            found.dependencies.node_modules.append(inner.as_posix())
        elif path.name in _LEFT_OUT:
            pass
        elif path.is_dir() and (path.name in _LINKED or is_environment(path)):
            found.dependencies.linked.append(inner.as_posix())
        elif path.is_symlink() or path.is_file():
            size = path.lstat().st_size
            fits = size <= found.room // 2 and len(found.files) < MAX_FILES
            (found.files if fits else found.too_large).append(inner)
            found.room -= size * fits
        else:
            return path.is_dir()
    return False


def _is_output(inner: Path) -> bool:
    return not _OUTPUTS.isdisjoint(inner.parts)


def _entries(folder: Path) -> list[Path]:
    try:
        return [folder / name for name in sorted(os.listdir(folder))]  # noqa: PTH208 - names sort faster than paths
    except OSError:
        return []
