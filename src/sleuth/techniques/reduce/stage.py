"""Where a candidate is put and the command is run on it. The command is never given the original."""

import contextlib
import os
import shutil
import tempfile
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from sleuth.codebase.repository import Repository
from sleuth.codebase.root import is_checkout
from sleuth.errors import SleuthError
from sleuth.phrasing import listed
from sleuth.techniques.reduce import mirror
from sleuth.techniques.reduce.files import Original
from sleuth.techniques.reduce.template import Template
from sleuth.trials.lab import Lab
from sleuth.trials.recipe import Recipe
from sleuth.trials.runners import runner_for
from sleuth.trials.runners.contract import Site
from sleuth.trials.scratch.redirection import Redirection
from sleuth.trials.scratch.store import Store
from sleuth.trials.workspace import remove


class Setting:
    """What the stages of one reduction share."""

    def __init__(self, lab: Lab, recipe: Recipe, original: Original) -> None:
        self.lab, self.recipe, self.original = lab, recipe, original
        self.template = Template(recipe.command, lab.site.cwd, original.is_at)

    @cached_property
    def survey(self) -> mirror.Survey:
        return mirror.survey(self.lab.repository.root, self.original.path, self.lab.folder)

    @cached_property
    def moves(self) -> bool:
        """Whether the command runs in a copy of the project. Data that is passed by its path needs none."""
        if not self.original.path.is_relative_to(self.lab.repository.root):
            return False
        if not self.template.takes_path:
            return True
        if not self.original.is_code:
            return False
        return not self.survey.too_large or runner_for(self.recipe.command, self.lab.site).repeatable

    @cached_property
    def store(self) -> Store | None:
        with contextlib.suppress(SleuthError):
            if is_checkout(self.lab.repository.root):
                return Store(self.lab.repository.root, Path(tempfile.mkdtemp(dir=self.lab.folder)))
        return None


class Stage:
    """Holds one candidate at a time, under the original's name."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        lab, file = setting.lab, setting.original.path
        root = lab.repository.root if file.is_relative_to(lab.repository.root) else file.parent
        self.root = root
        self.top = Path(tempfile.mkdtemp(prefix="stage-", dir=lab.folder)) / (root.name or "project")
        """What stands for `root` here."""
        self.path = self.top / file.relative_to(root)
        self._content = b""
        recipe, site = self._in_a_copy() if setting.moves else self._beside()
        self.bench = lab.bench(recipe, site, None if setting.template.takes_path else self._stdin)
        self._known: set[str] | None = None
        self.put(setting.original.content)
        self.bench.set_up(None)
        self._known = {each.name for each in self.path.parent.iterdir()}

    def put(self, content: bytes | None) -> None:
        """None leaves no file. The run before may have changed, moved or compiled the last one."""
        folder, stem = self.path.parent, self.path.name.partition(".")[0]
        folder.mkdir(parents=True, exist_ok=True)
        for each in folder.iterdir() if self._known is not None else ():
            is_derived = not self._setting.moves or (stem and each.name.startswith(stem))
            if is_derived and each.name not in (self._known or ()):
                remove(each)
        # Python takes a file of the same size and second for unchanged.
        for each in (folder / "__pycache__").glob("*.pyc"):
            if each.name.startswith(f"{stem}."):
                remove(each)
        remove(self.path)
        self._content = content or b""
        if content is not None:
            self.path.write_bytes(content)
            self.path.chmod(self._setting.original.mode)

    def _stdin(self) -> bytes:
        return self._content

    def _recipe(self, stays: Path | None) -> Recipe:
        recipe, template, path = self._setting.recipe, self._setting.template, str(self.path)
        setup, reset, serve = (template.line(each, path) for each in (recipe.setup, recipe.reset, recipe.serve))
        return replace(recipe, command=template.filled(path, stays), setup=setup, reset=reset, serve=serve)

    def _beside(self) -> tuple[Recipe, Site]:
        lab = self._setting.lab
        mirror.copy_neighbours(self._setting.original.path, self.root, self.top, lab.folder)
        env = {name: value for name, value in lab.site.env.items() if name != "PYTHONPYCACHEPREFIX"}
        return self._recipe(None), replace(lab.site, env=env)

    def _in_a_copy(self) -> tuple[Recipe, Site]:
        setting, lab = self._setting, self._setting.lab
        found = setting.survey
        mirror.copy_project(found, self.root, self.top)
        self._copy_what_is_named()
        if store := setting.store:
            store.create(self.top, self.root)
            (self.top / ".git" / "HEAD").write_text(f"{store.head}\n")
            store.git("read-tree", store.head, cwd=self.top)
        if found.too_large:
            names = listed([each.as_posix() for each in found.too_large])
            lab.notes.append(f"The project is too large to copy whole: {names} was linked, or left out if it is built.")
        kept = (*found.dependencies.linked, *found.dependencies.node_modules)
        redirection = Redirection(self.root, self.top, kept)
        cwd = self.top / lab.site.cwd.relative_to(self.root)
        cwd.mkdir(parents=True, exist_ok=True)
        env = redirection.variables(lab.site, setting.recipe.command, self.top.parent / "leak.txt")
        return redirection.recipe(self._recipe(setting.original.path)), Site(Repository(self.top), cwd, env)

    def _copy_what_is_named(self) -> None:
        """The program itself may lie in a build folder that was too large."""
        for path in (Path(os.path.normpath(each)) for each in self._setting.template.paths()):
            with contextlib.suppress(OSError, ValueError):
                copy = self.top / path.relative_to(self.root)
                if path.is_file() and not copy.exists() and copy != self.path:
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(path, copy)
