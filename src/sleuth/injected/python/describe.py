"""A short text for any value, made without running any of its code.

A `repr` may raise, hang on a lock, query a database or change what the next test sees, and no time limit undoes
that. So only the standard library's plain types are printed by their own; other objects are shown by their fields.
"""

from __future__ import annotations

import sys
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any, Iterable

LONGEST_TEXT = 160
LONGEST = 300
MOST_ITEMS = 8
DEEPEST = 3
CODE = (type, ModuleType, FunctionType, BuiltinFunctionType, MethodType)

_PRINTED_BY_REPR = {
    "builtins": "NoneType bool float complex range ellipsis",
    "datetime": "date timedelta timezone",
    "decimal": "Decimal",
    "fractions": "Fraction",
    "pathlib": "PosixPath WindowsPath PurePosixPath PureWindowsPath",
    "uuid": "UUID",
}
_BRACKETS: dict[Any, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}"}
_NAME, _MRO, _NAMESPACE = (vars(type)[each].__get__ for each in ("__name__", "__mro__", "__dict__"))


def describe(value: Any, depth: int = 0) -> str:
    try:
        return _describe(value, depth)
    except Exception:  # As when another thread changes it meanwhile.
        return f"<{_NAME(type(value))}>"


def fields_of(value: Any) -> dict[str, Any]:
    """What an object stores. Properties and `__getattr__` are code, and are not asked."""
    fields: dict[str, Any] = {}
    for base in _MRO(type(value)):
        for name, member in _NAMESPACE(base).items():
            is_dict = name == "__dict__" and _NAME(type(member)) in ("getset_descriptor", "member_descriptor")
            try:
                if is_dict:
                    fields.update(dict.items(member.__get__(value)))
                elif type(member) is MemberDescriptorType:
                    fields[name] = member.__get__(value)
            except (AttributeError, TypeError):
                continue
    return fields


def _describe(value: Any, depth: int) -> str:
    kind = type(value)
    name: str = _NAME(kind)
    if _is_plain(kind):
        text = repr(value)
        return text if len(text) <= LONGEST_TEXT else f"<{name}>"
    if issubclass(kind, type):
        return f"<class {_NAME(value)}>"
    if issubclass(kind, CODE):
        return f"<{name}>"
    if _is_a(kind, "enum", "Enum"):
        return f"{name}.{str.__str__(fields_of(value)['_name_'])}"
    if any(kind is _loaded("datetime", each) for each in ("datetime", "time")):
        zone = "" if value.tzinfo is None else f", {describe(value.tzinfo, DEEPEST)}"
        return f"{name}({value.replace(tzinfo=None).isoformat()}{zone})"
    if issubclass(kind, BaseException):
        return f"{name}({_items(vars(BaseException)['args'].__get__(value), depth)})"
    for base in (int, float, str, bytes, bytearray, dict, *_BRACKETS):
        if issubclass(kind, base):
            return _built_in(base, value, depth) if kind is base else f"{name}({_built_in(base, value, depth)})"
    return _by_fields(name, value, depth)


def _built_in(base: Any, value: Any, depth: int) -> str:
    """Through the base type's own methods, which a subclass cannot override."""
    if base is int and int.bit_length(value) > 3 * LONGEST_TEXT:
        return f"<int of {int.bit_length(value)} bits>"
    if base in (int, float):
        return str(base.__repr__(value))
    if base in (str, bytes, bytearray):
        return _text(base, value)
    size = base.__len__(value)
    if base is dict:
        pairs = (f"{describe(key, depth + 1)}: {describe(item, depth + 1)}" for key, item in dict.items(value))
        return "{" + _joined(pairs, size, depth) + "}"
    if not size and base in (set, frozenset):
        return f"{base.__name__}()"
    opening, closing = _BRACKETS[base][0], _BRACKETS[base][1]
    items = _joined((describe(each, depth + 1) for each in base.__iter__(value)), size, depth)
    return opening + items + ("," if base is tuple and size == 1 else "") + closing


def _text(base: Any, value: Any) -> str:
    """Cut only between words: half of a secret would no longer be recognized as one."""
    size, start = base.__len__(value), base.__getitem__(value, slice(LONGEST_TEXT + 1))
    if size <= LONGEST_TEXT:
        return repr(start)
    cut = max((at for at in range(len(start)) if start[at : at + 1].isspace()), default=0)
    length = f"{size} {'characters' if base is str else 'bytes'}"
    return f"{start[:cut]!r}… ({length})" if cut else f"<{length}>"


def _by_fields(name: str, value: Any, depth: int) -> str:
    """Private fields, and those that a dataclass keeps out of its `repr`, may be hidden for a reason."""
    declared = _NAMESPACE(type(value)).get("__dataclass_fields__", {})
    hidden = {key for key, field in declared.items() if not field.repr}
    shown = [(key, item) for key, item in fields_of(value).items() if key[:1] != "_" and key not in hidden]
    fields = (f"{key}={describe(item, depth + 1)}" for key, item in shown)
    return f"{name}({_joined(fields, len(shown), depth)})" if shown else f"<{name}>"


def _items(items: tuple[Any, ...], depth: int) -> str:
    return _joined((describe(each, depth + 1) for each in items), len(items), depth)


def _joined(parts: Iterable[str], size: int, depth: int) -> str:
    kept: list[str] = []
    for part in islice(parts, MOST_ITEMS if depth < DEEPEST else 0):
        if sum(map(len, kept)) + len(part) > LONGEST:
            break
        kept.append(part)
    return ", ".join(kept if len(kept) == size else [*kept, f"… {size - len(kept)} more"])


def _is_plain(kind: type) -> bool:
    name = _NAME(kind)
    module = next((module for module, names in _PRINTED_BY_REPR.items() if name in names.split()), None)
    if module == "builtins":
        return any(kind is type(each) for each in (None, True, 0.0, 0j, range(0), ...))
    return module is not None and kind is _loaded(module, name)


def _is_a(kind: type, module: str, name: str) -> bool:
    return any(base is _loaded(module, name) for base in _MRO(kind))


def _loaded(module: str, name: str) -> Any:
    return fields_of(sys.modules.get(module)).get(name)
