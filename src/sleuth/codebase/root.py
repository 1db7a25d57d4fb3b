"""Which folder is the project. It imports nothing else, since a query of the logs must start fast."""

import os
from pathlib import Path

from sleuth.errors import SleuthError

_CAUSES: dict[type, str] = {FileNotFoundError: "does not exist", NotADirectoryError: "is not a folder"}


def is_checkout(folder: Path) -> bool:
    """As for git, an empty `.git` folder is none. Sandboxes leave such, even in the temporary folder."""
    return os.path.isfile(folder / ".git") or os.path.lexists(folder / ".git" / "HEAD")  # noqa: PTH113 - it never raises


def default_root(here: Path) -> Path:
    return next((above for above in (here, *here.parents) if is_checkout(above)), here).resolve()


def root_of(folder: str | os.PathLike[str] | None) -> Path:
    """By default the enclosing git repository, else the current folder."""
    if folder is None:
        return default_root(Path.cwd())
    try:
        os.scandir(os.path.expanduser(folder)).close()  # noqa: PTH111 - Path's version raises for an unknown user
    except (OSError, ValueError) as error:
        message = f"The repository '{os.fspath(folder)}' {_CAUSES.get(type(error), 'cannot be read')}."
        raise SleuthError("bad-repo", message, "Give --repo the project's root folder.") from None
    return Path(folder).expanduser().resolve()
