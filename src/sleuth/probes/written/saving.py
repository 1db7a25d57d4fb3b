"""Replaces several files, all or none."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sleuth.errors import SleuthError


def replace_all(root: Path, edits: Mapping[str, tuple[bytes, bytes]]) -> None:
    """Each path's content goes from the first of its pair to the second. A kill leaves every file whole."""
    drafts: dict[str, Path] = {}
    path = ""
    try:
        for path, (_, new) in edits.items():
            drafts[path] = _draft(root / path, new)
        for path, (old, _) in edits.items():
            if (root / path).read_bytes() != old:
                raise SleuthError(
                    "file-changed", f"{path} changed while it was read.", "Nothing is edited. Run it again."
                )
        for path, draft in drafts.items():
            draft.replace(root / path)
    except BaseException as error:
        for each, draft in drafts.items():
            with suppress(OSError):
                if draft.exists():
                    draft.unlink()
                else:
                    _draft(root / each, edits[each][0]).replace(root / each)
        if isinstance(error, OSError):
            remedy = "Nothing is edited. Make it and its folder writable, and run it again."
            raise SleuthError("not-writable", f"{path} cannot be replaced: {error.strerror}.", remedy) from None
        raise


def _draft(file: Path, content: bytes) -> Path:
    descriptor, name = tempfile.mkstemp(dir=file.parent, prefix=".sleuth-")
    try:
        with os.fdopen(descriptor, "wb") as draft:
            draft.write(content)
            draft.flush()
            os.fsync(descriptor)
        with suppress(OSError, AttributeError):
            os.chown(name, file.stat().st_uid, file.stat().st_gid)
        shutil.copymode(file, name)
    except BaseException:
        Path(name).unlink()
        raise
    return Path(name)
