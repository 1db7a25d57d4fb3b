"""Tells the project's code from libraries, and a function's own lines from those of the functions inside it."""

from __future__ import annotations

import dis
import os
from types import CodeType

LIBRARIES = ("<", os.path.dirname(os.__file__) + os.sep, os.path.dirname(__file__) + os.sep)
_IS_FUNCTION = 1  # CO_OPTIMIZED, which a module's or a class's body lacks.

_own_lines: dict[int, tuple[CodeType, frozenset[int]]] = {}
"""By identity: equal functions of two files compare equal. Holding the code keeps its identity from being reused."""


def is_project(filename: str) -> bool:
    """By its name alone, since a test may have mocked the file system. Sleuth drops what is not the repository's."""
    return not filename.startswith(LIBRARIES) and "site-packages" not in filename and "dist-packages" not in filename


def is_function(code: CodeType) -> bool:
    return bool(code.co_flags & _IS_FUNCTION)


def own_lines(code: CodeType) -> frozenset[int]:
    """Without the lines of its `def`s: to define a function is not to run it."""
    if id(code) not in _own_lines:
        lines = _lines(code)
        for inner in code.co_consts:
            if isinstance(inner, CodeType) and not inner.co_name.startswith("<"):
                lines.difference_update(range(inner.co_firstlineno, max(_lines(inner), default=0) + 1))
        _own_lines[id(code)] = code, frozenset(lines)
    return _own_lines[id(code)][1]


def entry_line(code: CodeType) -> int:
    """The line that stands for a whole function. Its first may be a decorator's, far above it."""
    return max(own_lines(code), default=code.co_firstlineno)


def _lines(code: CodeType) -> set[int]:
    return {line for _, line in dis.findlinestarts(code) if line}
