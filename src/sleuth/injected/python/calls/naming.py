"""How a test could import a function or a class. It reads dictionaries only, so none of the project's code runs."""

from __future__ import annotations

import os
import sys
from types import CodeType, FunctionType
from typing import Any, Iterator

_KINDS = {staticmethod: "function", classmethod: "classmethod", property: "property"}


def find(code: CodeType, space: dict[str, Any]) -> tuple[str, str, str, Any] | None:
    """Its module, its qualified name, its kind and the function. None for one that has no name outside."""
    for holder, name, value in _members(space):
        kind = _KINDS.get(type(value), "method" if holder else "function")
        inner = value.fget if kind == "property" else value.__func__ if type(value) in _KINDS else value
        function = _unwrapped(inner, code) if name == code.co_name else None
        if function is not None:
            module = module_of(space, holder or name)
            return module, f"{holder}.{name}" if holder else name, kind, function
    return None


def module_of(space: dict[str, Any], name: str) -> str:
    """The outermost package that offers the same object under that name."""
    module: str = space["__name__"]
    if module == "__main__":
        spec = space.get("__spec__")
        return str(spec.name) if spec else os.path.splitext(os.path.basename(space["__file__"]))[0]
    parts = module.split(".")
    packages = (".".join(parts[:end]) for end in range(1, len(parts)))
    return next((each for each in packages if _space(each).get(name) is space[name]), module)


def class_name(kind: type) -> list[str] | None:
    space = found = _space(kind.__module__)
    *outer, last = kind.__qualname__.split(".")
    for name in outer:
        found = getattr(found.get(name), "__dict__", {})
    if found.get(last) is not kind:
        return None
    return [module_of(space, kind.__qualname__.partition(".")[0]), kind.__qualname__]


def file_of(kind: type) -> str:
    return str(_space(kind.__module__).get("__file__") or "")


def _space(module: str) -> dict[str, Any]:
    return getattr(sys.modules.get(module), "__dict__", {})


def _members(space: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    for name, value in list(space.items()):
        if not issubclass(type(value), type):
            yield "", name, value
        elif value.__module__ == space.get("__name__") and value.__name__ == name:
            yield from ((name, member, each) for member, each in list(vars(value).items()))


def _unwrapped(value: Any, code: CodeType) -> Any:
    for _ in range(8):
        if type(value) is FunctionType and value.__code__ is code:
            return value
        if type(value) is not FunctionType and type(value).__module__ != "functools":
            return None
        value = getattr(value, "__wrapped__", None)
    return None
