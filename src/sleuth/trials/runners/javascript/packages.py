"""Finds an npm package as Node would."""

from pathlib import Path


def installed(folder: Path, name: str) -> Path | None:
    """The package's folder, for code in `folder`."""
    places = (each / "node_modules" / name for each in (folder, *folder.parents))
    return next((each for each in places if (each / "package.json").is_file()), None)
