"""The difference of two versions as a patch that a person can read and `git apply` takes."""

import os
import re

from sleuth.codebase.encoding import with_line_feeds
from sleuth.trials.scratch.store import SUBMODULE, Store
from sleuth.trials.scratch.tree import Versions

_OPTIONS = ("-r", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color")


def diff_between(versions: Versions, old: str, new: str, most_chars: int | None = None) -> str:
    """Redacted and inert, but with its line ends. Paths are from the project's root."""
    store = versions.store
    relative = () if store.prefix == "." else (f"--relative={store.prefix}",)
    command = ("-c", "core.quotePath=false", "diff-tree", *_OPTIONS, *relative)
    patch = store.git(*command, old, new)
    if re.search(rb"\r[^\n]", patch):
        patch = store.git(*command, *by_lines(store, old, new))
    lines = [line for line in patch.decode(errors="replace").split("\n") if not line.startswith("index ")]
    text = "\n".join(lines)
    if most_chars is not None and len(text) > most_chars:
        kept = text[:most_chars].rpartition("\n")[0]
        text = f"{kept}\n… and {text.count(chr(10), len(kept)) - 1:,} more lines\n"
    shown = versions.lab.shown(text).split("\n")
    raw = text.split("\n")
    return "\n".join(map(_applicable, raw, shown) if len(shown) == len(raw) else shown)


def by_lines(store: Store, old: str, new: str) -> tuple[str, str]:
    """The versions with line feeds in the CR-only files that differ. To git, each of those is one line."""
    paths = os.fsdecode(store.git("diff-tree", "-r", "--name-only", "-z", old, new)).split("\0")
    return _with_line_feeds(store, old, paths), _with_line_feeds(store, new, paths)


def _with_line_feeds(store: Store, version: str, paths: list[str]) -> str:
    files = store.entries(version)
    entries = {path: files[path] for path in paths if path in files and files[path].mode != SUBMODULE}
    fed = {path: store.write(with_line_feeds(path, store.read(each)), each.mode) for path, each in entries.items()}
    return store.edited(version, fed)


def _applicable(raw: str, shown: str) -> str:
    """With the line's byte order mark, page break and carriage return, which hide nothing and which git compares."""
    rest = raw[1:].lstrip("\ufeff\f")
    return shown[:1] + raw[1 : len(raw) - len(rest)] + shown[1:] + "\r" * raw.endswith("\r")
