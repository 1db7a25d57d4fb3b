"""The folder under diagnosis, and the only way to read a file of it."""

import codecs
import contextlib
import os
import posixpath
import stat
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from sleuth.codebase.encoding import declared_codec, with_line_feeds
from sleuth.codebase.listing import list_files
from sleuth.codebase.root import default_root, root_of

MAX_FILE_BYTES = 2 * 1024**2


class Repository:
    """A project's files, with or without git. Paths are relative to `root`, with `/`."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._lines: dict[str, tuple[str, ...]] = {}

    @classmethod
    def open(cls, folder: str | os.PathLike[str] | None = None) -> "Repository":
        """The repository at `folder`; by default the enclosing git repository, else the current folder."""
        return cls(root_of(folder))

    def option(self, folder: str | None = None) -> tuple[str, ...]:
        """The words that give this repository to a Sleuth command, typed in that folder of it or in the current one.

        None are needed where it is the default.
        """
        default = root_of(None) if folder is None else default_root(self.root / folder)
        return () if default == self.root else ("--repo", str(self.root))

    def here(self) -> str:
        """The folder in which Sleuth runs a command: the current one if that is in the repository, else the root."""
        with contextlib.suppress(OSError, ValueError):
            return "/".join(Path.cwd().resolve().relative_to(self.root).parts)
        return ""

    def way_to(self, folder: str) -> str:
        """As the user would type it in the current folder: absolute from outside, and empty for no way at all."""
        target = self.root / folder
        with contextlib.suppress(OSError, ValueError):
            here = Path.cwd().resolve()
            way = posixpath.relpath(f"/{folder}", f"/{here.relative_to(self.root).as_posix()}")
            # A shell's `cd ..` goes back along the link by which it came.
            came = os.environ.get("PWD", "")
            is_linked = way.startswith("..") and came and Path(came).resolve() == here
            if not is_linked or Path(os.path.normpath(Path(came, way))).resolve() == target.resolve():
                return "" if way == "." else way
        return str(target)

    @cached_property
    def files(self) -> tuple[str, ...]:
        """Every file that is tracked or not ignored, sorted. A tracked file may be missing from the disk."""
        return tuple(sorted(list_files(self.root)))

    def forget(self) -> None:
        """Drops what was read, after the files have changed."""
        self._lines.clear()
        for name in ("files", "_by_name"):
            vars(self).pop(name, None)

    def named(self, name: str) -> list[str]:
        """The files whose last component is `name`."""
        return self._by_name.get(name, [])

    def has(self, path: str) -> bool:
        return path in self.named(path.rpartition("/")[2])

    def read_bytes(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
        """A regular file's content. None if it is missing, too large, or outside the root once links are followed."""
        try:
            real = (self.root / path).resolve()
            if not real.is_relative_to(self.root) or ".git" in real.relative_to(self.root).parts:
                return None
            status = real.stat()
            return real.read_bytes() if stat.S_ISREG(status.st_mode) and status.st_size <= limit else None
        except (OSError, ValueError, RuntimeError):
            return None

    def text(self, path: str) -> str:
        return "\n".join(self.lines(path))

    def lines(self, path: str) -> tuple[str, ...]:
        """A text file's lines, numbered as compilers number them. Empty if it is binary or cannot be read."""
        if path not in self._lines:
            text = decode_source(self.read_bytes(path) or b"", path)
            self._lines[path] = tuple(text.removesuffix("\n").split("\n")) if text else ()
        return self._lines[path]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self.files:
            by_name[path.rpartition("/")[2]].append(path)
        return dict(by_name)


def decode_source(content: bytes, path: str = "") -> str:
    """A source file as text with `\\n` line ends, whatever its encoding. Empty if it is binary.

    With its `path`, the rules of its language count too: a declared encoding, and CR-only line ends.
    """
    content = with_line_feeds(path, content)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = content.decode("utf-16", errors="replace")
    elif b"\0" in content[:8192]:
        return ""
    else:
        try:
            text = content.decode(declared_codec(path, content) or "utf-8-sig")
        except UnicodeDecodeError:
            text = content.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n")
