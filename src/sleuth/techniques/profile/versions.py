"""The good version and the current one, each in a scratch tree, set up to do the same work."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from sleuth.codebase.git import git_text
from sleuth.codebase.kinds import FileKind, kind_of
from sleuth.errors import SleuthError
from sleuth.techniques.profile.project import Project
from sleuth.techniques.profile.samples import Samples
from sleuth.trials.lab import Lab
from sleuth.trials.recipe import Recipe
from sleuth.trials.scratch.store import Entry, Store
from sleuth.trials.scratch.tree import ScratchTree, Versions

_TEST_FILE = re.compile(r"(?:^|/)test_[^/]*$|[._-](?:test|spec)\.\w+$|(?:^|/)tests?\.py$|/__tests__/")


class Version:
    def __init__(self, versions: Versions, recipe: Recipe, name: str) -> None:
        self.name = name
        self.tree = ScratchTree(versions, recipe)
        self.project = Project(self.tree.site.repository)
        self._lab = versions.lab

    def show(self, tree: str, commit: str | None = None) -> None:
        if obstacle := self.tree.show(tree, commit):
            message = self._lab.shown(f"In a scratch tree of {self.name}, {obstacle}.")
            raise SleuthError("setup-failed", message, "Give a --setup that builds both versions, or another --good.")
        self.project = Project(self.tree.site.repository)

    def check_origin(self, samples: Samples) -> None:
        """The profile itself shows whose code ran. The checkout's would make both versions look the same."""
        checkout = Project(self._lab.repository)
        frames = (*samples.calls, *(frame for thread in samples.threads for stack in thread.stacks for frame in stack))
        for file in {*samples.traced, *(frame.file for frame in frames)}:
            path = None if "-packages" in file or self.project.path_of(file) else checkout.path_of(file)
            if path and checkout.repository.has(path):
                raise SleuthError(
                    "checkout-leaks",
                    f"The command ran {self._lab.shown(path)} from your checkout, not from the version under test.",
                    "Make it find the project by a relative path or an ordinary import.",
                )


def commit_named(name: str, lab: Lab) -> str:
    found = None
    if name and name.isprintable():
        found = git_text(lab.repository.root, "rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")
    if not found:
        remedy = "Give a commit, tag or branch. In a shallow clone, run git fetch --unshallow --tags first."
        raise SleuthError("unknown-ref", f"--good names '{lab.shown(name)[:80]}', which is no commit here.", remedy)
    return found


def workload(store: Store, good: str, recipe: Recipe, cwd: Path) -> tuple[dict[str, Entry], dict[str, Entry]]:
    """What the good version borrows: the files that it lacks to run the command, and the tests that have changed.

    Without the latter, a test that was added since would look like a regression in all that it calls.
    """
    before, now = store.entries(good), store.entries(store.snapshot)
    named = set(_named(recipe, cwd, store.top))
    differing = {path: entry for path, entry in now.items() if before.get(path) != entry}
    is_helper = {path: kind_of(path) in (FileKind.TEST, FileKind.EXAMPLE) for path in differing}
    lacking = {path: differing[path] for path in differing if path not in before and (path in named or is_helper[path])}
    tests = {path: differing[path] for path in differing if path in before and _TEST_FILE.search(path)}
    return lacking, tests


def _named(recipe: Recipe, cwd: Path, top: Path) -> Iterator[str]:
    for argument in recipe.command:
        for word in {argument, *re.split(r"""[\s;&|<>='"]+|::""", argument)}:
            for file in (Path(os.path.normpath(cwd / each)) for each in (word, word.replace(".", "/") + ".py")):
                if file.is_relative_to(top):
                    yield file.relative_to(top).as_posix()
