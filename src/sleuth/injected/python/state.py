"""Writes down the state that a test finds, so that it can be compared with the state in another run.

Like `describe`, it runs none of a value's code.
"""

from __future__ import annotations

import hashlib
import os
import sys
import threading
import time
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any, Iterator, Tuple

from .describe import describe, fields_of
from .journal import Journal
from .sources import is_project

MOST_ENTRIES, MOST_FILES, MOST_ITEMS = 60_000, 5_000, 200
DEEPEST = 3
_MOST_PARTS = 2_000
_RUNNER = frozenset("_pytest pytest pluggy _sleuth __main__ xdist execnet coverage".split())
_NOT_DATA = frozenset("__pycache__ node_modules venv site-packages".split())
_SCALARS = (type(None), bool, int, float, str, bytes)
_NAME, _NAMESPACE = (vars(type)[each].__get__ for each in ("__name__", "__dict__"))

Entry = Tuple[str, str, Any]
"""Its kind, its name and its value."""


class _Text(str):
    """Shown as it is."""


class Witness:
    def __init__(self, folder: str, root: str, imports: list[str]) -> None:
        self._journal, self._root, self._imports = Journal(folder, "state"), root, imports
        # Bound now, since a replaced one may be the very thing that leaked.
        self._getcwd, self._walk, self._stat = os.getcwd, os.walk, os.stat

    def write(self, item: Any) -> None:
        modules = sys.modules.copy()
        entries = self._taken(self._process(), self._fixtures(item), self._modules(modules), self._files())
        if self._journal.size:  # Only before the call, since an import may change what the fixtures do.
            for name in (each for each in self._imports if each not in modules):
                try:
                    __import__(name)
                except Exception:
                    continue
                modules[name] = sys.modules.get(name)  # type: ignore[assignment]
                entries += self._taken(self._modules({name: modules[name]}))
        own = [name for name, module in modules.items() if _is_own(name, module) and not _is_tests(name)]
        self._journal.add(entries=entries, modules=list(modules), own=own)

    def _taken(self, *sources: Iterator[Entry]) -> list[list[str]]:
        taken: list[list[str]] = []
        for source in sources:
            try:
                for kind, name, value in islice(source, MOST_ENTRIES):
                    taken.append([kind, name, _shown(value), _digest(value) if kind != "library" else ""])
            except Exception:  # As when another thread changes something meanwhile.
                continue
        return taken

    def _process(self) -> Iterator[Entry]:
        for name, value in dict(os.environ).items():
            if not name.startswith(("PYTEST_", "COVERAGE_", "_SLEUTH")):
                yield "environment", f"os.environ[{name!r}]", value
        for entry in sys.path:
            yield "path", f"sys.path entry {entry}", _Text("present")
        try:
            yield "process", "the working directory", self._getcwd()
        except OSError:
            yield "process", "the working directory", _Text("deleted")
        yield "process", "sys.getrecursionlimit()", sys.getrecursionlimit()
        yield "process", "time.tzname", time.tzname
        yield "process", "threading.active_count()", threading.active_count()
        yield "process", "sys.argv", sys.argv
        import decimal
        import locale
        import logging
        import socket

        yield "process", "locale.setlocale(LC_ALL)", locale.setlocale(locale.LC_ALL)
        yield "process", "socket.getdefaulttimeout()", socket.getdefaulttimeout()
        yield "process", "decimal.getcontext().prec", decimal.getcontext().prec
        yield "process", "decimal.getcontext().rounding", decimal.getcontext().rounding
        yield "process", "logging.disable", logging.root.manager.disable
        for name, logger in {"": logging.root, **logging.root.manager.loggerDict}.items():
            for field, usual in (("level", 0), ("propagate", True), ("disabled", False)):
                if getattr(logger, field, usual) != usual:
                    yield "process", f"logging.getLogger({name!r}).{field}", getattr(logger, field)

    def _fixtures(self, item: Any) -> Iterator[Entry]:
        definitions = item._fixtureinfo.name2fixturedefs
        for name, value in (item.funcargs or {}).items():
            definition = (definitions.get(name) or [None])[-1]
            if definition and definition.scope != "function" and not definition.func.__module__.startswith("_pytest"):
                yield from _parts("fixture", f"fixture {name}", value, 0)

    def _modules(self, modules: dict[str, Any]) -> Iterator[Entry]:
        for name, module in sorted(modules.items(), key=lambda pair: not _is_own(*pair)):
            if name.partition(".")[0] in _RUNNER:
                continue
            fields = fields_of(module)
            if _is_stand_in(name, module):
                yield "module", f"sys.modules[{name!r}]", _Text(f"a stand-in <{_NAME(type(module))}>")
                continue
            is_own = _is_own(name, module)
            for key, value in fields.items():
                if key.startswith(("__", "@")) or issubclass(type(value), ModuleType):
                    continue
                if is_own:
                    yield from _own(name, key, value)
                elif not key.startswith(("_", "last_")):
                    yield from _library(name, key, value)

    def _files(self) -> Iterator[Entry]:
        count = 0
        for folder, folders, files in self._walk(self._root):
            folders[:] = sorted(each for each in folders if each[0] != "." and each not in _NOT_DATA)
            for path in (folder + os.sep + name for name in sorted(files)):
                count += 1
                if count > MOST_FILES:
                    return
                try:
                    size = self._stat(path).st_size
                except OSError:
                    continue
                yield "file", "the file " + path[len(self._root) + 1 :].replace(os.sep, "/"), _Text(f"{size} bytes")


