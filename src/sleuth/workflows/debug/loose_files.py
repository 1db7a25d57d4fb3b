"""The files whose content no commit gives: ignored, new or edited. A run may read any of them."""

import contextlib
import os
from pathlib import Path

from sleuth.codebase.git import git
from sleuth.trials.scratch.leftovers import leftovers_in


def stamps_of(root: Path) -> dict[str, tuple[int, int]]:
    """The size and time of each. Caches, logs, builds and installed packages are left out."""
    others = git(root, "ls-files", "-z", "--others", "--directory")
    edited = git(root, "diff-index", "--name-only", "--relative", "-z", "HEAD", "--") or b""
    listed = os.fsdecode(edited + others).split("\0") if others is not None else [each.name for each in root.iterdir()]
    own, stamps = _own_output(), {}
    for path in leftovers_in(root, filter(None, listed), ()).copied:
        with contextlib.suppress(OSError):
            found = (root / path).stat()
            if (found.st_dev, found.st_ino) not in own:
                stamps[path] = (found.st_size, found.st_mtime_ns)
    return stamps


def _own_output() -> set[tuple[int, int]]:
    with contextlib.suppress(OSError):
        return {(each.st_dev, each.st_ino) for each in map(os.fstat, (1, 2))}
    return set()
