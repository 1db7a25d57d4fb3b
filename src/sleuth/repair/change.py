"""A change that is said to be a fix, as the two versions of its files."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from sleuth.codebase.repository import MAX_FILE_BYTES, decode_source
from sleuth.techniques.bisect.pieces import Difference, Piece
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.store import SUBMODULE, Entry, Store


@dataclass(frozen=True)
class Change:
    """Its paths are the store's: relative to the top of the checkout. Its text is not redacted."""

    store: Store
    old: str
    new: str
    """Each is the hash of a commit or a tree."""
    recipe: Recipe
    folder: str
    """Where the command runs."""

    @cached_property
    def difference(self) -> Difference:
        return Difference(self.store, self.old, self.new)

    @property
    def pieces(self) -> list[Piece]:
        return self.difference.pieces

    @cached_property
    def old_files(self) -> Mapping[str, Entry]:
        return self.store.entries(self.old)

    @cached_property
    def new_files(self) -> Mapping[str, Entry]:
        return self.store.entries(self.new)

    def before(self, path: str) -> str | None:
        """Any file's text, changed or not. None if it is absent, and empty if it is binary or very large."""
        return self._text(path, self.old_files.get(path))

    def after(self, path: str) -> str | None:
        return self._text(path, self.new_files.get(path))

    def _text(self, path: str, entry: Entry | None) -> str | None:
        if entry is not None and (path, entry) not in self._texts:
            content = b"" if entry.mode == SUBMODULE else self.store.read(entry)
            self._texts[path, entry] = decode_source(content, path) if len(content) <= MAX_FILE_BYTES else ""
        return None if entry is None else self._texts[path, entry]

    @cached_property
    def _texts(self) -> dict[tuple[str, Entry], str]:
        return {}
