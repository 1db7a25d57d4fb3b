"""Makes a locale available to the C library without installing it."""

import contextlib
import functools
import shutil
import tempfile
from pathlib import Path

from sleuth import process
from sleuth.codebase.home import cache_home

_SECONDS = 60


def locale_variables(name: str) -> dict[str, str] | None:
    """What a process needs to find the locale. None if it is not installed and cannot be built."""
    if name == "C" or _plain(name) in _installed():
        return {}
    # In the cache, so that the command which is given to the user still works afterwards.
    folder = cache_home() / "locales"
    if not (folder / name / "LC_CTYPE").is_file():
        with contextlib.suppress(OSError):
            _build(name, folder)
    return {"LOCPATH": str(folder)} if (folder / name / "LC_CTYPE").is_file() else None


def _build(name: str, folder: Path) -> None:
    if shutil.which("localedef") is None:
        return
    folder.mkdir(parents=True, exist_ok=True)
    source, _, encoding = name.partition(".")
    with tempfile.TemporaryDirectory(prefix="partial-", dir=folder) as partial:
        built = Path(partial, name)
        done = process.run(["localedef", "-i", source, "-f", encoding, str(built)], cwd=folder, timeout=_SECONDS)
        if done.status == 0:
            built.rename(folder / name)


@functools.cache
def _installed() -> frozenset[str]:
    try:
        listed = process.run(["locale", "-a"], cwd=Path(tempfile.gettempdir()), timeout=_SECONDS).stdout
    except OSError:
        return frozenset()
    return frozenset(map(_plain, listed.decode(errors="replace").split()))


def _plain(name: str) -> str:
    return name.lower().replace("-", "")
