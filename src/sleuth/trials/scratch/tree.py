"""A folder that shows one version of the project at a time, and runs the user's command on it."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.codebase.repository import Repository
from sleuth.errors import SleuthError
from sleuth.phrasing import listed
from sleuth.trials.bench import Bench
from sleuth.trials.lab import Lab
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners.contract import Site
from sleuth.trials.scratch.bytecode import Bytecode
from sleuth.trials.scratch.leftovers import NEVER_SOURCE, Leftovers, copy_the_rest, leftovers_in, link_dependencies
from sleuth.trials.scratch.redirection import Redirection
from sleuth.trials.scratch.store import SUBMODULE, Store
from sleuth.trials.trial import Trial
from sleuth.trials.workspace import remove


class Versions:
    """The user's history and uncommitted work, and what every scratch tree takes from their checkout."""

    def __init__(self, lab: Lab, *, needs_history: bool = True) -> None:
        self.lab = lab
        self.store = Store(lab.repository.root, lab.folder / "store", needs_history=needs_history)

    @cached_property
    def leftovers(self) -> Leftovers:
        found = leftovers_in(self.store.top, self.store.unversioned(), self.store.entries(self.store.snapshot))
        # Among tests, an object file may be an input.
        found.copied += [each for each in self.store.built if kind_of(each) is FileKind.TEST]
        return found

    def differences(self) -> Iterator[str]:
        """Sentences on how a scratch tree differs from the checkout, for when a command behaves otherwise there."""
        leftovers = self.leftovers
        if leftovers.outputs:
            yield f"A scratch tree lacks the build output in {listed(leftovers.outputs)}. --setup can build it."
        if leftovers.too_large:
            yield (
                f"A scratch tree lacks {listed(leftovers.too_large)}, which git does not track and which is large. "
                """To share it: --setup 'ln -s "$SLEUTH_CHECKOUT/NAME" NAME'"""
            )
        if leftovers.compiled:
            yield f"{listed(leftovers.compiled)} was copied as it is. If its source matters, rebuild it with --setup."


