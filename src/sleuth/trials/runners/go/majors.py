"""A module's path ends in its major version, so an older commit knows the same package by another name."""

import re
from pathlib import Path

_MODULE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*+module[ \t]++"?([^\s"]++)', re.MULTILINE)
_MAJOR = r"[/.]v\d{1,9}"


def as_named_here(package: str, folder: Path) -> str:
    """Its import path in the module that holds this folder, as that module now lies on the disk."""
    for root in (folder, *folder.parents):
        try:
            declared = _MODULE.search((root / "go.mod").read_bytes())
        except OSError:
            continue
        if declared is None:
            break
        module = declared[1].decode(errors="replace")
        stem = re.sub(rf"{_MAJOR}$", "", module)
        found = re.fullmatch(rf"{re.escape(stem)}({_MAJOR})?(/.+)?", package)
        # It may be a folder that is called like a version.
        is_a_folder = found is not None and (found[1] or "").startswith("/") and (root / found[1][1:]).is_dir()
        return module + (found[2] or "") if found and not is_a_folder else package
    return package
