"""Makes imports that would reach the user's checkout, or an installed copy of it, reach the scratch tree instead.

Editable installs come as paths, as import hooks and as trees of links, so this goes by where an import would end up.
It imports only what the interpreter has loaded already.
"""

from __future__ import annotations

import atexit
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any, Sequence

_machinery = sys.modules["_frozen_importlib_external"]
_INSTALLED = ("site-packages", "dist-packages")


def install() -> None:
    redirect = Redirect(*os.environ["_SLEUTH_REDIRECT"].split("\n"))
    sys.path[:] = [redirect.moved(each) or each for each in sys.path]
    sys.meta_path.insert(0, redirect)
    atexit.register(redirect.report_leaks)


class Redirect:
    def __init__(self, checkout: str, scratch: str, leak_file: str, kept: str, roots: str, packages: str) -> None:
        self._checkout, self._scratch, self._leak_file = checkout, scratch, leak_file
        own = os.path.dirname(os.path.realpath(__file__))
        self._kept = [*filter(None, kept.split(os.pathsep)), scratch, own]
        self._roots = roots.split(os.pathsep)
        self._packages = packages.split()
        self._real_folders: dict[str, str] = {}

    def moved(self, path: object) -> str | None:
        """The counterpart in the scratch tree of a path into the checkout's own code."""
        if not isinstance(path, str) or not os.path.isabs(path):
            return None
        real = self._real(path)
        if not _is_under(real, self._checkout) or any(_is_under(real, each) for each in self._kept):
            return None
        inner = real[len(self._checkout) :]
        return None if _is_installed(inner) else self._scratch + inner

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        spec = self._usual(name, path and [self.moved(each) or each for each in path], target)
        origin = spec.origin if spec and spec.has_location else None
        file = self.moved(origin)
        if file and os.path.isfile(file):
            found: ModuleSpec | None = _machinery.spec_from_file_location(name, file)
            return found
        is_own = name in self._packages and (spec is None or (origin is not None and self._is_a_copy(origin)))
        if not (file or is_own):
            return spec
        # An older version may keep its package elsewhere, or not have the module at all.
        found = None if path else _machinery.PathFinder.find_spec(name, self._roots)
        if (found and found.has_location) or spec is None:
            return found
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)

    def report_leaks(self) -> None:
        """What was loaded by its path never came past `find_spec`."""
        modules = (each for each in list(sys.modules.values()) if type(each) is type(sys))
        files = (vars(each).get("__file__") for each in modules)
        leaked = [self._real(each) for each in files if each and self.moved(each)]
        if leaked:
            with open(self._leak_file, "a", encoding="utf-8", errors="replace") as file:
                file.write("\n".join(leaked) + "\n")

    def _is_a_copy(self, file: str) -> bool:
        """Installed, or in another checkout, as when a linked worktree borrows the main one's environment."""
        homes = (self._scratch, os.path.dirname(os.path.realpath(os.__file__)))
        return _is_installed(file) or not any(_is_under(self._real(os.path.abspath(file)), each) for each in homes)

    def _usual(self, name: str, path: Sequence[str] | None, target: Any) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :] if self in sys.meta_path else ():
            if not hasattr(finder, "find_spec"):
                return None
            if spec := finder.find_spec(name, path, target):
                return spec
        return None

    def _real(self, path: str) -> str:
        if os.path.islink(path):
            return os.path.realpath(path)
        folder, name = os.path.split(os.path.normpath(path))
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        return os.path.join(self._real_folders[folder], name)


def _is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)


def _is_installed(path: str) -> bool:
    return any(each in _INSTALLED for each in path.split(os.sep))
