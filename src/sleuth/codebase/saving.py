"""Writes files by way of drafts, so that neither a kill nor a second process exposes half of one."""

import os
import stat
import tempfile
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from pathlib import Path

from sleuth.errors import SleuthError

DRAFT_SUFFIX = ".partial"


def replace_file(file: Path, content: bytes, *, mode: int | None = None, is_disposable: bool = False) -> None:
    """Without `mode`, it keeps the file's owner and permissions. A disposable file keeps none, and is not synced."""
    draft = _draft(file, content, mode, is_disposable)
    try:
        draft.replace(file)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def replace_all(root: Path, edits: Mapping[str, tuple[bytes | None, bytes | None]]) -> None:
    """All or none: each path's content goes from the first of its pair to the second, where None is no file."""
    drafts: dict[str, Path] = {}
    done: list[str] = []
    path = ""
    try:
        for path, (_, new) in edits.items():
            if new is not None:
                drafts[path] = _draft(root / path, new)
        for path, (old, _) in edits.items():
            if ((root / path).read_bytes() if os.path.lexists(root / path) else None) != old:
                raise SleuthError(
                    "file-changed", f"{path} changed while it was read.", "Nothing is edited. Run it again."
                )
        for path in edits:
            done.append(path)
            _put(root / path, drafts.get(path))
    except BaseException as error:
        # A draft that is still there has replaced nothing.
        for each in [each for each in done if each not in drafts or not drafts[each].exists()]:
            with suppress(OSError):
                old = edits[each][0]
                _put(root / each, None if old is None else _draft(root / each, old))
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        if isinstance(error, OSError):
            remedy = "Nothing is edited. Make it and its folder writable, and run it again."
            raise SleuthError("not-writable", f"{path} cannot be replaced: {error.strerror}.", remedy) from None
        raise


def _put(file: Path, draft: Path | None) -> None:
    if draft is None:
        file.unlink()
    else:
        draft.replace(file)


def _draft(file: Path, content: bytes, mode: int | None = None, is_disposable: bool = False) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=file.parent, prefix=".sleuth-", suffix=DRAFT_SUFFIX)
    try:
        with os.fdopen(descriptor, "wb") as draft:
            draft.write(content)
            if not is_disposable:
                draft.flush()
                os.fsync(descriptor)
        if mode is None and not is_disposable and file.exists():
            status = file.stat()
            mode = stat.S_IMODE(status.st_mode)
            with suppress(OSError, AttributeError):
                os.chown(name, status.st_uid, status.st_gid)
        # Some shared and mounted folders refuse it.
        with suppress(PermissionError) if is_disposable else nullcontext():
            Path(name).chmod(file.parent.stat().st_mode & 0o666 if mode is None else mode)
    except BaseException:
        Path(name).unlink()
        raise
    return Path(name)
