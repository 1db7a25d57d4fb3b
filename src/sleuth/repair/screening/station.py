"""A scratch tree in which one edit after another is tried."""

from collections.abc import Sequence

from sleuth.errors import SleuthError
from sleuth.injected.python.screening.keeping import Keeper
from sleuth.repair.proposal import Edit, contents
from sleuth.repair.trees import tree_with
from sleuth.trials.daemon import control
from sleuth.trials.daemon.home import Home
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.tree import ScratchTree, Versions
from sleuth.trials.workspace import remove

IDLE_SECONDS = 60
"""After this, a warm process that nobody stopped ends by itself."""


class Station:
    def __init__(self, versions: Versions, recipe: Recipe) -> None:
        self._versions, self._recipe = versions, recipe
        self.tree = ScratchTree(versions, recipe)
        self._keeper: Keeper | None = None
        self._is_warm = False
        self._can_warm = not (recipe.setup or recipe.reset or recipe.serve)

    def file(self, path: str) -> str:
        return str(self.tree.top / self._versions.store.from_project(path))

    def clear(self) -> None:
        """Makes it the working tree again, whatever ran in it."""
        if self._keeper and self._keeper.restore():
            return
        self.cool()
        if self._keeper:
            remove(self.tree.top.parent)
            self.tree = ScratchTree(self._versions, self._recipe)
        if obstacle := self._show(self._versions.store.snapshot):
            message = f"Edits cannot be tried in a copy of the project, since {obstacle}."
            raise SleuthError("setup-failed", message, "Make --setup work in a fresh clone.")
        top = self.tree.top
        self._keeper = Keeper(str(top), [str(top / "target")] if (top / "Cargo.toml").exists() else [])

    def put(self, edits: Sequence[Edit]) -> bool:
        """False if that version cannot be built."""
        if not self._recipe.setup:
            self.clear()
            keeper = self._keeper
            files = {self.file(path): text for path, text in contents(edits, self._versions.lab.repository).items()}
            if keeper and all(text is not None and keeper.holds(file) for file, text in files.items()):
                for file, text in files.items():
                    keeper.put(file, text or b"")
                return True
        self._keeper = None
        self.cool()
        return self._show(tree_with(self._versions, edits)) is None

    def warm(self) -> None:
        """Keeps Vitest loaded for this tree, until `cool`. Runs of single tests find it by themselves."""
        if self._can_warm and self.tree.bench.runner.name == "vitest":
            self.clear()
            if not Home.of(self.tree.site.repository.root).is_occupied():
                self._is_warm = True
                try:
                    control.start(self.tree.site, IDLE_SECONDS)
                except SleuthError:
                    self._can_warm = False

    def cool(self) -> None:
        if self._is_warm:
            self._is_warm = False
            control.stop(self.tree.site.repository.root)

    def _show(self, version: str) -> str | None:
        self.tree.forget()
        return self.tree.show(version)
