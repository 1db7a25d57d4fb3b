"""Adds the probes whenever a probed file is compiled, and notices when one runs without them.

Imports, pytest, runpy and coverage.py all call `compile`. Their caches for a probed file go to the trial's folder.
"""

from __future__ import annotations

import ast
import builtins
import os
import sys
from os.path import basename, realpath
from types import CodeType
from typing import Any

from .looking import Looker
from .placing import HOOK, place, spots
from .stream import notice

_compile = compile
_importing: Any = sys.modules["_frozen_importlib_external"]
_FUTURES = 0x1FE0000


def _as_seen_here(path: str) -> str:
    """In an ASCII locale, this process has other characters than Sleuth for the same bytes of a name."""
    return os.fsdecode(path.encode("utf-8", "surrogateescape")) if sys.getfilesystemencoding() == "ascii" else path


class Loader:
    def __init__(self, plan: dict[str, Any], looker: Looker) -> None:
        self._plan, self._looker = plan, looker
        self._files = {_as_seen_here(each["path"]): each for each in plan["files"] if each["language"] == "Python"}
        self._names = {_as_seen_here(name) for each in self._files.values() for name in each["names"]}
        self._knows_pytest = False

    def install(self) -> None:
        usual = _importing.cache_from_source

        def cache_from_source(path: Any, *more: Any, **options: Any) -> Any:
            found, file = usual(path, *more, **options), self.file_at(path)
            return os.path.join(self._cache(file), basename(found)) if file and not _is_precompiling() else found

        _importing.cache_from_source = cache_from_source
        vars(builtins)["compile"] = self.compile

    def file_at(self, path: Any) -> dict[str, Any] | None:
        name = os.fsdecode(path) if isinstance(path, (str, bytes, os.PathLike)) else ""
        return self._files.get(realpath(name)) if basename(name) in self._names else None

    def compile(
        self, source: Any, filename: Any, mode: str, flags: int = 0, dont_inherit: bool = False, *more: Any, **rest: Any
    ) -> Any:
        try:
            if not dont_inherit:
                flags |= sys._getframe(1).f_code.co_flags & _FUTURES
            file = self.file_at(filename) if mode == "exec" and not flags & ast.PyCF_ONLY_AST else None
            if file and not _is_precompiling():
                if not isinstance(source, ast.AST):
                    source = _compile(source, filename, mode, flags | ast.PyCF_ONLY_AST, True)
                self._add_probes(source, file)
            return _compile(source, filename, mode, flags, True, *more, **rest)
        except BaseException as error:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            raise

    def about_to_run(self, code: Any) -> None:
        if not self._knows_pytest:
            self._move_pytests_cache()
        if not isinstance(code, CodeType) or basename(code.co_filename) not in self._names:
            return
        if file := self.file_at(code.co_filename):
            notice(self._plan, "loaded" if _is_probed(code) else "bypassed", file=file["path"])
            if self._looker.stream is None:
                self._looker.begin()
        else:
            path = os.path.abspath(code.co_filename)
            roots = [os.path.abspath(each) for each in sys.path if isinstance(each, str)]
            modules = [path[len(root) + 1 :].replace(os.sep, "/") for root in roots if path.startswith(root + os.sep)]
            notice(self._plan, "namesake", file=realpath(path), modules=modules)

    def keep_hook_for_finalizers(self) -> None:
        """Python restores its builtins before the last `__del__` methods run."""
        for module in list(sys.modules.values()):
            if type(module) is type(sys) and self.file_at(vars(module).get("__file__")):
                vars(module)[HOOK] = self._looker

    def _add_probes(self, tree: ast.AST, file: dict[str, Any]) -> None:
        found = spots(tree)
        for number in file["probes"]:
            probe = self._plan["probes"][number]
            if probe["line"] not in found:
                notice(self._plan, "unplaced", probe=number, why="no statement starts on that line")
                continue
            try:
                place(found[probe["line"]], number, probe["expressions"])
            except SyntaxError as error:
                version = "{}.{}".format(*sys.version_info)
                notice(self._plan, "unplaced", probe=number, why=f"Python {version} cannot read it: {error.msg}")

    def _move_pytests_cache(self) -> None:
        rewrite = getattr(sys.modules.get("_pytest.assertion.rewrite"), "__dict__", {})
        if usual := rewrite.get("get_cache_dir"):
            self._knows_pytest = True

            def get_cache_dir(path: Any) -> Any:
                file = self.file_at(path)
                return type(path)(self._cache(file)) if file else usual(path)

            rewrite["get_cache_dir"] = get_cache_dir

    def _cache(self, file: dict[str, Any]) -> str:
        return os.path.join(self._plan["folder"], f"cache-{file['probes'][0]}")


def _is_probed(code: CodeType) -> bool:
    return HOOK in code.co_names or any(_is_probed(each) for each in code.co_consts if isinstance(each, CodeType))


def _is_precompiling() -> bool:
    """What `py_compile` and `compileall` write outlives the trial."""
    frame: Any = sys._getframe(1)
    for _ in range(5):
        if frame and basename(frame.f_code.co_filename) in ("py_compile.py", "compileall.py"):
            return True
        frame = frame and frame.f_back
    return False
