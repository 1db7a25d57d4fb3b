"""The version of the project that edits would give."""

from collections.abc import Iterable

from sleuth.repair.proposal import Edit, contents
from sleuth.trials.scratch.store import FILE, Entry
from sleuth.trials.scratch.tree import Versions


def tree_with(versions: Versions, edits: Iterable[Edit]) -> str:
    """The hash of the working tree with these edits made."""
    store = versions.store
    files = store.entries(store.snapshot)
    changes: dict[str, Entry | None] = {}
    for path, content in contents(edits, versions.lab.repository).items():
        name = store.from_project(path)
        changes[name] = None if content is None else store.write(content, files[name].mode if name in files else FILE)
    return store.edited(store.snapshot, changes)