def _is_own(name: str, module: Any) -> bool:
    file = fields_of(module).get("__file__")
    return type(file) is str and is_project(file) and name.partition(".")[0] not in _RUNNER


def _is_stand_in(name: str, module: Any) -> bool:
    """Libraries make modules without an origin too: private ones, and parts of themselves."""
    if "Mock" in _NAME(type(module)):
        return True
    is_made_up = not issubclass(type(module), ModuleType) or fields_of(module).get("__spec__") is None
    return is_made_up and "." not in name and not name.startswith(("_", "cython_"))


def _is_tests(name: str) -> bool:
    last = name.rpartition(".")[2]
    return last.startswith("test") or last.endswith("_test") or last == "conftest"


def _own(module: str, key: str, value: Any) -> Iterator[Entry]:
    name = f"{module}.{key}"
    if not issubclass(type(value), type):
        yield from _parts("global", name, value, 0)
        return
    yield "global", name, value
    if _NAMESPACE(value).get("__module__") == module:
        for attribute, each in _NAMESPACE(value).items():
            if not attribute.startswith(("__", "_abc_")) and attribute != "pytestmark":
                yield from _parts("class-attribute", f"{name}.{attribute}", each, 1)


def _library(module: str, key: str, value: Any) -> Iterator[Entry]:
    """Only what a patch would change. A library's caches and counters differ whenever another test has run."""
    yield "library", f"{module}.{key}", _Text(_identity(value))
    if issubclass(type(value), type) and _NAMESPACE(value).get("__module__") == module:
        for attribute, each in _NAMESPACE(value).items():
            if attribute[0] != "_":
                yield "library", f"{module}.{key}.{attribute}", _Text(_identity(each))


def _parts(kind: str, name: str, value: Any, depth: int) -> Iterator[Entry]:
    """Dictionaries and the project's objects are taken apart, so that the very key or field is named."""
    own = type(value)
    if _NAME(own) == "_lru_cache_wrapper":
        yield kind, f"the cache of {name}", _Text(f"{own.cache_info(value).currsize} entries")
    elif _NAME(own) == "ContextVar" and own.__module__ == "_contextvars":
        yield kind, name, value.get(None)
    elif depth < DEEPEST and issubclass(own, dict) and dict.__len__(value) <= MOST_ITEMS:
        yield kind, name, _Text(f"<{_NAME(own)}>")
        for key, each in list(dict.items(value)):
            yield from _parts(kind, f"{name}[{describe(key)}]", each, depth + 1)
    elif depth < DEEPEST and _is_instance_of_own_class(value):
        yield kind, name, _Text(f"<{_NAME(own)}>")
        for key, each in fields_of(value).items():
            yield from _parts(kind, f"{name}.{key}", each, depth + 1)
    else:
        yield kind, name, value


def _is_instance_of_own_class(value: Any) -> bool:
    module = _NAMESPACE(type(value)).get("__module__")
    is_container = issubclass(type(value), (type, list, set, tuple, dict))
    return type(module) is str and not is_container and _is_own(module, sys.modules.get(module))


def _identity(value: Any) -> str:
    kind = type(value)
    if kind in (FunctionType, BuiltinFunctionType):
        return f"<function {value.__module__}.{value.__qualname__}>"
    if issubclass(kind, type):
        return f"<class {_NAMESPACE(value).get('__module__', 'builtins')}.{_NAME(value)}>"
    return describe(value) if kind in _SCALARS else f"<{_NAME(kind)}>"


def _shown(value: Any) -> str:
    if type(value) is _Text:
        return str(value)
    return _identity(value) if issubclass(type(value), (type, FunctionType, BuiltinFunctionType)) else describe(value)


def _digest(value: Any) -> str:
    """It sees further than the shown text, and does not depend on the order of a set."""
    left = [_MOST_PARTS]

    def outline(each: Any, depth: int) -> Any:
        kind = type(each)
        left[0] -= 1
        if kind in (str, bytes):
            return each
        if left[0] < 0 or depth > DEEPEST or kind in (*_SCALARS, _Text, MethodType):
            return _shown(each) if depth <= DEEPEST else _identity(each)
        for base in (set, frozenset):
            if issubclass(kind, base):
                return sorted(map(_shown, base.__iter__(each)))
        if issubclass(kind, dict):
            return dict.__len__(each), [outline(pair, depth + 1) for pair in islice(dict.items(each), _MOST_PARTS)]
        for sequence in (list, tuple, sys.modules["collections"].deque):
            if issubclass(kind, sequence):
                items = islice(sequence.__iter__(each), _MOST_PARTS)
                return sequence.__len__(each), [outline(item, depth + 1) for item in items]
        return outline(fields_of(each), depth) if _is_instance_of_own_class(each) else _shown(each)

    return hashlib.sha256(ascii(outline(value, 0)).encode()).hexdigest()[:16]
