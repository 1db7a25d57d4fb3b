"""The `.sleuth/` folder at a repository's root, which holds what Sleuth keeps and never shows in git's status."""

import hashlib
import os
import tempfile
from pathlib import Path

from sleuth.errors import SleuthError

NAME = ".sleuth"


def cache_home() -> Path:
    if chosen := os.environ.get("SLEUTH_CACHE_DIR"):
        return Path(os.path.expanduser(chosen)).absolute()  # noqa: PTH111 - Path's version raises for an unknown user
    from platformdirs import user_cache_path

    return user_cache_path("sleuth", appauthor=False)


def homes_of(root: Path) -> tuple[Path, Path]:
    """Where to look for what was kept. Nothing is created."""
    return root / NAME, cache_home() / "homes" / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def home_of(root: Path, *inner: str) -> Path:
    """A folder that exists and can be written: `inner` within `.sleuth/`.

    Where the checkout is read-only, or holds a link in that place, it is this repository's folder in the user's cache.
    """
    cause = "a link stands in its place"
    for home in homes_of(root):
        # A clone may bring links of its own, and writing through one would change files elsewhere.
        if any(home.joinpath(*inner[:depth]).is_symlink() for depth in range(len(inner) + 1)):
            continue
        try:
            return _prepared(home, home.joinpath(*inner))
        except OSError as error:
            cause = error.strerror or str(error)
    raise SleuthError(
        "no-home",
        f"Neither {NAME}/ in the repository nor the cache folder can be written: {cause}.",
        "Set SLEUTH_CACHE_DIR to a folder that can.",
    )


def _prepared(home: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    if not os.path.lexists(home / ".gitignore"):
        (home / ".gitignore").write_text("*\n")
    tempfile.TemporaryFile(dir=folder).close()
    return folder
