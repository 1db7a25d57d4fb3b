"""Gives live functions the code of an edited file, where that is the same as having imported it."""

from __future__ import annotations
import __future__

import ast
import gc
import os
import sys
from importlib.util import decode_source
from types import CodeType, FrameType, FunctionType
from typing import Any, Iterator, List, Tuple, Union

_Key = Tuple[str, str, int]
_Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
Swaps = List[Tuple[FunctionType, CodeType]]

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_KINDS = 0x20 | 0x80 | 0x200  # A generator, a coroutine, or both. Decorators ask which.


class Swapper:
    """`watch` the imports, `settle`, then ask for `swaps`."""

    def __init__(self) -> None:
        self._ran: set[_Key] = set()
        self._live: dict[_Key, list[FunctionType]] = {}
        self._parsed: dict[str, tuple[list[str], ast.Module]] = {}
        self._real: dict[str, str] = {}

    def watch(self) -> None:
        note = self._ran.add

        def on_call(frame: FrameType, event: str, argument: Any) -> None:
            code = frame.f_code
            note((code.co_filename, code.co_name, code.co_firstlineno))

        self._on_call = on_call
        sys.settrace(on_call)
        if "threading" in sys.modules:
            sys.modules["threading"].settrace(on_call)

    def settle(self) -> bool:
        """False if something else took over the tracing, so that what has run is not known."""
        is_whole = sys.gettrace() is self._on_call
        sys.settrace(None)
        if "threading" in sys.modules:
            sys.modules["threading"].settrace(None)
        # Before 3.11, a module's code may begin at its first statement.
        self._ran = {(self._path(file), name, 1 if name == "<module>" else line) for file, name, line in self._ran}
        for each in gc.get_objects():
            if type(each) is FunctionType:
                code = each.__code__
                self._live.setdefault((self._path(code.co_filename), code.co_name, code.co_firstlineno), []).append(
                    each
                )
        return is_whole

    def swaps(self, path: str, old: bytes, new: bytes) -> Swaps | None:
        """None unless the edit lies within the body of one function, which has not run yet."""
        if (path, "<module>", 1) not in self._ran:
            return None
        warnings = sys.modules["warnings"]
        try:
            with warnings.catch_warnings():
                # Whether it would stop an import depends on the runner's settings.
                warnings.simplefilter("error", SyntaxWarning)
                return self._swaps(path, old, decode_source(new).split("\n"))
        except (SyntaxError, ValueError, RecursionError, Warning):
            return None

    def _swaps(self, path: str, old: bytes, after: list[str]) -> Swaps | None:
        if path not in self._parsed:
            with sys.modules["warnings"].catch_warnings():
                sys.modules["warnings"].simplefilter("ignore")
                self._parsed[path] = decode_source(old).split("\n"), ast.parse(old)
        before, module = self._parsed[path]
        same_start = _shared(before, after)
        same_end = _shared(before[same_start:][::-1], after[same_start:][::-1])
        scopes = list(_scopes(module, same_start + 1, max(len(before) - same_end, same_start + 1)))
        functions = [each for each in scopes if isinstance(each, _FUNCTIONS)]
        if not functions or _key(path, functions[-1]) in self._ran or _key(path, functions[0]) not in self._live:
            return None
        # Only the outermost function is compiled again. The whole file would take longer than the test.
        outer = functions[0]
        edited = _parsed_alone(after, outer, len(after) - len(before))
        if edited is None or not _has_the_same_face(edited, functions[-1]):
            return None
        file = self._live[_key(path, outer)][0].__code__.co_filename
        codes = _compiled(edited, scopes[: scopes.index(outer)], module, file)
        found: Swaps = []
        for key in (_key(path, each) for each in functions):
            code = codes.get(key[1:])
            for live in self._live.get(key, ()):
                was = live.__code__
                if not code or code.co_freevars != was.co_freevars or (code.co_flags ^ was.co_flags) & _KINDS:
                    return None
                found.append((live, code))
        return found

    def _path(self, file: str) -> str:
        if file not in self._real:
            self._real[file] = os.path.realpath(file)
        return self._real[file]


def _shared(one: list[str], other: list[str]) -> int:
    return next((at for at, pair in enumerate(zip(one, other)) if pair[0] != pair[1]), min(len(one), len(other)))


def _first_line(function: _Function) -> int:
    return min(each.lineno for each in (function, *function.decorator_list))


def _key(path: str, function: _Function) -> _Key:
    return path, function.name, _first_line(function)


def _scopes(node: ast.AST, first: int, last: int) -> Iterator[ast.stmt]:
    """The classes and functions that hold these lines, outermost first."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr) or not getattr(child, "lineno", 0) <= first:
            continue
        if last <= (getattr(child, "end_lineno", None) or last):
            if isinstance(child, (*_FUNCTIONS, ast.ClassDef)):
                yield child
            yield from _scopes(child, first, last)


def _parsed_alone(lines: list[str], function: _Function, growth: int) -> _Function | None:
    """The function as it now is, at its own line numbers."""
    first, last = _first_line(function), (function.end_lineno or 0) + growth
    lead = "\n" * (first - 2) + "if 1:\n" if function.col_offset else "\n" * (first - 1)
    body: Any = ast.parse(lead + "\n".join(lines[first - 1 : last]) + "\n").body
    body = body[0].body if function.col_offset and len(body) == 1 else body
    is_one = len(body) == 1 and isinstance(body[0], _FUNCTIONS) and body[0].col_offset == function.col_offset
    return body[0] if is_one else None


def _has_the_same_face(edited: _Function, old: _Function) -> bool:
    """Whether all that its `def` statement evaluates is as before."""
    twins = (each for each in ast.walk(edited) if isinstance(each, _FUNCTIONS) and each.lineno == old.lineno)
    return any(_face(each) == _face(old) for each in twins)


def _face(function: _Function) -> list[object]:
    parts = (function.args, function.returns, *function.decorator_list)
    return [type(function), function.name, ast.get_docstring(function), *(ast.dump(each) for each in parts if each)]


def _compiled(
    function: _Function, classes: list[Any], module: ast.Module, file: str
) -> dict[tuple[str, int], CodeType]:
    """Within its classes, on which private names and `super()` depend."""
    node: Any = function
    for each in reversed(classes):
        shell: Any = ast.parse(f"class {each.name}: pass").body[0]
        shell.body, node = [node], shell
    futures = (each for each in module.body if isinstance(each, ast.ImportFrom) and each.module == "__future__")
    is_lazy = any(alias.name == "annotations" for each in futures for alias in each.names)
    flags = __future__.annotations.compiler_flag if is_lazy else 0
    codes = [compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)]
    for code in codes:
        codes.extend(each for each in code.co_consts if isinstance(each, CodeType))
    return {(code.co_name, code.co_firstlineno): code for code in codes}