class ScratchTree:
    """`show` a version, then make trials on `bench`, and `check` each."""

    def __init__(self, versions: Versions, recipe: Recipe) -> None:
        self._lab, self._store, self._leftovers = versions.lab, versions.store, versions.leftovers
        own = Path(tempfile.mkdtemp(prefix="tree-", dir=self._lab.folder))
        # Some projects depend on their folder's name.
        self.top = own / (self._store.top.name or "project")
        self._leak_file = own / "leak.txt"
        self._bytecode = Bytecode(self.top, own / ".bytecode")
        kept = (*self._leftovers.linked, *self._leftovers.node_modules)
        self._redirection = Redirection(self._store.top, self.top, kept)
        self._recipe = self._redirection.recipe(recipe)
        self._store.create(self.top, self._store.top)
        user = self._lab.site
        self.site = Site(
            Repository(self.top / self._store.prefix),
            self.top / user.cwd.relative_to(self._store.top),
            self._redirection.variables(user, recipe.command, self._leak_file),
        )
        self._shown: tuple[str, str | None] | None = None
        self._obstacle: str | None = None

    @cached_property
    def bench(self) -> Bench:
        """Its runner is recognised from the version that is shown when it is first asked for."""
        return self._lab.bench(self._recipe, self.site)

    def show(self, tree: str, commit: str | None = None) -> str | None:
        """Leaves nothing of the version before, and runs --setup. Returns a clause if this one cannot be built.

        `tree` is the hash of a tree or a commit. `commit` is what git then calls HEAD; by default the user's.
        """
        if not self.shows(tree, commit):
            self._shown = None
            try:
                with self._bytecode.carried(self._store.entries(tree)):
                    obstacle = self._check_out(self.top, self._store.top, tree, commit or self._store.head)
            except SleuthError as error:  # A partial clone lacks the files of old commits.
                return f"it cannot be checked out ({error.message.rstrip('.')})"
            link_dependencies(self._leftovers, self._store.top, self.top)
            copy_the_rest(self._leftovers, self._store.top, self.top)
            self.site.cwd.mkdir(parents=True, exist_ok=True)
            self.site.repository.forget()
            self._obstacle, self._shown = obstacle or self._set_up(), (tree, commit)
        return self._obstacle

    def shows(self, tree: str, commit: str | None = None) -> bool:
        return self._shown == (tree, commit)

    def forget(self) -> None:
        """The next `show` starts afresh, even of the same version."""
        self._shown = None

    def drop(self, paths: Iterable[str]) -> None:
        """Takes these files out. They stay out until it is told to `forget`."""
        for file in (self.top / each for each in paths):
            # A folder on the way may be a link that leads out of the tree.
            if file.parent.resolve().is_relative_to(self.top):
                with contextlib.suppress(OSError):
                    file.unlink()

    def strays(self) -> set[bytes]:
        """How it differs from the version that it shows, caches aside."""
        changed = self._store.git("diff-files", "--name-only", "-z", cwd=self.top)
        skipped = (f"--exclude={name}" for name in NEVER_SOURCE)
        return set((changed + self._store.git("ls-files", "-z", "--others", *skipped, cwd=self.top)).split(b"\0"))

    def check(self, trial: Trial) -> None:
        """Refuses to go on if the trial ran any of the checkout's code, since its result would be another version's."""
        if leaked := next(self._leaks(trial), None):
            raise SleuthError(
                "checkout-leaks",
                f"The command ran {self._lab.shown(leaked)} from your checkout, not from the version under test.",
                "Make it find the project by a relative path or an ordinary import, and run Python without -I or -E.",
            )

    def as_in_checkout(self, text: str) -> str:
        """Text from a trial, with the paths that the user knows."""
        return text.replace(str(self.top), str(self._store.top))

    def _leaks(self, trial: Trial) -> Iterator[str]:
        files = self._leak_file.read_text("utf-8", "replace").split("\n") if self._leak_file.exists() else []
        top = self._store.top
        served = trial.record.served
        if os.fsencode(top) in trial.record.finished.output + (served.output if served else b""):
            with self._lab.lock:
                frames = [frame for each in trial.reading.failures for frame in each.all_frames()]
            files += [(frame.file or "").removeprefix("file://") for frame in frames]
        versioned = self._store.entries(self._store.snapshot) if files else {}
        for file in (Path(each) for each in files if Path(each).is_relative_to(top)):
            path = file.relative_to(top).as_posix()
            if path in versioned and kind_of(path) is not FileKind.VENDORED:
                yield self._store.in_project(path)

    def _check_out(self, folder: Path, model: Path, tree: str, commit: str) -> str | None:
        store = self._store
        store.git("read-tree", "--reset", "-u", tree, cwd=folder)
        (folder / ".git" / "HEAD").write_text(f"{commit}\n")
        # Cargo's own checks are sound within one folder, and a full build for each version would take long.
        spared = [*self._leftovers.linked, *self._leftovers.node_modules] if folder == self.top else []
        spared += ["target"] if (folder / "Cargo.toml").exists() else []
        patterns = ("--exclude=/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", each) for each in spared)
        store.git("clean", "-ffdxq", *patterns, cwd=folder)
        for path, entry in store.entries(tree).items() if store.submodules else ():
            if entry.mode == SUBMODULE and model / path in store.submodules:
                if store.ask("cat-file", "-e", entry.id) is None:
                    return f"the submodule {path} lacks its commit {entry.id[:9]}"
                if not (folder / path / ".git").exists():
                    remove(folder / path)
                    store.create(folder / path, model / path)
                if obstacle := self._check_out(folder / path, model / path, entry.id, entry.id):
                    return obstacle
        return None

    def _set_up(self) -> str | None:
        try:
            self.bench.set_up(None)
        except SleuthError as error:
            return self.as_in_checkout(error.message[0].lower() + error.message[1:].rstrip("."))
        return None
